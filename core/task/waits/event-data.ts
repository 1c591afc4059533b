// What the plan needs of an event's data. An event comes only once, so one that would make a step fail is refused while
// its sender can still mend it.
import { problem, type Problem } from '../../errors/problem.ts';
import { findExpressions, formatReference, parseReference, type Reference } from '../../plan/references.ts';
import { distinct, valueAt, type Json } from '../../values/json.ts';
import { conditionOf } from '../content/references.ts';
import { dependenciesOf } from '../focus.ts';
import { isOpen } from '../moves.ts';
import type { Step, Task } from '../types.ts';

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
    const tested = step.when && parseReference(step.when.ref)?.step;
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

function lackingIn(task: Task, wait: Step, data: Json): { missing: Reference[]; numbers: Reference[] } {
  const { running, undecided } = readersOf(task, wait, data);
  return {
    missing: running
      .flatMap(({ parameters, literal }) => (literal ? [] : findExpressions(parameters).expressions))
      .flatMap(({ references }) => references)
      .filter(({ step, path }) => step === wait.id && valueAt({ data }, path) === undefined),
    numbers: undecided.flatMap(({ when }) => (when && parseReference(when.ref)) ?? []),
  };
}

export function gapsIn(task: Task, wait: Step, data: Json): Problem[] {
  const { missing, numbers } = lackingIn(task, wait, data);
  const named = (references: Reference[]): string[] => distinct(references.map(formatReference));
  return [
    ...named(missing).map((each) => problem(['data'], `The plan reads ${each}.`, 'Add that value.')),
    ...named(numbers).map((each) => problem(['data'], `A condition compares ${each}.`, 'Give a number there.')),
  ];
}

/** The fields that an event must bring, as in `{"tag": …}`. Undefined if it needs none. */
export function outlineOf(task: Task, wait: Step): string | undefined {
  const { missing, numbers } = lackingIn(task, wait, null);
  const fields = distinct([...missing, ...numbers].flatMap(({ path }) => path[1] ?? []));
  return fields.length > 0 ? `{${fields.map((field) => `${JSON.stringify(field)}: …`).join(', ')}}` : undefined;
}
