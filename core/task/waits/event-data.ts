// What the plan needs of an event's data. An event comes only once, so one that would make a step fail is refused while
// its sender can still mend it.
import { problem, type Problem } from '../../errors/problem.ts';
import { findExpressions, formatReference, parseReference, type Reference } from '../../plan/references.ts';
import { distinct, valueAt, type Json } from '../../values/json.ts';
import { conditionOf } from '../content/references.ts';
import { dependenciesOf } from '../focus.ts';
import { isOpen } from '../moves.ts';
import type { PlannedStep, Step, Task } from '../types.ts';

/** The step that would take the next event of this name. */
export function takerOf(task: Task, name: string): Step | undefined {
  // Under `on_failure: ask`, a wait that has timed out can be tried again.
  const waits = task.steps.filter(
    (step) => step.wait?.event === name && (isOpen(step) || task.request?.steps.includes(step.index)),
  );
  return waits[(task.received?.events ?? []).filter((event) => event.name === name && !event.isTaken).length];
}

interface Readers {
  /** Their turn is sure to come, and their conditions hold. */
  running: Step[];
  /** Their conditions compare a number, and the data has none there. */
  undecided: Step[];
}

/** The steps that would fail the task on bad data. Those that may be skipped are left out, since they may need none. */
export function readersOf(task: Task, wait: Step, data: Json): Readers {
  const after = { ...task, steps: task.steps.with(wait.index, { ...wait, result: { data } }) };
  const known = new Set(task.steps.filter(({ state }) => state === 'done').map(({ id }) => id));
  const sure = new Set(known);
  const readers: Readers = { running: [], undecided: [] };
  for (const step of task.steps.filter((each) => isOpen(each) || each === wait)) {
    const tested = testedBy(step)[0]?.step;
    const isJudged = dependenciesOf(step).every((id) => sure.has(id)) && (!tested || known.has(tested));
    const obstacle = isJudged ? conditionOf(after, step)?.state : 'skipped';
    // If this wait or an earlier one for the same name is skipped, another step takes the event.
    if (obstacle && step.index <= wait.index && step.wait?.event === wait.wait?.event) break;
    if (step === wait) known.add(step.id);
    else if (step.optional) continue;
    if (obstacle === 'failed' && tested === wait.id) readers.undecided.push(step);
    if (obstacle) continue;
    sure.add(step.id);
    if (step.refers.includes(wait.id)) readers.running.push(step);
  }
  return readers;
}

/** The values that the data lacks, and those that a condition compares and that are no numbers. */
export function gapsIn(task: Task, wait: Step, data: Json): { problems: Problem[]; outline: string | undefined } {
  const { running, undecided } = readersOf(task, wait, data);
  const missing = running
    .flatMap(referencesIn)
    .filter(({ step, path }) => step === wait.id && valueAt({ data }, path) === undefined);
  const numbers = undecided.flatMap(testedBy);
  const named = (references: Reference[]): string[] => distinct(references.map(formatReference));
  const problems = [
    ...named(missing).map((each) => problem(['data'], `The plan reads ${each}.`, 'Add that value.')),
    ...named(numbers).map((each) => problem(['data'], `A condition compares ${each}.`, 'Give a number there.')),
  ];
  return { problems, outline: outlineOf([...missing, ...numbers]) };
}

/** All that the plan may read of the event's data, as in `{"tag": …}`. Undefined if it reads none. */
export function dataReadFrom(task: Task, wait: Step): string | undefined {
  const later = task.steps.filter(isOpen).flatMap((step) => [step, ...(step.set?.steps ?? [])]);
  return outlineOf(
    later.flatMap((step) => [...testedBy(step), ...referencesIn(step)]).filter(({ step }) => step === wait.id),
  );
}

function referencesIn({ parameters, literal }: PlannedStep & Partial<Pick<Step, 'literal'>>): Reference[] {
  return literal ? [] : findExpressions(parameters).expressions.flatMap(({ references }) => references);
}

function testedBy({ when }: PlannedStep): Reference[] {
  const tested = when && parseReference(when.ref);
  return tested ? [tested] : [];
}

function outlineOf(references: readonly Reference[]): string | undefined {
  const outline = (paths: readonly Reference['path'][]): string => {
    const keys = distinct(paths.flatMap((path) => path[0] ?? []));
    if (keys.length === 0) return '…';
    if (keys.every((key) => /^\d+$/.test(key))) return '[…]';
    const under = (key: string): string => outline(paths.flatMap(([first, ...rest]) => (first === key ? [rest] : [])));
    return `{${keys.map((key) => `${JSON.stringify(key)}: ${under(key)}`).join(', ')}}`;
  };
  return references.length > 0 ? outline(references.map(({ path }) => path.slice(1))) : undefined;
}
