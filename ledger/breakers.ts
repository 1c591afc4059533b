import { SYSTEM, type Actor } from '../core/actor.ts';
import { entry } from '../core/audit/records.ts';
import { traitsOf } from '../core/catalogue.ts';
import type { Settings } from '../core/config.ts';
import { formatDuration } from '../core/duration.ts';
import { breakerNotice, breakerTopic } from '../core/notice/compose.ts';
import { selects } from '../core/policy/match.ts';
import type { Breaker } from '../core/policy/schema.ts';
import type { TaskEvent } from '../core/task/commands.ts';
import { breakerKey } from '../core/task/tallies.ts';
import type { BreakerView } from '../core/view/policy-schema.ts';
import { iso } from '../core/view/time.ts';
import { appendToPolicyChain } from './audit.ts';
import type { Db, Transaction } from './database.ts';
import { nudge } from './due.ts';
import type { Ledger } from './ledger.ts';
import { dropNotices, queueNotices } from './notices.ts';
import { prepared } from './queries.ts';
import type { Tables } from './tables.ts';
import { totalOf } from './tallies.ts';

export const breakerLock = (id: string): string => `breaker/${id}`;

export function toolsUnder({ catalogue }: Settings, selection: Pick<Breaker, 'tools' | 'categories'>): string[] {
  return [...catalogue.values()].filter((tool) => selects(selection, traitsOf(tool))).map(({ name }) => name);
}

async function stateOf(db: Db, id: string): Promise<Tables['breakers']> {
  const row = await db.selectFrom('breakers').selectAll().where('id', '=', id).executeTakeFirst();
  return row ?? { id, tripped_at: null, tripped_by: null, reset_at: 0 };
}

/** A reset starts the count afresh, or the next call would trip it again. */
async function countOf(db: Db, { id, window }: Breaker, of: 'calls' | 'failures', now: number): Promise<number> {
  return totalOf(db, breakerKey(id, of), Math.max(now - window, (await stateOf(db, id)).reset_at));
}

const selectTripped = prepared((db) => db.selectFrom('breakers').select('id').where('tripped_at', 'is not', null));

export async function trippedBreakers(db: Db): Promise<string[]> {
  return (await selectTripped(db)).map(({ id }) => id);
}

export async function spikingBreakers(db: Db, breakers: readonly Breaker[], now: number): Promise<string[]> {
  const spiking: string[] = [];
  for (const breaker of breakers) {
    if (breaker.max_calls !== undefined && (await countOf(db, breaker, 'calls', now)) >= breaker.max_calls)
      spiking.push(breaker.id);
  }
  return spiking;
}

/** Trips what a command's events have pushed over the edge. */
export async function noteBreakers(
  ledger: Ledger,
  transaction: Transaction,
  events: readonly TaskEvent[],
  now: number,
): Promise<void> {
  const over: Breaker[] = [];
  for (const breaker of ledger.settings.policy.breakers) {
    const { id, max_failures } = breaker;
    const hasFailed = events.some(
      ({ name, result, step }) =>
        name === 'call_ended' && result !== 'success' && step && selects(breaker, step.traits),
    );
    const isOver =
      events.some((event) => event.breaker === id) ||
      (hasFailed &&
        max_failures !== undefined &&
        (await countOf(transaction.db, breaker, 'failures', now)) >= max_failures);
    if (isOver) over.push(breaker);
  }
  // All before the first takes the policy's chain.
  await transaction.lock(over.map(({ id }) => breakerLock(id)));
  for (const breaker of over) {
    if (!(await flip(ledger, transaction, breaker.id, true, SYSTEM))) continue;
    // Only so that staged tasks show it soon. Each finds the breaker tripped at its claim anyway.
    transaction.afterCommit(() => void nudge(ledger, toolsUnder(ledger.settings, breaker)).catch(() => {}));
  }
}

export async function switchBreaker(
  ledger: Ledger,
  breaker: Breaker,
  tripped: boolean,
  actor: Actor,
): Promise<BreakerView> {
  const view = await ledger.database.write(async (transaction) => {
    await flip(ledger, transaction, breaker.id, tripped, actor);
    return breakerView(ledger, transaction.db, breaker, await transaction.now());
  });
  await nudge(ledger, view.tools);
  return view;
}

/** False if it was so already. */
async function flip(
  ledger: Ledger,
  transaction: Transaction,
  id: string,
  tripped: boolean,
  actor: Actor,
): Promise<boolean> {
  await transaction.lock([breakerLock(id)]);
  const [was, now] = [await stateOf(transaction.db, id), await transaction.now()];
  if ((was.tripped_at !== null) === tripped) return false;
  const state = tripped
    ? { ...was, tripped_at: now, tripped_by: actor.id }
    : { id, tripped_at: null, tripped_by: null, reset_at: now };
  await transaction.db
    .insertInto('breakers')
    .values(state)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(state))
    .execute();
  if (tripped) await queueNotices(ledger, transaction.db, [breakerNotice(id, actor === SYSTEM ? null : actor.id, now)]);
  else await dropNotices(transaction.db, breakerTopic(id));
  await appendToPolicyChain(
    ledger,
    transaction,
    entry(tripped ? 'breaker_tripped' : 'breaker_reset', actor, now, { subject: id }),
  );
  return true;
}

export async function breakerView({ settings }: Ledger, db: Db, breaker: Breaker, now: number): Promise<BreakerView> {
  const { tripped_at, tripped_by } = await stateOf(db, breaker.id);
  return {
    id: breaker.id,
    tools: toolsUnder(settings, breaker),
    window: formatDuration(breaker.window),
    max_calls: breaker.max_calls ?? null,
    max_failures: breaker.max_failures ?? null,
    calls: await countOf(db, breaker, 'calls', now),
    failures: await countOf(db, breaker, 'failures', now),
    status: tripped_at === null ? 'ok' : 'tripped',
    tripped_at: tripped_at === null ? null : iso(tripped_at),
    tripped_by,
  };
}
