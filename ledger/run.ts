// One command, one transaction: lock, fetch, decide, store.
import { randomUUID } from 'node:crypto';
import { SYSTEM, type Actor } from '../core/actor.ts';
import { entryOf } from '../core/audit/records.ts';
import { aside } from '../core/errors/aside.ts';
import { BelayerError } from '../core/errors/refusal.ts';
import { traceOf } from '../core/errors/trace.ts';
import { RESTORE_BREAKER } from '../core/policy/restore.ts';
import type { User } from '../core/policy/user.ts';
import type { Command, Transition, TaskEvent } from '../core/task/commands.ts';
import { createTask, followUpOf, type NewTask } from '../core/task/intake/create.ts';
import { dueAt, next } from '../core/task/next.ts';
import { changedSteps, findStep, isInItem } from '../core/task/pages.ts';
import { marksOf, type Seen } from '../core/task/restore/marks.ts';
import { allCalls } from '../core/task/standing.ts';
import { transition, NO_TASK } from '../core/task/transition.ts';
import type { Task } from '../core/task/types.ts';
import { appendToChain, readChain, type Chain } from './audit/chain.ts';
import type { Transaction } from './drivers/database.ts';
import { loadLarge, rowsOf, withLarge } from './large/load.ts';
import type { Ledger } from './ledger.ts';
import { noteBreakers, readBreakers } from './policy/breakers.ts';
import { lookUpMakersFor } from './policy/grant-makers.ts';
import { traceUntrusted } from './policy/untrusted.ts';
import { prefetch, type Beforehand } from './prefetch.ts';
import { redateIfSlow } from './tasks/changes.ts';
import { OVERDUE, setDue } from './tasks/due.ts';
import { storeNotices } from './tasks/notices.ts';
import { storeRequests } from './tasks/requests.ts';
import { loadTask, storeTask } from './tasks/store.ts';

export interface RunOptions {
  /** The task's user, looked up beforehand. Required with a command that brings dry runs. */
  profile?: User | undefined;
  /** What Temporal has seen of the task. */
  seen?: Seen | undefined;
  /** Runs in the same transaction unless the command was refused. If it throws, nothing is stored. */
  alongside?: ((transaction: Transaction, outcome: Outcome) => Promise<void>) | undefined;
}

export interface Outcome extends Transition {
  now: number;
  /** The task changed behind its workflow's back. */
  mustWake: boolean;
}

export const taskLock = (id: string): string => `task/${id}`;

export async function run(
  ledger: Ledger,
  id: string,
  command: Command,
  actor: Actor,
  options: RunOptions = {},
): Promise<Outcome> {
  // What can be slow is done before any lock is taken.
  const lookedUp = await lookUpMakersFor(ledger, id, command);
  const untrusted = await traceUntrusted(ledger, id, command);
  const found = await ledger.database.write(async (transaction) => {
    const began = performance.now();
    const outcome = await runIn(ledger, transaction, id, command, actor, { ...options, lookedUp, untrusted });
    if (!outcome) await noteIfLost(ledger, transaction, id, options.seen);
    else if (!outcome.refusal) await options.alongside?.(transaction, outcome);
    if (outcome) await redateIfSlow(ledger, transaction, outcome, performance.now() - began);
    return outcome;
  });
  if (!found) throw new BelayerError(NO_TASK);
  return found;
}

/** Temporal has a mark of a task that the ledger lacks, so its submission was among the commits that were lost. */
async function noteIfLost(ledger: Ledger, transaction: Transaction, id: string, seen: Seen | undefined): Promise<void> {
  const marks = marksOf(seen);
  if (marks.length === 0) return;
  transaction.afterCommit(() =>
    ledger.log.error({ task: id }, 'The ledger has lost this task. Its history in Temporal shows how far it got.'),
  );
  const { restoredAt } = await readBreakers(transaction.db);
  if (marks.every(({ at }) => at < restoredAt)) return;
  const tripped = { name: 'breaker_tripped', breaker: RESTORE_BREAKER.id } as const;
  await noteBreakers(ledger, transaction, [tripped], await transaction.now());
}

async function runIn(
  ledger: Ledger,
  transaction: Transaction,
  id: string,
  command: Command,
  actor: Actor,
  options: Beforehand,
): Promise<Outcome | undefined> {
  const [, before, chain] = await Promise.all([
    transaction.lock([taskLock(id)]),
    loadTask(ledger, transaction.db, id),
    readChain(transaction.db, id),
  ]);
  if (!before) return undefined;
  // An undo cancels its step's follow-up, whose own commands may be waiting for a key that is about to be locked.
  await transaction.lock(
    [
      ...before.steps,
      ...(['busy', 'unsure', 'stuck'] as const).flatMap((tag) => allCalls(before, tag).filter(isInItem)),
    ].flatMap(({ followUp: later, state }) =>
      later === null || state === 'done' || state === 'undone' ? [] : [taskLock(later)],
    ),
  );
  const work = async (): Promise<Transition & { now: number }> => {
    const prefetched = await prefetch(ledger, transaction, before, command, options);
    return { ...transition(before, command, actor, prefetched), now: prefetched.now };
  };
  const { task, events, refusal, now } = await withLarge(ledger, () => rowsOf(before), work, transaction.db);
  // Whoever acts on an event, by making its call or by telling people of it, finds its step whole.
  const told = events.flatMap(({ step }) => (step && findStep(before, step.index)) ?? []);
  await loadLarge(ledger, told, transaction.db);

  const isDriving = isFromDriver(before, command);
  const hasMoved = task !== before && command.type !== 'save' && (before.stage !== 'ended' || task.stage !== 'ended');
  // A task whose id another workflow has will never be heard from.
  const isOrphaned = command.type === 'displaced' && task.stage === 'ended';
  const due = isOrphaned ? null : isDriving ? dueAt(next(task, now), now) : hasMoved ? now : undefined;
  if (task !== before) await storeTask(ledger, transaction, { before, task, now, dueAt: due });
  else if (due !== undefined) await setDue(transaction.db, id, due);
  await storeRequests(ledger, transaction.db, { before, task, events, now });
  await audit(ledger, transaction, chain, task, events, now);
  await storeNotices(ledger, transaction.db, { before, task, events, now });
  await noteBreakers(ledger, transaction, events, now);
  await followUp(ledger, transaction, before, task, now);
  return { task, events, refusal, now, mustWake: hasMoved && !isDriving };
}

/** Whether the workflow will hear the answer. It has stopped listening to a call once the task's number has moved on. */
function isFromDriver(task: Task, command: Command): boolean {
  if (!('dispatch' in command) || command.type === 'save') return false;
  if (command.type === 'exchange' || (command.type === 'prepare' && command.report))
    return task.dispatch === command.dispatch;
  return command.type !== 'record' || task.dispatch === command.dispatch + 1;
}

async function audit(
  ledger: Ledger,
  transaction: Transaction,
  chain: Chain,
  task: Task,
  events: readonly TaskEvent[],
  now: number,
): Promise<void> {
  const entries = events.map((event) => entryOf(task, event, now));
  await appendToChain(ledger, transaction.db, chain, entries, task.requestedBy);
  transaction.afterCommit(() => {
    const failed = (error: unknown): void => ledger.log.error(traceOf(error), 'An observer failed.');
    for (const observe of ledger.observers) aside(() => observe(entries), failed);
    for (const { event, step_id, tool_name, tier, actor, action, execution_result: result } of entries) {
      const fields = Object.entries({ task: task.id, step: step_id, tool: tool_name, tier, actor, action, result });
      ledger.log[result === 'unknown' ? 'warn' : 'info'](
        Object.fromEntries(fields.filter(([, value]) => value !== null)),
        event,
      );
    }
  });
}

/** The task's lock must be held. */
export async function insertTask(
  ledger: Ledger,
  transaction: Transaction,
  given: NewTask,
  actor: Actor,
  now: number,
  due: number,
): Promise<Task> {
  const task = createTask(given, randomUUID(), now);
  await storeTask(ledger, transaction, { before: undefined, task, now, dueAt: due });
  await audit(
    ledger,
    transaction,
    await readChain(transaction.db, task.id),
    task,
    [{ name: 'task_submitted', actor }],
    now,
  );
  return task;
}

/** A follow-up is stored with the step that is done, and cancelled with its undo, so that neither can be lost. */
async function followUp(
  ledger: Ledger,
  transaction: Transaction,
  before: Task,
  task: Task,
  now: number,
): Promise<void> {
  for (const step of changedSteps(before, task)) {
    const was = findStep(before, step.index);
    if (step.followUp === null) continue;
    const given = was?.followUp === step.followUp ? undefined : followUpOf(task, step);
    if (given) await insertTask(ledger, transaction, given, SYSTEM, now, OVERDUE);
    else if (step.state === 'undone' && was?.state !== 'undone') {
      const cancelled = await runIn(ledger, transaction, step.followUp, { type: 'cancel' }, SYSTEM, {});
      if (cancelled?.mustWake) await setDue(transaction.db, step.followUp, OVERDUE);
    }
  }
}
