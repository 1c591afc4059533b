// Where identity providers differ in what their tokens say. Tokens are told apart by their claims, not by their issuer's
// name, because a provider can run under its customer's own domain.
import { valueAt, type Json, type JsonObject } from '../../core/values/json.ts';

const isFromEntra = (claims: JsonObject): boolean => typeof claims.oid === 'string' && typeof claims.tid === 'string';

/** The client that an access token was issued to. */
export function clientOf(claims: JsonObject): Json | undefined {
  return claims.client_id ?? claims.azp ?? claims.cid ?? claims.appid;
}

/** Whether a client got the access token for itself, with no person behind it. Auth0 adds `@clients` to its id. */
export function isClientsOwn(claims: JsonObject): boolean {
  if (isFromEntra(claims) && (claims.idtyp === 'app' || claims.sub === claims.oid)) return true;
  const client = clientOf(claims);
  return typeof client === 'string' && (claims.sub === client || claims.sub === `${client}@clients`);
}

/**
 * The `sub` that the person behind an access token has in their ID token, if that can be known.
 * Okta's access tokens have it in `uid`, and their login name in `sub`. Entra makes a `sub` for each application.
 */
export function signInSubject(claims: JsonObject): Json | undefined {
  if (isFromEntra(claims)) return undefined;
  return typeof claims.cid === 'string' && typeof claims.uid === 'string' ? claims.uid : claims.sub;
}

/** Whether `email` is verified, or undefined if the provider does not say. Entra says so only in its optional `xms_edov`. */
export function emailVerdict(claims: JsonObject): boolean | undefined {
  const said = claims.email_verified ?? claims.xms_edov;
  return said === undefined ? undefined : said === true || said === 'true';
}

/** Whether the token says that the claim exists, but is not in it. Entra does that with a long list of groups. */
export function isLeftOut(claims: JsonObject, name: string): boolean {
  if (Array.isArray(valueAt(claims, [name]))) return false;
  return valueAt(claims, ['_claim_names', name]) !== undefined || (name === 'groups' && claims.hasgroups === true);
}

const isGoogle = (issuer: string): boolean => new URL(issuer).hostname === 'accounts.google.com';

/** Google has no way to make a person log in again, and its discovery document does not say so. */
export function canReauthenticate(issuer: string): boolean {
  return !isGoogle(issuer);
}

/**
 * The `prompt` that lets a person use another account. A provider that lacks `select_account` either refuses it, or
 * ignores it and signs the same account in again. So it is sent only where it is known to work, and `login` elsewhere.
 */
export function promptForAnotherAccount(issuer: string, supported: unknown): string {
  const canSelect = isGoogle(issuer) || (Array.isArray(supported) && supported.includes('select_account'));
  return canSelect ? 'select_account' : 'login';
}
