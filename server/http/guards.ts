import type { MiddlewareHandler } from 'hono';
import { isLoopback } from '../../core/config/oidc.ts';
import { quote } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { AppOptions } from './options.ts';

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** What holds for every request and every answer. */
export function guards({ host, publicUrl }: AppOptions): MiddlewareHandler {
  const publicHost = publicUrl && new URL(publicUrl).hostname;
  return async (c, next) => {
    // A web page can point a name of its own at 127.0.0.1, and then counts as the same origin.
    const { hostname } = new URL(c.req.url);
    if (isLoopback(host) && !isLoopback(hostname) && hostname !== publicHost) {
      const remedy = 'Use localhost or 127.0.0.1. Behind a proxy, start the server with --public-url.';
      refuse('forbidden', `The server listens on loopback, and does not answer to ${quote(hostname)}.`, remedy);
    }
    await next();
    for (const [name, value] of Object.entries(HEADERS)) {
      if (!c.res.headers.has(name)) c.res.headers.set(name, value);
    }
  };
}
