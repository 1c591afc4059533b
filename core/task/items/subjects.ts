// Which items of a set a request is about. Nothing changes them while it is open, so their states say it.
import type { RequestKind } from '../../stored/request.ts';
import { isSetback, isStuck, isUnsure, phaseOf } from '../moves.ts';
import { itemsOf } from '../pages.ts';
import { failuresAllowed, isLeftOut, tagged, wasCalled } from '../standing.ts';
import type { Item, Step, Task } from '../types.ts';

/** It was denied or could not be previewed, and so never went out. */
export function cannotRun(item: Item): boolean {
  return !isLeftOut(item) && item.some((step) => isSetback(step) && !wasCalled(step));
}

/**
 * Whether too many items have failed even without these, and without all that cannot run. An item whose call has failed
 * is in no later review, so nobody can leave it out.
 */
export function failsRegardless(task: Task, set: Step, leftOut: readonly Item[] = []): boolean {
  const failing = tagged(task, set, 'failing');
  const leaving = new Set([...leftOut, ...failing.filter(cannotRun)]);
  return failing.filter((item) => !leaving.has(item)).length > failuresAllowed(task, set, leaving.size);
}

export function itemsAsked(task: Task, kind: RequestKind, set: Step): Item[] {
  if (kind === 'confirm')
    return itemsOf(task, set).filter((item) => cannotRun(item) || callsAsked(kind, item).length > 0);
  if (kind === 'undo_failed') return tagged(task, set, 'stuck');
  if (kind === 'failure') return tagged(task, set, 'failing');
  // One answer cannot be about both a call and an undo, so those of the other phase are asked about next.
  const unsure = tagged(task, set, 'unsure');
  const phases = unsure.map((item) => item.filter(isUnsure).map(phaseOf)[0]);
  return unsure.filter((_, index) => phases[index] === phases[0]);
}

/** The steps of such an item that the answer is about. */
export function callsAsked(kind: RequestKind, item: Item): Step[] {
  if (kind === 'confirm') return item.filter(({ state }) => state === 'awaiting_confirmation');
  return item.filter(kind === 'undo_failed' ? isStuck : kind === 'failure' ? isSetback : isUnsure);
}
