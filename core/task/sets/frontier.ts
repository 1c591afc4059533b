// Which calls of a set may be made now.
import { RESTORE_BREAKER } from '../../policy/restore.ts';
import { isInDoubt, waitsForLocks } from '../focus.ts';
import { isBusy, phaseOf } from '../moves.ts';
import { countTagged, hasCall, hasTooManyFailures, nextCall, nextUndo, tagged } from '../standing.ts';
import type { Step, Task } from '../types.ts';

/**
 * The steps whose turn it is, for their calls or their undos. One may still have to wait out a back-off or a limit.
 * Items are begun in order, and undone latest first. With `ended`, it looks ahead to when that many of the items that are
 * under way have been recorded as done.
 */
export function turnsIn(task: Task, set: Step, ended: number = 0): Step[] {
  const isUnsettled = task.steps.some((step) => hasCall(task, step, 'unsure') || hasCall(task, step, 'disputed'));
  if (isUnsettled || task.request || waitsForLocks(task) || task.haltedBy === RESTORE_BREAKER.id) return [];
  const most = set.set?.concurrency ?? 1;
  const undos = tagged(task, set, 'undoing', most, 'end').flatMap((item) => nextUndo(item) ?? []);
  const calls = mayCall(task, set)
    ? tagged(task, set, 'calling', widthOf(task, set, ended) + ended).flatMap((item) => nextCall(item) ?? [])
    : [];
  const room = Math.max(0, most + ended - countTagged(task, set, 'busy'));
  return [...undos, ...calls].filter((step) => !isBusy(step) && !mayHaveGoneOut(task, step)).slice(0, room);
}

/**
 * After a restore, a step in doubt becomes unknown only once no call is under way, and an accepted one can last for
 * hours. It must get no turn meanwhile. One that is still pending becomes unknown at its turn.
 */
function mayHaveGoneOut(task: Task, step: Step): boolean {
  return step.state !== 'pending' && isInDoubt(task, step, phaseOf(step));
}

function mayCall(task: Task, set: Step): boolean {
  const isAuthorised = set.state === 'staged' || set.state === 'cleared';
  return isAuthorised && task.stage === 'running' && task.haltedBy === null && !hasTooManyFailures(task, set);
}

/**
 * The first item goes alone, so that a mistake in all of them costs one. Each that passes makes room for one more,
 * which doubles the number with every round. The steps of a `parallel` differ, so one says nothing of another.
 */
function widthOf(task: Task, set: Step, ended: number): number {
  const most = set.set?.concurrency ?? 1;
  const passed = countTagged(task, set, 'passed') + ended - (set.reviewed?.passedBefore ?? 0);
  return set.tool === 'parallel' ? most : Math.min(most, 1 + Math.max(0, passed));
}
