import { sql } from 'kysely';
import { SYSTEM, type Actor } from '../../core/actor.ts';
import type { BreakerView } from '../../core/api/policy-views.ts';
import { entry } from '../../core/audit/records.ts';
import type { Settings } from '../../core/config/settings.ts';
import { breakerNotice, breakerTopic, RESTORE_NEWS } from '../../core/notice/compose.ts';
import { whyNotSwitchBreaker } from '../../core/policy/authority.ts';
import { counterOf } from '../../core/policy/counters.ts';
import { selects } from '../../core/policy/match.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import type { Breaker } from '../../core/policy/schema.ts';
import type { Prefetched, TaskEvent } from '../../core/task/commands.ts';
import { breakerKey } from '../../core/task/tallies.ts';
import { traitsOf } from '../../core/tool/catalogue.ts';
import { formatDuration } from '../../core/values/duration.ts';
import { iso } from '../../core/values/time.ts';
import { describeBreaker } from '../../core/view/policy-words.ts';
import { appendToPolicyChain } from '../audit/chain.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';
import { nudge } from '../tasks/due.ts';
import { dropNotices, queueNotices } from '../tasks/notices.ts';
import { callsIn, totalOf } from './tallies.ts';

const COUNT = sql<number>`count(*)`.as('count');

export const breakerLock = (breaker: Breaker): string => `breaker/${counterOf(breaker)}`;

export function toolsUnder({ catalogue }: Settings, selection: Pick<Breaker, 'tools' | 'categories'>): string[] {
  return [...catalogue.values()].filter((tool) => selects(selection, traitsOf(tool))).map(({ name }) => name);
}

async function stateOf(db: Db, breaker: Breaker): Promise<Tables['breakers']> {
  const id = counterOf(breaker);
  const row = await db.selectFrom('breakers').selectAll().where('id', '=', id).executeTakeFirst();
  return row ?? { id, tripped_at: null, tripped_by: null, reset_at: 0, last_tripped_at: 0 };
}

/** A reset starts the count afresh, or the next call would trip it again. */
async function countOf(db: Db, breaker: Breaker, of: 'calls' | 'failures', now: number): Promise<number> {
  const [key, { window }, { reset_at }] = [breakerKey(breaker, of), breaker, await stateOf(db, breaker)];
  if (of === 'failures') return totalOf(db, key, Math.max(now - window, reset_at));
  return (
    await callsIn(db, key, now - window, now + window, reset_at)
      .select(COUNT)
      .executeTakeFirstOrThrow()
  ).count;
}

const selectStates = prepared((db) => db.selectFrom('breakers').select(['id', 'tripped_at', 'last_tripped_at']));

/** `tripped` holds the ids of those among `breakers` that are, and of the built-in one if it is. */
export async function readBreakers(
  db: Db,
  breakers: readonly Breaker[] = [],
): Promise<Pick<Prefetched, 'tripped' | 'restoredAt'>> {
  const states = await selectStates(db);
  const counters = new Set(states.filter(({ tripped_at }) => tripped_at !== null).map(({ id }) => id));
  return {
    tripped: [...breakers, RESTORE_BREAKER].filter((each) => counters.has(counterOf(each))).map(({ id }) => id),
    restoredAt: states.find(({ id }) => id === RESTORE_BREAKER.id)?.last_tripped_at ?? 0,
  };
}

/** Those for which a call that was authorised at that time is one too many, in any window that holds it. */
export async function spikingBreakers(db: Db, breakers: readonly Breaker[], authorisedAt: number): Promise<string[]> {
  const spiking: string[] = [];
  for (const breaker of breakers) {
    const { id, window, max_calls: most } = breaker;
    if (most === undefined) continue;
    const { reset_at } = await stateOf(db, breaker);
    const near = callsIn(db, breakerKey(breaker, 'calls'), authorisedAt - window, authorisedAt + window, reset_at);
    if ((await near.select(COUNT).executeTakeFirstOrThrow()).count < most) continue;
    const times = (await near.select('at').orderBy('at').execute()).map(({ at }) => at);
    if (times.some((first, index) => (times[index + most - 1] ?? Infinity) - first < window)) spiking.push(id);
  }
  return spiking;
}

/** Trips what a command's events have pushed over the edge. */
export async function noteBreakers(
  ledger: Ledger,
  transaction: Transaction,
  events: readonly Omit<TaskEvent, 'actor'>[],
  now: number,
): Promise<void> {
  const over: Breaker[] = [];
  for (const breaker of [...ledger.settings.policy.breakers, RESTORE_BREAKER]) {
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
  await transaction.lock(over.map(breakerLock));
  for (const breaker of over) {
    if (!(await flip(ledger, transaction, breaker, true, SYSTEM))) continue;
    // Only so that staged tasks show it soon. Each finds the breaker tripped at its claim anyway.
    transaction.afterCommit(() => void nudge(ledger, heldBy(ledger, breaker)).catch(() => {}));
  }
}

export async function switchBreaker(
  ledger: Ledger,
  breaker: Breaker,
  tripped: boolean,
  actor: Actor,
): Promise<BreakerView> {
  const view = await ledger.database.write(async (transaction) => {
    await flip(ledger, transaction, breaker, tripped, actor);
    return breakerView(ledger, transaction.db, breaker, actor, await transaction.now());
  });
  await nudge(ledger, heldBy(ledger, breaker));
  return view;
}

/** After a restore every task is woken, so that its workflow tells the ledger what it has seen. */
function heldBy({ settings }: Ledger, breaker: Breaker): readonly string[] | 'every task' {
  return breaker === RESTORE_BREAKER ? 'every task' : toolsUnder(settings, breaker);
}

/** False if it was so already. Another restore is news even while the last one still holds the calls. */
async function flip(
  ledger: Ledger,
  transaction: Transaction,
  breaker: Breaker,
  tripped: boolean,
  actor: Actor,
): Promise<boolean> {
  const [{ id }, topic] = [breaker, breakerTopic(counterOf(breaker))];
  await transaction.lock([breakerLock(breaker)]);
  const [was, now] = [await stateOf(transaction.db, breaker), await transaction.now()];
  const isRestore = tripped && id === RESTORE_BREAKER.id;
  if ((was.tripped_at !== null) === tripped && !isRestore) return false;
  const state = tripped
    ? { ...was, tripped_at: now, tripped_by: actor.id, last_tripped_at: now }
    : { ...was, tripped_at: null, tripped_by: null, reset_at: now };
  await transaction.db
    .insertInto('breakers')
    .values(state)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(state))
    .execute();
  await dropNotices(transaction.db, topic);
  const notice = { ...breakerNotice(id, actor === SYSTEM ? null : actor.id, now), topic };
  if (tripped) await queueNotices(ledger, transaction.db, [notice]);
  if (isRestore) {
    // A sign-out may be among what was lost.
    await transaction.db.deleteFrom('sign_ins').execute();
    transaction.afterCommit(() => ledger.log.error({ breaker: id, by: actor.id }, RESTORE_NEWS));
  }
  await appendToPolicyChain(
    ledger,
    transaction,
    entry(tripped ? 'breaker_tripped' : 'breaker_reset', actor, now, { subject: id }),
  );
  return true;
}

export async function breakerView(
  { settings }: Ledger,
  db: Db,
  breaker: Breaker,
  viewer: Actor,
  now: number,
): Promise<BreakerView> {
  const { tripped_at, tripped_by } = await stateOf(db, breaker);
  const maySwitch = whyNotSwitchBreaker(viewer) === undefined;
  const counts = breaker.id !== RESTORE_BREAKER.id;
  return {
    id: breaker.id,
    summary: describeBreaker(breaker),
    tools: toolsUnder(settings, breaker),
    window: formatDuration(breaker.window),
    max_calls: breaker.max_calls ?? null,
    max_failures: breaker.max_failures ?? null,
    calls: counts ? await countOf(db, breaker, 'calls', now) : null,
    failures: counts ? await countOf(db, breaker, 'failures', now) : null,
    status: tripped_at === null ? 'ok' : 'tripped',
    tripped_at: tripped_at === null ? null : iso(tripped_at),
    tripped_by,
    may_trip: maySwitch && tripped_at === null,
    may_reset: maySwitch && tripped_at !== null,
  };
}
