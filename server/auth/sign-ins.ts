import type { Context } from 'hono';
import { z } from 'zod';
import { BelayerError } from '../../core/errors/refusal.ts';
import { beginSignIn, endSignIn, isSignedIn } from '../../ledger/access/sign-ins.ts';
import type { AppOptions } from '../http/options.ts';
import { admit, personSchema } from './claims.ts';
import { sealedCookie } from './cookie.ts';
import { identityOf, type Identity } from './identity.ts';

const proofSchema = z.union([
  z.object({ id: z.string(), tokenHash: z.string().nullable() }),
  z.object({ issuer: z.string(), person: personSchema }),
]);
const signedInSchema = z.object({ id: z.string(), proof: proofSchema });

export interface SignIns {
  /** The id of the sign-in that the request's cookie names, whether or not it has ended. */
  idOf(c: Context): Promise<string | undefined>;
  /** `earlier` is the id of the sign-in that this one replaces in the browser. */
  begin(c: Context, proof: z.output<typeof proofSchema>, lifetimeMs: number, earlier?: string): Promise<void>;
  /** If the ledger cannot be written, this throws and the cookie stays, so that the person can try again. */
  end(c: Context): Promise<void>;
  /** Judged by the config as it is now, so that changing a token or removing a role ends what came of it. */
  identify(c: Context): Promise<Identity | undefined>;
}

export function createSignIns(options: AppOptions): SignIns {
  const { settings, database } = options;
  const cookie = sealedCookie({ purpose: 'session', schema: signedInSchema, sameSite: 'Strict' }, options);
  const idOf: SignIns['idOf'] = async (c) => (await cookie.read(c))?.id;
  return {
    idOf,
    async begin(c, proof, lifetimeMs, earlier) {
      await cookie.write(c, { id: await beginSignIn(database, lifetimeMs, earlier), proof }, lifetimeMs);
    },
    async end(c) {
      const id = await idOf(c);
      if (id !== undefined) await endSignIn(database, id);
      cookie.clear(c);
    },
    async identify(c) {
      const held = await cookie.read(c);
      if (held === undefined || !(await isSignedIn(database, held.id))) return undefined;
      const { proof } = held;
      if ('tokenHash' in proof) {
        const principal = settings.principals.find(
          ({ id, tokenHash }) => id === proof.id && tokenHash === proof.tokenHash,
        );
        return principal && identityOf(principal, 'token', settings);
      }
      try {
        return proof.issuer === settings.oidc?.issuer ? admit(proof.person, settings.oidc, settings) : undefined;
      } catch (error) {
        if (error instanceof BelayerError) return undefined;
        throw error;
      }
    },
  };
}
