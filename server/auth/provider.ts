// The identity provider: the code flow with PKCE, and its JWTs.
import { createRemoteJWKSet, decodeJwt, errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import * as openid from 'openid-client';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { Oidc } from '../../core/config/oidc.ts';
import { quote } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { isObject, type JsonObject } from '../../core/values/json.ts';
import { claimAt, SKEW_MS } from './claims.ts';
import { promptForAnotherAccount } from './dialects.ts';

const TIMEOUT_S = 10;

/** What the browser keeps between leaving for the provider and coming back. */
export const flowSchema = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
type Flow = z.output<typeof flowSchema>;

/** What the provider is to ask of a person who has a session with it. */
export type Demand = 'nothing' | 'fresh_login' | 'another_account';

export interface Provider {
  begin(callback: string, demand: Demand): Promise<{ url: string; flow: Flow }>;
  /** The claims of whoever came back to `url`. */
  finish(url: URL, flow: Flow): Promise<JsonObject>;
  /** The claims of a JWT access token. */
  verify(jwt: string, audience: string): Promise<JsonObject>;
}

/** The provider is first asked when it is needed, so that tokens keep working while it is down. */
export function providerFor(oidc: Oidc, log: Logger): Provider {
  let discovered: Promise<openid.Configuration> | undefined;
  let keys: JWTVerifyGetKey | undefined;
  const configuration = (): Promise<openid.Configuration> =>
    (discovered ??= discover(oidc).catch((error: unknown) => {
      discovered = undefined;
      return refuseUnreachable(oidc, error);
    }));

  return {
    async begin(callback, demand) {
      const config = await configuration();
      const prompts = config.serverMetadata().prompt_values_supported;
      const flow = {
        state: openid.randomState(),
        nonce: openid.randomNonce(),
        verifier: openid.randomPKCECodeVerifier(),
      };
      const url = openid.buildAuthorizationUrl(config, {
        redirect_uri: callback,
        scope: [...new Set(['openid', ...oidc.scopes])].join(' '),
        state: flow.state,
        nonce: flow.nonce,
        code_challenge: await openid.calculatePKCECodeChallenge(flow.verifier),
        code_challenge_method: 'S256',
        ...(demand === 'fresh_login' && { prompt: 'login', max_age: '0' }),
        ...(demand === 'another_account' && { prompt: promptForAnotherAccount(oidc.issuer, prompts) }),
      });
      return { url: url.href, flow };
    },

    async finish(url, flow) {
      const config = await configuration();
      return claimsAfter(url, flow, config, oidc).catch((error: unknown) => {
        if (isObject(error) && typeof error.error === 'string') {
          const said = [error.error, error.error_description].filter((each) => typeof each === 'string').join(': ');
          log.warn({ said: said.slice(0, 400) }, 'The identity provider refused a sign-in.');
        }
        const remedy =
          "Sign in again. If it goes on, have whoever runs this Belayer look in its log, and check `oidc` against the provider's settings.";
        return refuse('unauthenticated', `The sign-in failed: ${reasonOf(error)}.`, remedy);
      });
    },

    async verify(jwt, audience) {
      const { issuer, jwks_uri: keysUrl = '' } = (await configuration()).serverMetadata();
      try {
        keys ??= createRemoteJWKSet(new URL(keysUrl), { timeoutDuration: TIMEOUT_S * 1000 });
        const checks = { issuer, audience, requiredClaims: ['exp', 'sub'], clockTolerance: SKEW_MS / 1000 };
        return (await jwtVerify(jwt, keys, checks)).payload as JsonObject;
      } catch (error) {
        const isTokensFault = error instanceof errors.JOSEError && !/GENERIC|TIMEOUT|JWKS_INVALID/.test(error.code);
        if (!isTokensFault) refuseUnreachable(oidc, error);
        const remedy = `Get an access token for the audience ${quote(audience)} from ${issuer}.`;
        return refuse('unauthenticated', `The JWT is refused: ${faultOf(error)}.`, remedy);
      }
    },
  };
}

function discover({ issuer, client_id: id, client_secret: secret }: Oidc): Promise<openid.Configuration> {
  const authenticate: openid.ClientAuth = (server, ...rest) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const method = takesPost ? openid.ClientSecretPost : openid.ClientSecretBasic;
    (secret === undefined ? openid.None() : method(secret))(server, ...rest);
  };
  const url = new URL(issuer);
  // The config allows plain HTTP on loopback only.
  const execute = url.protocol === 'http:' ? [openid.allowInsecureRequests] : [];
  return openid.discovery(url, id, {}, authenticate, { execute, timeout: TIMEOUT_S });
}

/** Some providers keep the ID token small, and give the other claims only when asked. */
async function claimsAfter(url: URL, flow: Flow, config: openid.Configuration, oidc: Oidc): Promise<JsonObject> {
  const checks = { expectedState: flow.state, expectedNonce: flow.nonce, pkceCodeVerifier: flow.verifier };
  const tokens = await openid.authorizationCodeGrant(config, url, checks);
  const claims = tokens.claims() as JsonObject & { sub: string };
  const isWhole = [oidc.id_claim, oidc.roles_claim].every((name) => claimAt(claims, name) !== undefined);
  if (isWhole) return claims;
  const canAsk = config.serverMetadata().userinfo_endpoint !== undefined;
  const info = canAsk ? ((await openid.fetchUserInfo(config, tokens.access_token, claims.sub)) as JsonObject) : {};
  const roles = [claims, info, accessClaims(tokens.access_token, claims)]
    .map((source) => claimAt(source, oidc.roles_claim))
    .find((found) => found !== undefined);
  return { ...info, ...claims, ...(roles !== undefined && { [oidc.roles_claim]: roles }) };
}

/**
 * Keycloak puts realm roles in the access token alone. That token came in the same answer as the ID token, straight from
 * the provider, so it is believed if it is a JWT of the same issuer about the same person.
 */
function accessClaims(token: string, { iss, sub }: JsonObject): JsonObject {
  try {
    const claims = decodeJwt(token) as JsonObject;
    return claims.iss === iss && claims.sub === sub ? claims : {};
  } catch {
    return {};
  }
}

/** The errors of OAuth 2.0 and OpenID Connect that a sign-in can meet. */
const KNOWN_ERRORS: Record<string, string[]> = {
  'the provider turned you away, or you cancelled': ['access_denied'],
  'the provider could not finish asking you': [
    'login_required',
    'consent_required',
    'interaction_required',
    'account_selection_required',
  ],
  'the provider is in trouble': ['server_error', 'temporarily_unavailable'],
  'the provider takes it for used or too old': ['invalid_grant'],
  'the provider does not accept how Belayer is set up': [
    'invalid_client',
    'unauthorized_client',
    'invalid_request',
    'invalid_scope',
    'unsupported_response_type',
    'unsupported_grant_type',
  ],
};

/** An error's code and description come by way of the address, where anyone can write. So neither is repeated. */
function reasonOf(error: unknown): string {
  if (isObject(error) && typeof error.error === 'string') {
    const code = error.error;
    const [meaning] = Object.entries(KNOWN_ERRORS).find(([, codes]) => codes.includes(code)) ?? [];
    return meaning ? `${meaning} (${code})` : 'the provider answered with an error of its own';
  }
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return cause instanceof Error ? cause.message : 'no reason given';
}

/** Naming the value shows, for example, that Entra issued a token of version 1, which has another issuer. */
function faultOf(error: errors.JOSEError): string {
  const found = error instanceof errors.JWTClaimValidationFailed ? error.payload[error.claim] : undefined;
  return found === undefined ? error.message : `${error.message} ${JSON.stringify(found).slice(0, 200)}`;
}

function refuseUnreachable({ issuer }: Oidc, error: unknown): never {
  const message = `The identity provider at ${issuer} cannot be used: ${reasonOf(error)}.`;
  return refuse('unavailable', message, 'Check that it is up, and that `oidc.issuer` is exactly its issuer.');
}
