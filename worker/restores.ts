// Looks for runs that have seen further than the ledger. A running workflow shows that itself with its next activity,
// but one that has closed says nothing, and other tasks' calls must not go out in the meantime.
import type { Run, Runs } from '../client/runs.ts';
import { SYSTEM } from '../core/actor.ts';
import { BelayerError, refuse } from '../core/errors/refusal.ts';
import { seenIn, type Mark } from '../core/task/restore/marks.ts';
import { neverHad } from '../core/task/stamps.ts';
import { messageOf } from '../core/tool/describe.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { readBreakers } from '../ledger/policy/breakers.ts';
import { run } from '../ledger/run.ts';
import { readUnlessDamaged } from '../ledger/tasks/store.ts';
import { repeat } from './repeat.ts';

/** A restore loses the latest commits, so the latest runs are the ones to show it. */
const AT_START = 50;
const AFTER_A_RESTORE = 6400;
const EACH_ROUND = 3;
const EVERY_MS = 3000;
const AT_ONCE = 10;
const [RUNNING, CLOSED] = ["ExecutionStatus = 'Running'", "ExecutionStatus != 'Running'"];

/** True if the run has seen a state that the ledger has lost, whether or not that is news. */
async function compare(ledger: Ledger, id: string, marks: readonly Mark[]): Promise<boolean> {
  const found = await readUnlessDamaged(ledger, id);
  if (!found) return false;
  const { task } = found;
  const lost = marks.filter(({ stamp }) => !task || neverHad(task, stamp));
  if (lost.length === 0) return false;
  const { restoredAt } = await ledger.database.read(({ db }) => readBreakers(db));
  const isKnown = ({ at }: Mark): boolean => (task ? at <= (task.doubt?.lostUntil ?? 0) : at < restoredAt);
  if (lost.every(isKnown)) return true;
  await run(ledger, id, { type: 'compare' }, SYSTEM, { seen: seenIn(marks) }).catch((error: unknown) => {
    if (!(error instanceof BelayerError && error.code === 'not_found')) throw error;
  });
  return true;
}

async function compareAll(ledger: Ledger, runs: Runs, some: readonly Run[]): Promise<boolean> {
  const rest = some.values();
  let hasLoss = false;
  const lane = async (): Promise<void> => {
    for (const { id, run: runId } of rest) if (await compare(ledger, id, await runs.marksIn(id, runId))) hasLoss = true;
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return hasLoss;
}

/**
 * A restore wakes only the tasks that have not ended. One whose later undo was lost would go on saying that its steps
 * stand, so closed runs are read, the latest first, for as long as they show losses.
 */
async function compareClosed(ledger: Ledger, runs: Runs, signal: AbortSignal): Promise<void> {
  const done = new Set<string>();
  for (let most = AT_START; most <= AFTER_A_RESTORE && !signal.aborted; most *= 2) {
    const further = (await runs.list(CLOSED, most)).filter((each) => !done.has(each.run));
    if (!(await compareAll(ledger, runs, further))) return;
    for (const each of further) done.add(each.run);
  }
}

/** Before the worker takes any work. */
export async function lookForRestore(ledger: Ledger, runs: Runs): Promise<void> {
  try {
    const latest = await Promise.all([runs.list(RUNNING, AT_START), runs.list(CLOSED, AT_START)]);
    await compareAll(ledger, runs, latest.flat());
  } catch (error) {
    if (error instanceof BelayerError) throw error;
    const message = `Temporal's latest runs could not be read, to check that the ledger has lost nothing (${messageOf(error)}).`;
    refuse('unavailable', message, 'Let these credentials list workflows and read their histories, and start again.');
  }
}

/** For a failover under a running worker. */
export function watchForRestore(ledger: Ledger, runs: Runs, signal: AbortSignal): Promise<void> {
  let read: (Run & { marks: Mark[] })[] = [];
  let followedUp = 0;
  return repeat({ name: 'The watch for a restore', log: ledger.log, signal }, EVERY_MS, async () => {
    const withMarks = async (closed: Run): Promise<(typeof read)[number]> =>
      read.find((each) => each.run === closed.run) ?? { ...closed, marks: await runs.marksIn(closed.id, closed.run) };
    read = await Promise.all((await runs.list(CLOSED, EACH_ROUND)).map(withMarks));
    for (const { id, marks } of read) await compare(ledger, id, marks);
    const { restoredAt } = await ledger.database.read(({ db }) => readBreakers(db));
    if (restoredAt > followedUp) await compareClosed(ledger, runs, signal);
    followedUp = restoredAt;
    return false;
  });
}
