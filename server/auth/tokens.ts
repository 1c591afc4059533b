import { timingSafeEqual } from 'node:crypto';
import type { Principal, Settings } from '../../core/config.ts';
import { sha256 } from '../../core/hash.ts';

/** Takes the same time whichever principal has the token, and however much of it is right. */
export function principalWith(token: string, { principals }: Settings): Principal | undefined {
  const given = Buffer.from(sha256(token));
  return principals.filter(({ tokenHash }) => tokenHash !== null && timingSafeEqual(Buffer.from(tokenHash), given))[0];
}
