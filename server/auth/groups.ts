import { LRUCache } from 'lru-cache';
import type { Oidc } from '../../core/config/oidc.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { noteGroups } from '../../ledger/access/people.ts';
import type { AppOptions } from '../http/options.ts';
import { personIn, type Person } from './claims.ts';

const MINUTE_MS = 60_000;

/** Reads the person in the claims of a sign-in, or of a JWT that is a bearer token. */
export type Hear = (claims: JsonObject, source: 'sign-in' | 'bearer') => Promise<Person>;

/** It stores their groups first, so that a role which they have lost stops their grants even if they are then turned away. */
export function groupKeeper(oidc: Oidc, { settings, database }: AppOptions): Hear {
  // A JWT comes with every request, and is written once.
  const noted = new LRUCache<string, true>({ max: 10_000 });
  return async (claims, source) => {
    const person = personIn(claims, oidc, settings);
    const [now, { iat, exp }] = [Date.now(), claims];
    const saidAt = Math.floor(
      typeof iat === 'number' && iat * 1000 <= now + MINUTE_MS ? iat * 1000 : now - (now % MINUTE_MS),
    );
    const key = JSON.stringify([person.id, person.groups, saidAt, exp]);
    if (source === 'bearer' && noted.has(key)) return person;
    // For as long as the person could use the role themselves, by a sign-in or by this token.
    const expiry = source === 'bearer' ? Math.min(Math.ceil(Number(exp) * 1000), Number.MAX_SAFE_INTEGER) : 0;
    const goodUntil = Math.max(now + oidc.session, expiry);
    await noteGroups(database, { ...person, issuer: oidc.issuer, saidAt, goodUntil });
    noted.set(key, true);
    return person;
  };
}
