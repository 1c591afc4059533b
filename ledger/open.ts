import { createHmac } from 'node:crypto';
import { SYSTEM } from '../core/actor.ts';
import { entry } from '../core/audit/records.ts';
import type { Settings } from '../core/config/settings.ts';
import type { Log } from '../core/tool/types.ts';
import { canonicalJson, hashJson } from '../core/values/hash.ts';
import { fenced, refuseIfMoved } from './administration/fence.ts';
import { getMeta, setMeta } from './administration/meta.ts';
import { FORMAT_VERSION, migrate } from './administration/migrate.ts';
import { appendToPolicyChain } from './audit/chain.ts';
import { unlock, type Keys } from './crypto/keys.ts';
import type { Database, Transaction } from './drivers/database.ts';
import { LARGE_BYTES } from './large/rows.ts';
import type { Ledger } from './ledger.ts';
import { registerManifests } from './policy/agents.ts';
import { registerBreakers } from './policy/breaker-counters.ts';
import { registerLimits } from './policy/limits.ts';
import { createSieves } from './policy/session-outputs.ts';
import { indexEarlierTasks } from './search/earlier-tasks.ts';
import { createCache } from './tasks/cache.ts';
import { createChanges } from './tasks/changes.ts';
import { indexEarlierRequests } from './tasks/earlier-requests.ts';

export async function openLedger(database: Database, settings: Settings, log: Log, keys: Keys): Promise<Ledger> {
  const ledger = await attach(database, settings, log, keys, register);
  if (await indexEarlierTasks(ledger))
    log.warn({}, 'Older tasks are not yet found by their words or tools. A worker indexes them, newest first.');
  return ledger;
}

/** By itself it leaves alone what the ledger remembers of the config, for a command that has none. */
export async function attach(
  database: Database,
  settings: Settings,
  log: Log,
  keys: Keys,
  then?: (ledger: Ledger, transaction: Transaction) => Promise<Ledger>,
): Promise<Ledger> {
  await migrate(database);
  return database.write(async (transaction) => {
    await transaction.lock(['opening']);
    refuseIfMoved(await getMeta(transaction.db, 'moved'), 'cannot_start');
    const { codec, hashKey } = await unlock(transaction.db, keys);
    const ledger: Ledger = {
      database: fenced(database, codec, FORMAT_VERSION),
      settings,
      codec,
      keyed: (value) => createHmac('sha256', hashKey).update(canonicalJson(value)).digest('hex'),
      changes: createChanges(database),
      cache: createCache(),
      sieves: createSieves(),
      largeBytes: LARGE_BYTES,
      observers: new Set(),
      log,
    };
    await indexEarlierRequests(ledger, transaction.db);
    return then ? then(ledger, transaction) : ledger;
  });
}

async function register(ledger: Ledger, transaction: Transaction): Promise<Ledger> {
  await registerManifests(ledger, transaction);
  await notePolicy(ledger, transaction);
  const limited = { ...ledger, settings: await registerLimits(ledger, transaction) };
  return { ...limited, settings: await registerBreakers(limited, transaction) };
}

async function notePolicy(ledger: Ledger, transaction: Transaction): Promise<void> {
  const digest = hashJson(ledger.settings.policy);
  if ((await getMeta(transaction.db, 'policy')) === digest) return;
  await setMeta(transaction.db, 'policy', digest);
  await appendToPolicyChain(ledger, transaction, entry('policy_changed', SYSTEM, await transaction.now(), { digest }));
}
