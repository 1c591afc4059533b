import type { Context } from 'hono';
import { z } from 'zod';
import { BelayerError } from '../../core/refusal.ts';
import type { AppOptions } from '../http/options.ts';
import { admit, personSchema } from './claims.ts';
import { sealedCookie, type SealedCookie } from './cookie.ts';
import { identityOf, type Identity } from './identity.ts';

const signedInSchema = z.union([
  z.object({ id: z.string(), tokenHash: z.string().nullable() }),
  z.object({ issuer: z.string(), person: personSchema }),
]);

export interface SignIns extends SealedCookie<z.output<typeof signedInSchema>> {
  /** Judged by the config as it is now, so that changing a token or removing a role ends what came of it. */
  identify(c: Context): Promise<Identity | undefined>;
}

export function createSignIns(options: AppOptions): SignIns {
  const { settings } = options;
  const cookie = sealedCookie({ purpose: 'session', schema: signedInSchema, sameSite: 'Strict' }, options);
  return {
    ...cookie,
    async identify(c) {
      const held = await cookie.read(c);
      if (held === undefined) return undefined;
      if ('tokenHash' in held) {
        const principal = settings.principals.find(
          ({ id, tokenHash }) => id === held.id && tokenHash === held.tokenHash,
        );
        return principal && identityOf(principal, 'token', settings);
      }
      try {
        return held.issuer === settings.oidc?.issuer ? admit(held.person, settings.oidc, settings) : undefined;
      } catch (error) {
        if (error instanceof BelayerError) return undefined;
        throw error;
      }
    },
  };
}
