// The ledger remembers the breakers that it has seen, so that editing the policy cannot reset one unnoticed.
import { SYSTEM } from '../../core/actor.ts';
import { entry } from '../../core/audit/records.ts';
import type { Settings } from '../../core/config/settings.ts';
import { withBreakerCounters, type Counted, type Register } from '../../core/policy/counters.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import { getMeta, setMeta } from '../administration/meta.ts';
import { appendToPolicyChain } from '../audit/chain.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';

const REMEDY = 'To keep it, put it back, and do not change its id and its tools in one deploy.';
const RELEASED = `This breaker is tripped, and no breaker of the policy goes on from it, so the calls that it halted are released. ${REMEDY}`;
const FORGOTTEN = `No breaker of the policy goes on from this one, so its counts are forgotten. ${REMEDY}`;

/** Gives the ledger's settings with each breaker's counter. The lock `opening` must be held. */
export async function registerBreakers(ledger: Ledger, transaction: Transaction): Promise<Settings> {
  const { settings } = ledger;
  const { db } = transaction;
  const stored = await getMeta(db, 'breakers');
  const before = stored === undefined ? undefined : (JSON.parse(stored) as Register);
  const after = withBreakerCounters(settings.policy.breakers, before ?? { current: [], earlier: [] });
  if (JSON.stringify(after) !== stored) await setMeta(db, 'breakers', JSON.stringify(after));

  const rows = await db.selectFrom('breakers').select('id').where('tripped_at', 'is not', null).execute();
  const tripped = rows.map(({ id }) => id);
  const kept = new Set([RESTORE_BREAKER.id, ...after.current.map(({ counter }) => counter)]);
  for (const { id, counter } of before?.current ?? (await tracesOfBreakers(db, tripped))) {
    if (kept.has(counter)) continue;
    const isTripped = tripped.includes(counter);
    const fields = { subject: id, action: isTripped ? 'released' : null };
    await appendToPolicyChain(ledger, transaction, entry('breaker_dropped', SYSTEM, await transaction.now(), fields));
    transaction.afterCommit(() => ledger.log.warn({ breaker: id }, isTripped ? RELEASED : FORGOTTEN));
  }

  const counters = new Map(after.current.map(({ id, counter }) => [id, counter]));
  const breakers = settings.policy.breakers.map((breaker) => ({ ...breaker, counter: counters.get(breaker.id) }));
  return { ...settings, policy: { ...settings.policy, breakers } };
}

/** A ledger of format 1 has no record of its breakers, but shows those that are tripped or have counted a call. */
async function tracesOfBreakers(db: Db, tripped: readonly string[]): Promise<Pick<Counted, 'id' | 'counter'>[]> {
  const keys = await db.selectFrom('tallies').select('key').distinct().where('key', 'like', 'breaker/%').execute();
  const ids = new Set([...tripped, ...keys.map(({ key }) => key.split('/')[1] ?? '')]);
  return [...ids].toSorted().map((id) => ({ id, counter: id }));
}
