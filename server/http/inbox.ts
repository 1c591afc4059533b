import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Hono, MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import { etag } from 'hono/etag';
import { refuse } from '../../core/errors/refusal.ts';

/** Serves the prebuilt inbox. Mount it last: it takes every GET that is left. */
export function mountInbox(app: Hono): void {
  const root = join(dirname(createRequire(import.meta.url).resolve('belayer/package.json')), 'dist', 'inbox');
  let files: MiddlewareHandler | undefined;
  app.get('*', compress(), etag(), async (c, next) => {
    c.header('cache-control', 'no-cache');
    if (existsSync(root)) return (files ??= serveStatic({ root }))(c, next);
    if (c.req.path === '/') refuse('not_found', 'The inbox has not been built.', 'Run "npm run build".');
    return next();
  });
}
