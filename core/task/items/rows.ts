// An item as people are shown it. Everything that came from the list or a tool is masked here.
import type { ShownRow } from '../../stored/request.ts';
import { distinct } from '../../values/json.ts';
import { sentence } from '../../values/prose.ts';
import { flagsOf } from '../content/flags.ts';
import { itemOf } from '../content/item.ts';
import { itemMasker, maskerOf } from '../content/secrets.ts';
import { isStuck, isUnsure } from '../moves.ts';
import { itemNumberOf, nameOf } from '../pages.ts';
import { hasFailed, isLeftOut, keyOf, stands, statusOfItem, whyFailed } from '../standing.ts';
import type { Item, Step, Task } from '../types.ts';

export function rowOf(task: Task, item: Item): ShownRow {
  const [first] = item;
  return {
    key: keyOf(item),
    position: itemNumberOf(first) + 1,
    status: statusOfItem(item),
    item: itemMasker(item)(first.entry?.value ?? null),
    flags: distinct(item.flatMap((step) => flagsOf(task, step))),
    message: troubleOf(item),
    calls: item.map(callOf),
  };
}

/** Why it failed, cannot run, is unknown, was left out or was held back, and what stands of it all the same. */
export function troubleOf(item: Item): string | null {
  const step =
    item.find(isUnsure) ??
    item.find(isStuck) ??
    (isLeftOut(item) && !hasFailed(item) ? item.find(({ wasStopped }) => wasStopped) : undefined);
  const changed = item.flatMap(({ changes }) => changes.map(sentence)).join(' ') || null;
  const cause = step?.message ?? whyFailed(item) ?? changed;
  const standing = ['failed', 'left_out', 'stopped'].includes(statusOfItem(item))
    ? item.filter(stands).map(nameOf)
    : [];
  if (standing.length === 0) return itemMasker(item)(cause);
  return `${cause === null ? '' : `${sentence(itemMasker(item)(cause))} `}Still standing: ${standing.join(', ')}.`;
}

function callOf(step: Step): ShownRow['calls'][number] {
  const { position: _position, ...shown } = itemOf(step);
  const [hide, money] = [maskerOf(step), step.call ? step.call.facts.amount : step.reviewed?.amounts[0]];
  return {
    ...shown,
    ...(money && { money }),
    step: nameOf(step),
    id: step.id,
    state: step.state,
    is_resolved: step.call !== null || step.reviewed !== undefined,
    follow_up: step.followUp,
    result: hide(step.result ?? null),
    message: hide(step.message),
  };
}
