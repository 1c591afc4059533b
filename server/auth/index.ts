import { getConnInfo } from '@hono/node-server/conninfo';
import { Hono, type Context } from 'hono';
import { z } from 'zod';
import { VIA_HEADER, VIAS } from '../../client/wire.ts';
import type { Actor } from '../../core/actor.ts';
import type { Principal } from '../../core/config/settings.ts';
import { check, strictObject } from '../../core/errors/problem.ts';
import { orRefuse, refuse } from '../../core/errors/refusal.ts';
import { sha256 } from '../../core/values/hash.ts';
import { readJson } from '../http/input.ts';
import type { AppOptions } from '../http/options.ts';
import { bearerOf } from './claims.ts';
import { groupKeeper } from './groups.ts';
import { identityOf, type Identity } from './identity.ts';
import { oidcRoutes } from './oidc-routes.ts';
import { providerFor } from './provider.ts';
import { createSignIns } from './sign-ins.ts';
import { tokenChecker } from './tokens.ts';

const TOKEN_SIGN_IN_MS = 12 * 3_600_000;
/** Anyone can send this body, so it gets less room than a plan. */
const SIGN_IN_BYTES = 16_384;
const JWT = /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/;
const tokenBodySchema = strictObject({ token: z.string().trim() });

interface Auth {
  /** The caller, by bearer token or else by cookie. Throws the refusal. */
  authenticate(this: void, c: Context): Promise<Actor>;
  /** The routes under /auth. */
  signIn: Hono;
}

export function createAuth(options: AppOptions): Auth {
  const { settings } = options;
  const { oidc } = settings;
  const provider = oidc && providerFor(oidc, options.log);
  const hear = oidc && groupKeeper(oidc, options);
  const signIns = createSignIns(options);
  const checkToken = tokenChecker(settings.principals);
  const principalWith = (c: Context, token: string, isSignIn: boolean): Principal =>
    checkToken({ token, isSignIn, address: getConnInfo(c).remote.address ?? '' });

  async function byBearer(c: Context, token: string): Promise<Identity> {
    const isJwt = JWT.test(token) && !settings.principals.some(({ tokenHash }) => tokenHash === sha256(token));
    if (isJwt && provider && hear && oidc.audience) {
      const claims = await provider.verify(token, oidc.audience);
      return bearerOf(claims, oidc, settings, (said) => hear(said, 'bearer'));
    }
    return identityOf(principalWith(c, token, false), 'token', settings);
  }

  async function byCookie(c: Context): Promise<Identity> {
    const identity = await signIns.identify(c);
    if (identity === undefined) {
      const remedy = 'Send "Authorization: Bearer <token>", or sign in to the inbox.';
      refuse('unauthenticated', 'The request has no token, and no sign-in that is still valid.', remedy);
    }
    // Another site can make a browser send the cookie, but can neither add the header nor name our origin.
    const isRead = c.req.method === 'GET' || c.req.method === 'HEAD';
    if (!isRead && (c.req.header(VIA_HEADER) !== 'inbox' || !isOwnOrigin(c, options))) refuseOtherSite();
    return identity;
  }

  async function authenticate(c: Context): Promise<Actor> {
    const token = bearerToken(c);
    const { method: _method, ...identity } = await (token === undefined ? byCookie(c) : byBearer(c, token));
    return { ...identity, via: VIAS.find((via) => via === c.req.header(VIA_HEADER)) ?? 'http', verified: true };
  }

  function describe(identity: Identity | undefined): object {
    if (identity === undefined) return { principal: null, oidc: oidc !== null, temporal_ui: null };
    const { id, kind, roles, method } = identity;
    const hasTotp = settings.principals.some((principal) => principal.id === id && principal.totpSecret !== null);
    const principal = { id, kind, roles, has_totp: hasTotp, method };
    return { principal, oidc: oidc !== null, temporal_ui: options.temporalUi ?? null };
  }

  const signIn = new Hono();
  signIn.post('*', async (c, next) => {
    if (c.req.header('origin') !== undefined && !isOwnOrigin(c, options)) refuseOtherSite();
    await next();
  });
  signIn.get('/session', async (c) => {
    const token = bearerToken(c);
    return c.json(describe(await (token === undefined ? signIns.identify(c) : byBearer(c, token))));
  });
  signIn.post('/token', async (c) => {
    const body = await readJson(c.req.raw, SIGN_IN_BYTES);
    const principal = principalWith(c, orRefuse(check(tokenBodySchema, body), 'bad_request', 'The body').token, true);
    const proof = { id: principal.id, tokenHash: principal.tokenHash };
    await signIns.begin(c, proof, TOKEN_SIGN_IN_MS, await signIns.idOf(c));
    return c.json(describe(identityOf(principal, 'token', settings)));
  });
  signIn.post('/sign-out', async (c) => {
    await signIns.end(c);
    return c.json(describe(undefined));
  });
  if (provider && hear) signIn.route('/oidc', oidcRoutes(oidc, { provider, signIns, hear }, options));
  return { authenticate, signIn };
}

function bearerToken(c: Context): string | undefined {
  return /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
}

function isOwnOrigin(c: Context, { publicUrl }: AppOptions): boolean {
  return [c.req.url, publicUrl].some((url) => url !== undefined && new URL(url).origin === c.req.header('origin'));
}

function refuseOtherSite(): never {
  const remedy = 'Use the inbox, or send a bearer token. Behind a proxy, start the server with --public-url.';
  return refuse('forbidden', "The request does not come from this server's own page.", remedy);
}
