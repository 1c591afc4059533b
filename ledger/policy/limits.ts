// The ledger remembers the limits that it has seen, so that editing the policy cannot reset one unnoticed.
import { sql, type RawBuilder } from 'kysely';
import { SYSTEM } from '../../core/actor.ts';
import { entry } from '../../core/audit/records.ts';
import type { Settings } from '../../core/config/settings.ts';
import { seriesOf, withCounters, type Counted, type Register } from '../../core/policy/counters.ts';
import { getMeta, setMeta } from '../administration/meta.ts';
import { appendToPolicyChain } from '../audit/chain.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';

const DROPPED =
  'No limit goes on with the use of this one: it was removed, was renamed and changed at once, or has another per or unit. ' +
  'To keep its use, put it back, and rename it in a deploy that changes nothing else about it.';

/** Gives the ledger's settings with each limit's counter. The lock `opening` must be held. */
export async function registerLimits(ledger: Ledger, transaction: Transaction): Promise<Settings> {
  const { settings } = ledger;
  const { db } = transaction;
  const stored = await getMeta(db, 'limits');
  const before = stored === undefined ? undefined : (JSON.parse(stored) as Register);
  const after = withCounters(settings.policy.limits, before ?? { current: [], earlier: [] });
  if (JSON.stringify(after) !== stored) await setMeta(db, 'limits', JSON.stringify(after));

  // A limit with no use yet is announced too, since a process with the older policy may still add to it.
  const kept = new Set(after.current.map(seriesOf));
  const dropped = before
    ? before.current.filter((limit) => !kept.has(seriesOf(limit))).map(({ id }) => id)
    : await otherCounters(db, after.current);
  for (const id of dropped) {
    const record = entry('limit_use_dropped', SYSTEM, await transaction.now(), { subject: id });
    await appendToPolicyChain(ledger, transaction, record);
    transaction.afterCommit(() => ledger.log.warn({ limit: id }, DROPPED));
  }

  const counters = new Map(after.current.map(({ id, counter }) => [id, counter]));
  const limits = settings.policy.limits.map((limit) => ({ ...limit, counter: counters.get(limit.id) }));
  return { ...settings, policy: { ...settings.policy, limits } };
}

/** A ledger of format 1 has no record of its limits, but the keys of its tallies name those that were used. */
async function otherCounters(db: Db, limits: readonly Counted[]): Promise<string[]> {
  // Not `like`, which takes an id's `_` for a wildcard, and in SQLite ignores case.
  const start = (length: number): RawBuilder<string> => sql`substr(key, 1, ${sql.lit(length)})`;
  const known = limits.map((limit) => `limit/${seriesOf(limit)}/`);
  const ofLength = (length: number): string[] => known.filter((prefix) => prefix.length === length);
  const found = new Set<string>();
  for (;;) {
    // One condition for each length, since SQLite bounds how many a query may have.
    const lengths = [...new Set(known.map(({ length }) => length))];
    const row = await db
      .selectFrom('tallies')
      .select('key')
      .where(start('limit/'.length), '=', 'limit/')
      .where((where) => where.and(lengths.map((length) => where(start(length), 'not in', ofLength(length)))))
      .limit(1)
      .executeTakeFirst();
    if (!row) return [...found].toSorted();
    const [, counter = '', unit, per] = row.key.split('/');
    known.push(`limit/${counter}/${unit}/${per}/`);
    found.add(counter);
  }
}
