// `meta` names the key that seals, any keys that older rows may still need, and holds the hash key, sealed.
import { randomBytes } from 'node:crypto';
import { refuse } from '../../core/errors/refusal.ts';
import { getMeta, setMeta } from '../administration/meta.ts';
import type { Db } from '../drivers/database.ts';
import { createCodec, type Codec, type Sealed } from './codec.ts';

export interface Keys {
  /** Where they come from, for errors. */
  source: string;
  /** Called under a lock. Only for a new ledger may it make one. */
  secrets(isNew: boolean): string[];
}

export const HASH_KEY = 'hash_key';

/** The one that seals comes first. */
export async function keysInUse(db: Db): Promise<string[]> {
  return (await getMeta(db, 'keys'))?.split(',') ?? [];
}

export async function unlock(db: Db, keys: Keys): Promise<{ codec: Codec; hashKey: Buffer }> {
  const needed = await keysInUse(db);
  const codec = createCodec(keys.secrets(needed.length === 0));
  const missing = needed.find((id) => !codec.ids.includes(id));
  if (missing !== undefined) {
    const given = codec.ids.length === 0 ? 'none was given' : `${keys.source} holds ${codec.ids.join(' and ')}`;
    const remedy =
      needed.length > 1
        ? 'A rotation is unfinished: list both keys in BELAYER_KEY, and run "belayer ledger rekey".'
        : 'Set BELAYER_KEY to the key that it was written with. Without that key it cannot be read.';
    refuse('cannot_start', `The ledger is encrypted with the key ${missing}, and ${given}.`, remedy);
  }
  const [current = codec.ids[0] ?? ''] = needed;
  codec.use(current);
  if (needed.length === 0) {
    await setMeta(db, 'keys', current);
    await setMeta(db, HASH_KEY, codec.seal(randomBytes(32).toString('hex'), HASH_KEY));
  }
  const hashKey = codec.open(((await getMeta(db, HASH_KEY)) ?? '') as Sealed, HASH_KEY) as string;
  return { codec, hashKey: Buffer.from(hashKey, 'hex') };
}
