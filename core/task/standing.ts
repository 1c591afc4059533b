// How each item of a set stands, worked out from the states of its steps. Questions about a set go through the tags
// below, which are kept by page, so that no command has to look at every item.
import type { Counts, ItemStatus } from '../api/sets.ts';
import { ITEM_STATUSES } from '../values/names.ts';
import { isBusy, isIrrevocable, isOpen, isSetback, isStuck, isUndoable, isUnsure } from './moves.ts';
import { nameOf, pagesOf, remembered, type HasSteps, type Page } from './pages.ts';
import type { Item, Step } from './types.ts';

export const isLeftOut = ([first]: Item): boolean => first.entry?.isLeftOut === true;
export const keyOf = ([first]: Item): string => first.entry?.key ?? '';
/** The step at which the item failed, if it has. */
export const failedStep = (item: Item): Step | undefined =>
  item.find(isSetback) ?? item.find(({ endedItem }) => endedItem);
export const hasFailed = (item: Item): boolean => failedStep(item) !== undefined;

export function whyFailed(item: Item): string | null {
  const step = failedStep(item) ?? item.find(cameToNothing);
  if (!step || cameToNothing(step)) return step?.message ?? null;
  return `It was given up when ${nameOf(step)} was judged to have failed. That call turned out to have been made.`;
}

/** It has been authorised, or is worked out at its turn. */
const isRunnable = ({ state, isLate }: Step): boolean =>
  state === 'cleared' || (state === 'pending' && isLate === true);
export const awaitsReview = ({ state, isLate }: Step): boolean => state === 'pending' && !isLate;
export const wasCalled = ({ attempts }: Step): boolean => attempts.length > 0;

/** The step whose call is under way, or is next. */
export function nextCall(item: Item): Step | undefined {
  const step = item.find((each) => isOpen(each) || each.state === 'applying');
  return step && (step.state === 'applying' || isRunnable(step)) ? step : undefined;
}

/** The step whose undo is under way, or is next. An undo that has failed holds up those of the steps before it. */
export function nextUndo(item: Item): Step | undefined {
  const step = item.findLast((each) => each.state === 'undo_due' || each.state === 'undoing' || isStuck(each));
  return step?.state === 'undo_failed' ? undefined : step;
}

/** What a rollback takes back: what stands and has an undo, unless an irreversible step of the item rests on it. */
export function revocableIn(item: Item): Step[] {
  const pinned = new Set<string>();
  for (const step of item.toReversed()) {
    if (pinned.has(nameOf(step)) || isIrrevocable(step))
      for (const name of [...step.needs, ...step.refers]) pinned.add(name);
  }
  return item.filter((step) => step.state === 'done' && isUndoable(step) && !step.keep && !pinned.has(nameOf(step)));
}

export function stands({ state, traits }: Step): boolean {
  return ['done', 'undo_due', 'undoing', 'undo_failed'].includes(state) && traits.effect !== 'read';
}

export const cameToNothing = ({ state }: Step): boolean => state === 'failed' || state === 'denied';

export function statusOfItem(item: Item): ItemStatus {
  if (item.some((step) => isUnsure(step) || step.disputed)) return 'unknown';
  if (item.some(isBusy)) return 'running';
  if (isLeftOut(item)) return 'left_out';
  if (hasFailed(item)) return 'failed';
  if (item.some(isOpen)) return nextCall(item) && item.some(wasCalled) ? 'running' : 'pending';
  // Whoever submits the undone items again must not repeat an effect that stands.
  if (item.some(({ state }) => state === 'undone')) return item.some(stands) ? 'stopped' : 'undone';
  if (item.some(({ wasStopped }) => wasStopped)) return 'stopped';
  // An optional step may fail, but an item in which nothing at all was done is not done.
  return item.some(cameToNothing) && !item.some(({ state }) => state === 'done') ? 'failed' : 'done';
}

const having =
  (test: (step: Step) => unknown) =>
  (item: Item): boolean =>
    item.some(test);

const TAGS = {
  busy: having(isBusy),
  unsure: having(isUnsure),
  disputed: having(({ disputed }) => disputed),
  stuck: having(isStuck),
  open: having(isOpen),
  unreviewed: having(awaitsReview),
  asked: having(({ state }) => state === 'awaiting_confirmation'),
  calling: (item: Item) => nextCall(item) !== undefined,
  undoing: (item: Item) => nextUndo(item) !== undefined,
  queued: having(({ state }) => state === 'undo_due'),
  called: having(wasCalled),
  /** An effect has been claimed. */
  claimed: having((step) => wasCalled(step) && step.traits.effect !== 'read'),
  /** It has got as far as it can for now, with no failure. */
  passed: (item: Item) => item.some(({ state }) => state === 'done') && !nextCall(item) && !hasFailed(item),
  failing: (item: Item) => hasFailed(item) && !isLeftOut(item),
  /** Something of it went wrong, if only an optional step. Or it was left out when a part of it had been done. */
  flawed: (item: Item) =>
    isLeftOut(item) ? item.some(stands) : item.some((step) => cameToNothing(step) || step.endedItem),
  stopped: (item: Item) => !isLeftOut(item) && !hasFailed(item) && item.some(({ wasStopped }) => wasStopped),
  stands: having(stands),
  irrevocable: having(isIrrevocable),
  undoable: having(isUndoable),
  revocable: (item: Item) => item.some(isUndoable) && revocableIn(item).length > 0,
  /** An undo was claimed, other than for the item's own failure. */
  rolledBack: (item: Item) =>
    !hasFailed(item) && item.some(({ attempts }) => attempts.some(({ phase }) => phase === 'undo')),
  takenBack: having(({ state }) => state === 'undone'),
};

export type Tag = keyof typeof TAGS | `is_${ItemStatus}`;

const TESTS = Object.entries(TAGS) as [Tag, (item: Item) => boolean][];
const tagsOf = remembered((item: Item): Tag[] => [
  `is_${statusOfItem(item)}`,
  ...TESTS.filter(([, test]) => test(item)).map(([tag]) => tag),
]);

const byTag = remembered((page: Page) => {
  const tagged = new Map<Tag, Item[]>();
  for (const item of page)
    for (const tag of tagsOf(item)) (tagged.get(tag) ?? tagged.set(tag, []).get(tag))?.push(item);
  return tagged;
});

const totals = remembered((pages: readonly Page[]) => {
  const counts = new Map<Tag, number>();
  for (const page of pages) byTag(page).forEach(({ length }, tag) => counts.set(tag, (counts.get(tag) ?? 0) + length));
  return counts;
});

/** 0 for a step that is no set. */
export function countTagged(task: HasSteps, set: Step, tag: Tag): number {
  const pages = pagesOf(task, set);
  return (pages && totals(pages).get(tag)) ?? 0;
}

export function hasTagged(task: HasSteps, set: Step, tag: Tag): boolean {
  return countTagged(task, set, tag) > 0;
}

/** The first `most` items with the tag or, with `from` at the end, the last, latest first. */
export function tagged(
  task: HasSteps,
  set: Step,
  tag: Tag,
  most: number = Infinity,
  from: 'start' | 'end' = 'start',
): Item[] {
  const pages = pagesOf(task, set) ?? [];
  const wanted = Math.min(most, countTagged(task, set, tag));
  const found: Item[] = [];
  for (const page of from === 'start' ? pages : pages.toReversed()) {
    if (found.length >= wanted) break;
    const items = byTag(page).get(tag) ?? [];
    found.push(...(from === 'start' ? items : items.toReversed()));
  }
  return found.slice(0, wanted);
}

const STEP_TESTS = {
  busy: isBusy,
  unsure: isUnsure,
  disputed: ({ disputed }: Step) => disputed !== null,
  stuck: isStuck,
  open: isOpen,
  unreviewed: awaitsReview,
  asked: ({ state }: Step) => state === 'awaiting_confirmation',
  queued: ({ state }: Step) => state === 'undo_due',
  undoable: isUndoable,
};
type StepTag = keyof typeof STEP_TESTS;

/** The calls of a plan's step that are so: the step itself or, for a set, those of its items. */
export function callsOf(task: HasSteps, step: Step, tag: StepTag): Step[] {
  if (!pagesOf(task, step)) return STEP_TESTS[tag](step) ? [step] : [];
  return tagged(task, step, tag).flatMap((item) => item.filter(STEP_TESTS[tag]));
}

/** The same over the whole plan. */
export function allCalls(task: HasSteps, tag: StepTag): Step[] {
  return task.items ? task.steps.flatMap((step) => callsOf(task, step, tag)) : task.steps.filter(STEP_TESTS[tag]);
}

/** Whether `callsOf` would give any. */
export function hasCall(task: HasSteps, step: Step, tag: StepTag): boolean {
  return step.set && pagesOf(task, step) ? hasTagged(task, step, tag) : STEP_TESTS[tag](step);
}

export function countsOf(task: HasSteps, set: Step): Counts {
  const counts = ITEM_STATUSES.map((status) => [status, countTagged(task, set, `is_${status}`)] as const);
  return { total: counts.reduce((sum, [, each]) => sum + each, 0), ...Object.fromEntries(counts) } as Counts;
}

/** A share is of the items that were not left out, and less those that are `leaving`. */
export function failuresAllowed(task: HasSteps, set: Step, leaving: number = 0): number {
  const most = set.set?.maxFailures ?? 0;
  if (typeof most === 'number') return most;
  const { total, left_out } = countsOf(task, set);
  return Math.floor((Number.parseFloat(most) * (total - left_out - leaving)) / 100);
}

export function hasTooManyFailures(task: HasSteps, set: Step): boolean {
  return hasTagged(task, set, 'failing') && countTagged(task, set, 'failing') > failuresAllowed(task, set);
}
