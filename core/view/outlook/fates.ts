// What a command does to each step, found by comparing the task before it with the task after it.
import type { Prefetched } from '../../task/commands.ts';
import { conditionOf } from '../../task/content/references.ts';
import { queueRollback } from '../../task/ending/undo.ts';
import { dependenciesOf } from '../../task/focus.ts';
import { isOpen, type State } from '../../task/moves.ts';
import { changedSteps, findStep, isInItem, pagesOf, placeOf } from '../../task/pages.ts';
import { Revision } from '../../task/revision.ts';
import { allCalls, hasTagged, nextCall, stands, tagged } from '../../task/standing.ts';
import type { Step, Task } from '../../task/types.ts';
import { formatDuration } from '../../values/duration.ts';

/** By the words that go before their names. */
export type Fates = Map<string, Step[]>;

const NOT_RUN: readonly State[] = ['rejected', 'cancelled', 'skipped', 'expired'];
export const WILL_NOT_RUN = 'Will not run';

/** The calls that changed. A set that has items goes by those. */
function changedCalls(before: Task, after: Task): Step[] {
  return changedSteps(before, after).filter((step) => !pagesOf(after, step));
}

function whenItRuns(task: Task, step: Step, now: number): string {
  const { runsAt, coolsAt } = (isInItem(step) && task.steps[placeOf(step)]) || step;
  const wait = formatDuration(Math.ceil((runsAt - now) / 1000) * 1000);
  const isPaced = step.verdict.charges.some(({ pace }) => pace);
  if (runsAt <= now)
    return task.haltedBy !== null ? 'Is cleared to run' : isPaced ? 'Runs as soon as its limits have room' : 'Runs now';
  const when = `${wait}${task.haltedBy !== null || isPaced ? ' at the earliest' : ''}`;
  return `Runs in ${when}${runsAt === coolsAt ? ', after cooling off' : ''}, unless it is cancelled`;
}

function fateOf(task: Task, was: Step, step: Step, now: number): string | undefined {
  const { state } = step;
  if (step.kept && !was.kept) return 'Stays as it is, with no further try at its undo';
  if (state === 'staged' || (state === 'cleared' && was.state !== state)) return whenItRuns(task, step, now);
  if (state === was.state) return undefined;
  if (was.state === 'unknown') return state === 'failed' ? 'Counts as failed, and is not sent again' : 'Counts as done';
  if (state === 'undone') return 'Counts as undone';
  if (state === 'undo_failed') return 'Still stands, and its undo counts as failed';
  if (was.state === 'undo_failed') return 'Its undo is tried again';
  if (was.state === 'undo_due') return 'Its undo is called off';
  if (NOT_RUN.includes(state)) return WILL_NOT_RUN;
  if (state === 'failed') return 'Fails';
  if (state !== 'pending' || isOpen(was)) return undefined;
  return step.mustAsk ? 'Is tried again, after a new confirmation' : 'Is tried again';
}

/** The steps still to come whose condition fails, or that depend on one that came to nothing. Each is skipped only at its turn. */
export function doomed(task: Task): Step[] {
  const lost = new Set<string>();
  return task.steps.filter((step) => {
    const isDoomed =
      isOpen(step) && (dependenciesOf(step).some((id) => lost.has(id)) || conditionOf(task, step)?.state === 'skipped');
    if (isDoomed || NOT_RUN.includes(step.state) || (step.optional && step.state === 'failed')) lost.add(step.id);
    return isDoomed;
  });
}

export function fatesOf(before: Task, after: Task, now: number): Fates {
  const fates: Fates = new Map();
  const add = (fate: string, step: Step): unknown => (fates.get(fate) ?? fates.set(fate, []).get(fate))?.push(step);
  for (const step of changedCalls(before, after)) {
    const was = findStep(before, step.index);
    const fate = was && fateOf(after, was, step, now);
    if (fate) add(fate, step);
  }
  // The release of a set changes none of its items.
  for (const set of changedSteps(before, after).filter((step) => pagesOf(after, step) && step.state === 'staged'))
    if (before.steps[set.index]?.state === 'staged')
      add(whenItRuns(after, tagged(after, set, 'calling', 1).map(nextCall)[0] ?? set, now), set);
  const already = new Set(doomed(before).map(({ id }) => id));
  for (const step of doomed(after)) if (!already.has(step.id)) add(WILL_NOT_RUN, step);
  return fates;
}

export interface Undos {
  /** The calls that are under way or unknown, for which a rollback waits. */
  unsettled: Step[];
  sure: Step[];
  /** Whether these are undone depends on how the unsettled calls end. */
  maybe: Step[];
  standing: Step[];
}

/** What is undone once the task has got as far as its rollback, and what is left. */
export function undosOf(task: Task, prefetched: Prefetched): Undos {
  const unsettled = [...allCalls(task, 'busy'), ...allCalls(task, 'unsure')];
  const queuedIf = (outcome: 'done' | 'failed'): Step[] => {
    const revision = new Revision(task, prefetched);
    for (const step of unsettled.filter(({ state }) => !state.startsWith('undo'))) revision.force(step, outcome, {});
    if (task.stage === 'ending' && task.ending?.rollback) queueRollback(revision);
    return allCalls(revision.task, 'queued');
  };
  const ifDone = queuedIf('done');
  const ifFailed = unsettled.length > 0 ? queuedIf('failed') : ifDone;
  const [inDone, inFailed] = [new Set(ifDone.map(({ index }) => index)), new Set(ifFailed.map(({ index }) => index))];
  const isLeft = (step: Step): boolean =>
    stands(step) && step.state !== 'undoing' && !inDone.has(step.index) && !inFailed.has(step.index);
  return {
    unsettled,
    sure: ifDone.filter(({ index }) => inFailed.has(index)),
    maybe: [
      ...ifDone.filter(({ index }) => !inFailed.has(index)),
      ...ifFailed.filter(({ index }) => !inDone.has(index)),
    ],
    standing: task.steps.flatMap((step) =>
      (hasTagged(task, step, 'stands') ? tagged(task, step, 'stands').flat() : step.set ? [] : [step]).filter(isLeft),
    ),
  };
}

/** Each step of the plan that is left standing, with those that it needs and that would be undone beneath it. */
export function undermined(task: Task, { sure, standing }: Undos): [step: Step, needed: Step[]][] {
  const [undone, left] = [new Set(sure.map(placeOf)), new Set(standing.map(placeOf))];
  const beneath = new Map<string, Set<Step>>();
  return task.steps.flatMap((step): [Step, Step[]][] => {
    const needed = new Set(dependenciesOf(step).flatMap((id) => [...(beneath.get(id) ?? [])]));
    beneath.set(step.id, undone.has(step.index) ? new Set([step]) : needed);
    return left.has(step.index) && needed.size > 0 ? [[step, [...needed]]] : [];
  });
}
