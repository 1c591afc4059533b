import { Hono, type Context } from 'hono';
import { z } from 'zod';
import type { Oidc } from '../../core/config/oidc.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { shortened } from '../../core/values/prose.ts';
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

const failureSchema = z.object({ code: z.string(), message: z.string(), remedy: z.string() });
/** A browser drops a cookie of over 4 KB. */
const LONGEST_MESSAGE = 500;

interface Trip {
  /** The page of the inbox that the sign-in is for, once that is known. */
  Variables: { returnTo: string | undefined };
}

/**
 * The trip to the provider and back. A refusal leads to the inbox's page for a failed sign-in. Its words get there in a
 * sealed cookie and never in the address, so that no link can make that page say something else.
 */
export function oidcRoutes(
  oidc: Oidc,
  { provider, signIns, hear }: { provider: Provider; signIns: SignIns; hear: Hear },
  options: AppOptions,
): Hono<Trip> {
  const app = new Hono<Trip>();
  // Lax, since the provider's redirect comes from another site.
  const pending = sealedCookie({ purpose: 'flow', schema: pendingSchema, sameSite: 'Lax' }, options);
  const failure = sealedCookie({ purpose: 'failure', schema: failureSchema, sameSite: 'Strict' }, options);
  const base = (c: Context): string => options.publicUrl?.replace(/\/+$/, '') ?? new URL(c.req.url).origin;
  const callback = (c: Context): string => `${base(c)}/auth/oidc/callback`;

  app.get('/', async (c) => {
    // Only ever a fragment of our own page, so it cannot lead elsewhere.
    const returnTo = /^(?:\/?#)?(\/[!-~]{0,500})$/.exec(c.req.query('return_to') ?? '')?.[1] ?? '/';
    c.set('returnTo', returnTo);
    const reauthenticate = c.req.query('reauth') === '1';
    if (reauthenticate && !canReauthenticate(oidc.issuer)) {
      refuse('reauth_required', `${oidc.issuer} has no way to make you log in again.`, USE_A_CODE);
    }
    const usual = c.req.query('account') === 'other' ? 'another_account' : 'nothing';
    const { url, flow } = await provider.begin(callback(c), reauthenticate ? 'fresh_login' : usual);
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
    c.set('returnTo', flow.returnTo);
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
    failure.clear(c);
    return c.redirect(`${base(c)}/#${flow.returnTo}`);
  });

  app.get('/failure', async (c) => c.json((await failure.read(c)) ?? null));

  app.onError(async (error, c) => {
    const { code, message, remedy } = refusalFor(error, 'GET /auth/oidc', options.log);
    await failure.write(c, { code, message: shortened(message, LONGEST_MESSAGE), remedy }, FLOW_MS);
    const returnTo = c.get('returnTo');
    return c.redirect(`${base(c)}/?sign-in=failed${returnTo === undefined ? '' : `#${returnTo}`}`);
  });
  return app;
}
