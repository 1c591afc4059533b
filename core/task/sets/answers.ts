// What a person's answer does where it is about a set's items.
import { refusal, type Refusal } from '../../errors/refusal.ts';
import type { RequestKind } from '../../stored/request.ts';
import { count } from '../../values/prose.ts';
import { withdrawRequest } from '../approval/requests.ts';
import { saidOfItems } from '../approval/said.ts';
import { stopCalls } from '../ending/end.ts';
import { stepAt, triesOf } from '../focus.ts';
import { failsRegardless, itemsAsked } from '../items/subjects.ts';
import { isOpen, isSetback } from '../moves.ts';
import { itemsOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import { callsOf, hasFailed, isLeftOut, keyOf } from '../standing.ts';
import type { Item, Step, Task } from '../types.ts';

/** The items that a decision names, which must all be among those that its request is about. */
export function itemsNamed(
  task: Task,
  kind: RequestKind,
  set: Step,
  keys: readonly string[] | undefined,
): Item[] | Refusal {
  const asked = itemsAsked(task, kind, set);
  if (!keys) {
    const message = `This request is about ${count(asked.length, 'item')}, and the answer names none.`;
    return asked.length === 1
      ? asked
      : refusal('invalid_decision', message, 'Give `items`: the keys of those that it is true of.');
  }
  const byKey = new Map(asked.map((item) => [keyOf(item), item]));
  // A refusal is shown in Temporal too, so it gives the key's place in the answer and never the key.
  const wrong = keys.findIndex((key) => !byKey.has(key));
  if (wrong === -1)
    return [...new Set(keys)].flatMap((key) => {
      const item = byKey.get(key);
      return item ? [item] : [];
    });
  return refusal(
    'invalid_decision',
    `Key ${wrong + 1} of the ${keys.length} given names no item of this request.`,
    'List its items for their keys. Nothing was changed.',
  );
}

/** Like any edit, it withdraws the request. A worker then reviews the rest, and a person is asked about that. */
export function leaveOut(revision: Revision, set: Step, keys: readonly string[] | undefined): Refusal | undefined {
  if (!keys)
    return refusal(
      'invalid_decision',
      'The calls of a set cannot be edited one by one.',
      'Give `leave_out`: the keys of the items that are not to run.',
    );
  const items = itemsNamed(revision.task, 'confirm', set, keys);
  if (!Array.isArray(items)) return items;
  if (failsRegardless(revision.task, set, items))
    return refusal(
      'invalid_decision',
      'Without those items, the ones that have failed would be a larger share than max_failures allows.',
      'Leave out fewer, or reject the request and submit the rest as a new task.',
    );
  withdrawRequest(revision, 'edit', saidOfItems(revision.task, 'Left out', items));
  dropItems(revision, items);
  for (const step of callsOf(revision.task, set, 'unreviewed')) revision.update(step, { mustAsk: true });
  return undefined;
}

export function dropItems(revision: Revision, items: readonly Item[]): void {
  for (const item of items) {
    const [first] = item;
    revision.update(first, { entry: first.entry && { ...first.entry, isLeftOut: true, leftOutBy: revision.actor.id } });
    revision.emit('item_left_out', { step: first });
    const open = item.map(({ index }) => stepAt(revision.task, index)).filter(isOpen);
    stopCalls(revision, open, 'skipped', `Left out by ${revision.actor.id}.`);
  }
}

const wasMade = ({ attempts }: Step): boolean => attempts.some(({ outcome }) => outcome === 'done');

/** Takes up each item where it failed or was stopped. What stands is never called again. */
export function retryItems(revision: Revision, set: Step): void {
  const unfinished = itemsOf(revision.task, set).filter(
    (item) => !isLeftOut(item) && (hasFailed(item) || item.some(({ wasStopped }) => wasStopped)),
  );
  for (const item of unfinished) {
    const reached = item.findLastIndex(wasMade);
    for (const step of item.filter(({ endedItem }) => endedItem)) revision.update(step, { endedItem: undefined });
    // A late result can show that a step failed after the later ones have run.
    for (const step of item.filter((each, at) => at > reached || isSetback(each))) {
      const generation = { ...step.generation, apply: step.generation.apply + Math.min(triesOf(step).length, 1) };
      revision.force(step, 'pending', {
        generation,
        approval: null,
        mustAsk: true,
        runsAt: 0,
        wasStopped: false,
        isLate: false,
        message: null,
      });
    }
  }
  revision.move(set, 'pending', { approval: null, message: null, instead: null, runsAt: 0 });
}
