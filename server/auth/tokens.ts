import { timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Principal } from '../../core/config/settings.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { formatDuration } from '../../core/values/duration.ts';
import { sha256 } from '../../core/values/hash.ts';

const MAX_GUESSES = 20;
const WINDOW_MS = 60_000;
const MAX_ADDRESSES = 10_000;

interface Attempt {
  token: string;
  address: string;
  /** A program that keeps sending one stale token is not guessing, so only a sign-in counts each time. */
  isSignIn: boolean;
}

/** Gives a token's principal. An address that keeps guessing is refused for the rest of the minute, right or wrong. */
export function tokenChecker(principals: readonly Principal[]): (attempt: Attempt) => Principal {
  const guesses = new LRUCache<string, Set<unknown>>({ max: MAX_ADDRESSES, ttl: WINDOW_MS });
  // Whoever already got in from an address still does, or one stranger behind a proxy could stop every service.
  const admitted = new LRUCache<string, true>({ max: MAX_ADDRESSES });

  return ({ token, address, isSignIn }) => {
    const hash = sha256(token);
    const given = Buffer.from(hash);
    // `filter`, so that the time taken does not tell which principal matched.
    const [principal] = principals.filter(
      ({ tokenHash }) => tokenHash && timingSafeEqual(Buffer.from(tokenHash), given),
    );
    if (principal && admitted.get(`${address} ${principal.id}`)) return principal;

    const wrong = guesses.get(address) ?? new Set();
    if (wrong.size >= MAX_GUESSES) {
      const left = formatDuration(Math.max(1000, guesses.getRemainingTTL(address)));
      refuse('too_many_attempts', 'Too many wrong tokens came from this address.', `Try again in ${left}.`);
    }
    if (principal) {
      admitted.set(`${address} ${principal.id}`, true);
      return principal;
    }
    guesses.set(address, wrong.add(isSignIn ? Symbol() : hash), { noUpdateTTL: true });
    const remedy = isSignIn
      ? 'Check that all of it was copied, or use another. Whoever runs this Belayer gives them out.'
      : "Use the token of one of the config's principals.";
    return refuse('unauthenticated', 'The token is not known.', remedy);
  };
}
