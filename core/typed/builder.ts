// What the function that is given to `definePlan` can write. Options have the names that they have in a plan.
import type { Plan } from '../plan/schema.ts';
import type { Flag, Tier } from '../tool/types.ts';
import type { Json } from '../values/json.ts';
import type { AnyConfig, ToolName, ToolParameters, ToolResult } from './config.ts';
import type { AnswerTo, Form } from './form.ts';
import type { IsOpaque } from './json.ts';
import type { EntryOf, Named, OrRef, Ref, RefTo, ResultsById, Step, WithRefs } from './ref.ts';

// It exists for the compiler alone.
declare const RESULTS: unique symbol;

/** A plain plan, whose type also says what its steps give. */
export interface TypedPlan<Results = Record<string, Json>> extends Plan {
  readonly [RESULTS]?: Results;
}

/** By step id. A step that was not done has no entry. */
export type PlanResults<P> = P extends { readonly [RESULTS]?: infer Results }
  ? unknown extends Results
    ? Record<string, Json>
    : Results
  : Record<string, Json>;

export type PlanOptions = Omit<Plan, 'steps' | '$schema'>;

type OneOf<Fields> = {
  [Name in keyof Fields]: Pick<Fields, Name> & { [Other in Exclude<keyof Fields, Name>]?: never };
}[keyof Fields];

/** A value that is missing counts as null. */
type Comparable<T> = [T] extends [never] ? Json : T | null;

type Condition<T> = { ref: RefTo<T> } & OneOf<{
  equals: NoInfer<Comparable<T>>;
  not_equals: NoInfer<Comparable<T>>;
  over: number;
  under: number;
}>;

interface Repeats {
  /** The read is repeated until it passes, for this long at most. */
  within?: string;
  /** Default `10s`. */
  every?: string;
}

interface StepOptions<Id, Tested> {
  /** Default: the tool's name or the kind of step, as in `orders_refund`, and then `orders_refund_2`. */
  id?: Id;
  /** Shown to the approver, marked as unverified. */
  reason?: string;
  /** Earlier steps that must be done. Those that it refers to count as well. */
  needs?: readonly Named<string, unknown>[];
  /** The plan goes on if this step is not done. */
  optional?: boolean;
  /** The step is skipped unless this holds. */
  when?: Condition<Tested>;
  flags?: readonly (Flag | string)[];
}

interface EffectOptions<Id, Tested> extends StepOptions<Id, Tested> {
  min_tier?: Tier;
  /** A rollback leaves it standing. */
  keep?: boolean;
}

interface CallOptions<Id, Tested, Result, Checked> extends EffectOptions<Id, Tested> {
  /** Consecutive tier-3 steps of one group are confirmed together. */
  group?: string;
  /** On a read: the step fails unless this holds of its result. */
  expect?: (result: Ref<Result>) => Condition<Checked> & Repeats;
}

interface SetOptions<Id, Tested> extends EffectOptions<Id, Tested> {
  /** How many items may fail before the set does. Default 0. */
  max_failures?: number | `${number}%`;
}

interface ForEachOptions<Id, Tested, Item> extends SetOptions<Id, Tested> {
  /** The field that names an item. Default: its position, from 1. */
  key?: PathIn<Item>;
  /** How many items are under way at once. Default 1. */
  concurrency?: number;
}

/** Such as `id` or `order.id`. Past three levels it is any text, since a type may contain itself. */
type PathIn<T, Above extends unknown[] = []> =
  IsOpaque<T> extends true
    ? string
    : T extends object
      ? Above['length'] extends 3
        ? string
        : T extends readonly unknown[]
          ? `${number}${string}`
          : { [Key in keyof T & string]: Key | `${Key}.${PathIn<T[Key], [...Above, Key]>}` }[keyof T & string]
      : never;

export interface SetResult<Item, Results> {
  done: { key: string; item: Item; results: Results }[];
  failed: { key: string; item: Item; message: string }[];
  left_out: { key: string; item: Item; results?: Partial<Results> }[];
}

type List = RefTo<readonly unknown[]> | readonly unknown[];

type Wait =
  | { for: OrRef<string>; until?: never; event?: never; timeout?: never }
  | { until: OrRef<string>; for?: never; event?: never; timeout?: never }
  | { event: string; timeout?: OrRef<string>; for?: never; until?: never };

interface Question {
  question: OrRef<string>;
  /** Who answers. Default: the task's user or an approver. */
  to?: { role: string };
}

interface Choice<Options> extends Question {
  options: Options;
  /** The field of an option to show. */
  label?: NoInfer<PathIn<EntryOf<Options>>>;
  /** How many options to show. */
  limit?: OrRef<number>;
  /** The option, or its label, to preselect. */
  default?: NoInfer<OrRef<EntryOf<Options> | string>>;
}

/** Each method that gives a `Step` adds it to the plan, or to the set whose function is running. */
export interface PlanBuilder<C extends AnyConfig = AnyConfig> {
  /** A call of a tool. */
  step<Name extends ToolName<C>, Id extends string = string, Tested = never, Checked = never>(
    tool: Name,
    parameters: NoInfer<WithRefs<ToolParameters<C, Name>>>,
    options?: CallOptions<Id, Tested, NoInfer<ToolResult<C, Name>>, Checked>,
  ): Step<ToolResult<C, Name>, Id>;

  /** A set. `steps` runs once, to write what is done for each item. Those that it returns type the set's `results`. */
  forEach<Items extends List, Returned, Id extends string = string, Tested = never>(
    list: Items,
    options: ForEachOptions<Id, Tested, NoInfer<EntryOf<Items>>>,
    steps: (item: Ref<EntryOf<Items>>) => Returned,
  ): Step<SetResult<EntryOf<Items>, ResultsById<Returned>>, Id>;

  /** A set of unrelated calls, which are reviewed together and begun at once. */
  parallel<Returned, Id extends string = string, Tested = never>(
    options: SetOptions<Id, Tested>,
    steps: () => Returned,
  ): Step<SetResult<null, Partial<ResultsById<Returned>>>, Id>;

  /** Waits for a duration, until a time, or for an event, whose `data` is then in the result. */
  wait<Id extends string = string, Tested = never>(
    wait: Wait,
    options?: StepOptions<Id, Tested>,
  ): Step<{ data: Json }, Id>;

  /** Has a person choose one of the options. */
  ask<const Options extends List, Id extends string = string, Tested = never>(
    question: Choice<Options>,
    options?: StepOptions<Id, Tested>,
  ): Step<{ choice: EntryOf<Options> }, Id>;

  /** Has a person fill in a form. */
  form<const Schema extends Form, Id extends string = string, Tested = never>(
    question: Question & { schema: Schema },
    options?: StepOptions<Id, Tested>,
  ): Step<{ answer: AnswerTo<Schema> }, Id>;

  /** Text with references in it: p.text`We refunded ${order.id}.` */
  text(strings: TemplateStringsArray, ...values: (RefTo<unknown> | string | number | boolean)[]): RefTo<string>;

  /** The same reference, with the type that you know it to have. The tool's schema still checks the real value. */
  assume<T>(reference: RefTo<unknown>): Ref<T>;
}
