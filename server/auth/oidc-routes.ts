import { Hono, type Context } from 'hono';
import { html } from 'hono/html';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { z } from 'zod';
import type { Oidc } from '../../core/config/oidc.ts';
import { refuse, STATUS_OF } from '../../core/errors/refusal.ts';
import type { AppOptions } from '../http/options.ts';
import { refusalFor } from '../http/problem.ts';
import { admit, SKEW_MS } from './claims.ts';
import { sealedCookie } from './cookie.ts';
import { canReauthenticate } from './dialects.ts';
import type { Hear } from './groups.ts';
import { flowSchema, type Provider } from './provider.ts';
import type { SignIns } from './sign-ins.ts';

const FLOW_MS = 10 * 60_000;
const USE_A_CODE = 'Approve with a one-time code, for which you need a `totp_secret` in `principals`.';
const pendingSchema = flowSchema.extend({
  returnTo: z.string(),
  freshSince: z.number().optional(),
  /** The sign-in that this one replaces. Its own cookie is not sent when the provider redirects the browser back. */
  earlier: z.string().optional(),
});

/** The trip to the provider and back. A browser shows these answers, so a refusal is a page. */
export function oidcRoutes(
  oidc: Oidc,
  { provider, signIns, hear }: { provider: Provider; signIns: SignIns; hear: Hear },
  options: AppOptions,
): Hono {
  const app = new Hono();
  // Lax, since the provider's redirect comes from another site.
  const pending = sealedCookie({ purpose: 'flow', schema: pendingSchema, sameSite: 'Lax' }, options);
  const base = (c: Context): string => options.publicUrl?.replace(/\/+$/, '') ?? new URL(c.req.url).origin;
  const callback = (c: Context): string => `${base(c)}/auth/oidc/callback`;

  app.get('/', async (c) => {
    const reauthenticate = c.req.query('reauth') === '1';
    if (reauthenticate && !canReauthenticate(oidc.issuer)) {
      refuse('reauth_required', `${oidc.issuer} has no way to make you log in again.`, USE_A_CODE);
    }
    const { url, flow } = await provider.begin(callback(c), reauthenticate);
    // Only ever a fragment of our own page, so it cannot lead elsewhere.
    const returnTo = /^(?:\/?#)?(\/[!-~]{0,500})$/.exec(c.req.query('return_to') ?? '')?.[1] ?? '/';
    const freshSince = reauthenticate ? Date.now() : undefined;
    await pending.write(c, { ...flow, returnTo, freshSince, earlier: await signIns.idOf(c) }, FLOW_MS);
    return c.redirect(url);
  });

  app.get('/callback', async (c) => {
    const flow = await pending.read(c);
    if (flow === undefined || flow.state !== c.req.query('state')) {
      refuse('unauthenticated', 'This sign-in is too old, or began in another tab or browser.', 'Sign in again.');
    }
    pending.clear(c);
    const claims = await provider.finish(new URL(callback(c) + new URL(c.req.url).search), flow);
    const person = await hear(claims, 'sign-in');
    admit(person, oidc, options.settings);
    if (flow.freshSince !== undefined && (person.authenticatedAt ?? 0) < flow.freshSince - SKEW_MS) {
      const cause =
        person.authenticatedAt === undefined
          ? 'The provider did not authenticate you again, or did not say so: its ID token has no usable `auth_time`.'
          : 'The provider did not authenticate you again: it ignored `prompt=login` and `max_age`.';
      refuse('reauth_required', cause, USE_A_CODE);
    }
    await signIns.begin(c, { issuer: oidc.issuer, person }, oidc.session, flow.earlier);
    return c.redirect(`${base(c)}/#${flow.returnTo}`);
  });

  app.onError((error, c) => {
    const { code, message, remedy } = refusalFor(error, 'GET /auth/oidc', options.log);
    const page = html`<!doctype html>
      <html lang="en">
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>Sign-in failed · Belayer</title>
        <main>
          <h1>Sign-in failed</h1>
          <p>${message}</p>
          <p>${remedy}</p>
          <p><a href="${base(c)}/">Back to Belayer</a></p>
        </main>
      </html>`;
    return c.html(page, STATUS_OF[code] as ContentfulStatusCode);
  });
  return app;
}
