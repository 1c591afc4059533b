// Which steps are taken back.
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { mayUndo } from '../approval/authority.ts';
import { dependenciesOf, stepNamed } from '../focus.ts';
import { isIrrevocable, isUndoable } from '../moves.ts';
import { itemsOf, pagesOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import { callsOf, hasCall, hasFailed, hasTagged, revocableIn, tagged } from '../standing.ts';
import type { Step, Task } from '../types.ts';

/** The steps of the plan that have something to undo. */
export function undoableSteps(task: Task): Step[] {
  return task.steps.filter((step) => hasCall(task, step, 'undoable'));
}

/** The steps that a standing irreversible one rests on: a table stays booked once the invitation is out. */
export function pinnedSteps(task: Task): Set<string> {
  const pinned = new Set<string>();
  for (const step of task.steps.toReversed()) {
    if (pinned.has(step.id) || (step.set ? hasTagged(task, step, 'irrevocable') : isIrrevocable(step))) {
      for (const id of dependenciesOf(step)) pinned.add(id);
    }
  }
  return pinned;
}

/** Whether some undo of it has gone out, other than one that a failed item has had for its own failure. */
export function mayBeUndone(task: Task, step: Step): boolean {
  const wentOut = ({ attempts }: Step): boolean =>
    attempts.some(({ phase, notApplied }) => phase === 'undo' && !notApplied);
  if (!pagesOf(task, step)) return wentOut(step);
  return itemsOf(task, step).some((item) =>
    item.some((each) => wentOut(each) && !(each.state === 'undone' && hasFailed(item))),
  );
}

export function queueRollback(revision: Revision): void {
  const pinned = pinnedSteps(revision.task);
  for (const step of revision.task.steps.filter(({ id, keep }) => !keep && !pinned.has(id))) {
    if (step.state === 'done' && isUndoable(step)) queueUndo(revision, step);
    if (step.set)
      for (const call of tagged(revision.task, step, 'revocable').flatMap(revocableIn)) queueUndo(revision, call);
  }
}

export function queueUndo(revision: Revision, step: Step): void {
  const { apply, undo } = step.generation;
  const generation = { apply, undo: step.state === 'undo_failed' ? undo + 1 : undo };
  revision.move(step, 'undo_due', { generation, kept: false, runsAt: 0, message: null, instead: null });
}

/** Undo after the end, which reopens the task. */
export function requestUndo(revision: Revision, ids: readonly string[] | undefined): Refusal | undefined {
  const { task, now, actor } = revision;
  const refused = mayUndo(actor, task);
  if (refused) return refused;
  if (task.stage !== 'ended') {
    return refusal('not_ended', 'The task has not ended.', 'Wait for its end, or cancel it with rollback.');
  }
  if (now >= (task.undoUntil ?? 0)) {
    return refusal('not_undoable', 'The time in which undo was on offer has passed.', 'Reverse it with a new task.');
  }
  const offered = undoableSteps(task).map(({ id }) => id);
  const wrong = ids?.find((id) => !offered.includes(id));
  if (offered.length === 0 || wrong !== undefined) {
    const message =
      wrong === undefined ? 'Nothing stands that can be undone.' : `The step ${wrong} has nothing that can be undone.`;
    const remedy = offered.length > 0 ? `Choose from ${offered.slice(0, 20).join(', ')}.` : "See the task's report.";
    return refusal('not_undoable', message, remedy);
  }
  reopen(revision);
  revision.set({ cancel: null });
  for (const step of [...new Set(ids ?? offered)].flatMap((id) => stepNamed(task, id) ?? [])) {
    for (const call of callsOf(task, step, 'undoable')) queueUndo(revision, call);
    revision.emit('undo_requested', { step });
  }
  return undefined;
}

export function reopen(revision: Revision): void {
  revision.set({ stage: 'ending', endedAt: null });
  revision.set({ openedIn: revision.task.version });
  revision.emit('task_reopened');
}
