import { createHmac, randomBytes } from 'node:crypto';
import { SYSTEM } from '../core/actor.ts';
import { entry } from '../core/audit/records.ts';
import type { Settings } from '../core/config.ts';
import { canonicalJson, hashJson } from '../core/hash.ts';
import type { Log } from '../core/tool/types.ts';
import { registerManifests } from './agents.ts';
import { appendToPolicyChain } from './audit.ts';
import { createChanges } from './changes.ts';
import { plainCodec } from './codec.ts';
import type { Database, Transaction } from './database.ts';
import type { Ledger } from './ledger.ts';
import { getMeta, setMeta } from './meta.ts';
import { migrate } from './migrate.ts';
import { createCache } from './tasks.ts';

export async function openLedger(database: Database, settings: Settings, log: Log): Promise<Ledger> {
  await migrate(database);
  return database.write(async (transaction) => {
    await transaction.lock(['opening']);
    const key = await hashKey(transaction);
    const ledger: Ledger = {
      database,
      settings,
      codec: plainCodec,
      keyed: (value) => createHmac('sha256', key).update(canonicalJson(value)).digest('hex'),
      changes: createChanges(database),
      cache: createCache(),
      log,
    };
    await registerManifests(ledger, transaction);
    await notePolicy(ledger, transaction);
    return ledger;
  });
}

async function hashKey({ db }: Transaction): Promise<Buffer> {
  const stored = await getMeta(db, 'hash_key');
  const key = stored ?? randomBytes(32).toString('hex');
  if (stored === undefined) await setMeta(db, 'hash_key', key);
  return Buffer.from(key, 'hex');
}

async function notePolicy(ledger: Ledger, transaction: Transaction): Promise<void> {
  const digest = hashJson(ledger.settings.policy);
  if ((await getMeta(transaction.db, 'policy')) === digest) return;
  await setMeta(transaction.db, 'policy', digest);
  await appendToPolicyChain(ledger, transaction, entry('policy_changed', SYSTEM, await transaction.now(), { digest }));
}
