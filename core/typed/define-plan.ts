// Workflow code calls this too, so it and its imports are deterministic, and load neither zod nor any of Node.
import type { JsonObject } from '../values/json.ts';
import type { PlanBuilder, PlanOptions, TypedPlan } from './builder.ts';
import type { AnyConfig } from './config.ts';
import type { ResultsById } from './ref.ts';
import { misuse, standIn, type Scope } from './stand-in.ts';
import { Text, writeFields, writeReference, writeValue } from './write.ts';

/** A list of steps that is being written. */
interface Block extends Scope {
  steps: JsonObject[];
  ids: Set<string>;
}

interface Condition {
  ref?: unknown;
}

/** The options of any kind of step. */
interface Options {
  id?: string;
  needs?: readonly unknown[];
  when?: Condition;
  expect?: (result: object) => Condition;
}

const ITEM = 'item';
/** Leaves room for a number within an id's 128 characters. */
const LONGEST_STEM = 120;

/**
 * Runs `build` once, and gives the plan that it wrote, as plain JSON. With `typeof config`, tools, parameters and
 * references are checked as it compiles. The same code gives the same plan, with the same ids.
 *
 * To have the plan's type carry results, write `definePlan((p: PlanBuilder<typeof config>) => …)` and return the steps.
 */
export function definePlan<C extends AnyConfig = AnyConfig, Returned = unknown>(
  build: (p: PlanBuilder<C>) => Returned,
  options: PlanOptions = {},
): TypedPlan<ResultsById<Returned>> {
  const reach: Block[] = [];
  const unused: Scope['unused'] = new Set();

  function current(): Block {
    return reach.at(-1) ?? misuse('This plan is already written.', "Add every step within definePlan's function.");
  }

  function stepsOf(write: (block: Block) => unknown): JsonObject[] {
    const block: Block = { steps: [], ids: new Set(), unused };
    reach.push(block);
    try {
      const returned = write(block);
      if (Object.prototype.toString.call(returned) !== '[object Promise]') return block.steps;
      // It goes on after this has thrown, and its own failure would hide the cause.
      (returned as Promise<unknown>).catch(() => {});
      return misuse('The function that writes steps is async.', 'Await what it needs before definePlan.');
    } finally {
      reach.pop();
    }
  }

  /** An id within a set would hide the same id outside it, so none may be one that is in reach. */
  function idFor(name: string, written: string | undefined): string {
    const isTaken = (id: string): boolean => id === ITEM || reach.some(({ ids }) => ids.has(id));
    if (written === undefined) {
      const stem = name.replaceAll(/[^\w-]/g, '_').slice(0, LONGEST_STEM);
      let id = stem;
      for (let count = 2; isTaken(id); count += 1) id = `${stem}_${count}`;
      return id;
    }
    if (!/^[\w-]{1,128}$/.test(written)) {
      misuse(`${JSON.stringify(written)} is not a valid step id.`, 'Use 1 to 128 letters, digits, _ and -');
    }
    return isTaken(written) ? misuse(`The step id ${written} is taken.`, 'Give each step an id of its own.') : written;
  }

  function condition({ ref, ...comparison }: Condition, place: string): JsonObject {
    return { ref: writeReference(ref, reach, `${place}.ref`), ...writeFields(comparison, reach, place) };
  }

  function add(name: string, given: Options, fieldsOf: (id: string) => JsonObject): object {
    const block = current();
    const { id: written, needs, when, expect, ...others } = given;
    const id = idFor(name, written);
    const result = standIn({ path: [id], scope: block });
    const step = {
      id,
      ...fieldsOf(id),
      ...writeFields(others, reach, id),
      ...(needs && { needs: needs.map((need) => writeReference(need, reach, `${id}.needs`)) }),
      ...(when && { when: condition(when, `${id}.when`) }),
      ...(expect && { expect: condition(expect(result), `${id}.expect`) }),
    };
    block.steps.push(step);
    block.ids.add(id);
    return result;
  }

  function addOutsideSets(name: string, given: Options, fieldsOf: (id: string) => JsonObject): object {
    if (reach.length > 1) misuse(`A set holds only calls of tools, and no ${name}.`, 'Put it before or after the set.');
    return add(name, given, fieldsOf);
  }

  const call = (tool: string, parameters: unknown, id: string): JsonObject => ({
    tool,
    parameters: writeValue(parameters, reach, `${id}.parameters`),
  });
  const ask = (question: object, given: Options = {}): object =>
    addOutsideSets('ask', given, (id) => call('ask', question, id));

  const builder = {
    step: (tool: string, parameters: object = {}, given: Options = {}) =>
      add(tool, given, (id) => call(tool, parameters, id)),
    forEach: (list: unknown, given: Options, steps: (item: object) => unknown) =>
      addOutsideSets('for_each', given, (id) => ({
        for_each: writeValue(list, reach, `${id}.for_each`),
        steps: stepsOf((scope) => steps(standIn({ path: [ITEM], scope }))),
      })),
    parallel: (given: Options, steps: () => unknown) =>
      addOutsideSets('parallel', given, () => ({ parallel: stepsOf(() => steps()) })),
    wait: (wait: object, given: Options = {}) =>
      addOutsideSets('wait', given, (id) => ({ wait: writeFields(wait, reach, `${id}.wait`) })),
    ask,
    form: ask,
    text: (strings: readonly string[], ...values: unknown[]) => new Text(strings, values),
    assume: (reference: unknown) => reference,
  } satisfies Record<keyof PlanBuilder, unknown>;

  const steps = stepsOf(() => build(builder as unknown as PlanBuilder<C>));
  // `if (check.passed)` is always true, and nothing can intercept it. All that it leaves is a field read for nothing.
  for (const { path } of unused) {
    misuse(
      `${path.join('.')} was read, but no step uses it. It has no value until the plan runs, so an if cannot test it.`,
      'For a condition, use the option `when`. Otherwise read the field only where a step takes it.',
    );
  }
  return { ...writeFields(options, [], 'plan'), steps } as TypedPlan<ResultsById<Returned>>;
}
