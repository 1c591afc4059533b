// Submissions and calls that are checked against a config's type.
import type { CallResult } from '../api/views.ts';
import type { Call, Plan, Submission } from '../plan/schema.ts';
import type { AnyConfig, RecipeInput, RecipeName, ToolName, ToolParameters } from './config.ts';

/** A field that may be left out if an empty object would do. */
type Needed<Field extends string, Value> =
  Record<never, never> extends Value ? { [Key in Field]?: Value } : { [Key in Field]: Value };

type SubmissionOptions = Omit<Submission, 'plan' | 'recipe' | 'input' | 'goal'>;

interface PlanSubmission extends SubmissionOptions {
  plan: Plan;
  recipe?: never;
  input?: never;
  goal?: never;
}

interface GoalSubmission extends SubmissionOptions {
  goal: string;
  plan?: never;
  recipe?: never;
  input?: never;
}

interface RecipeSubmission<Name> extends SubmissionOptions {
  recipe: Name;
  plan?: never;
  goal?: never;
}

/** Exactly one of a plan, a goal, and a recipe of this config with its input. */
export type TypedSubmission<C extends AnyConfig, Name extends RecipeName<C> = RecipeName<C>> =
  | (Name extends unknown ? RecipeSubmission<Name> & Needed<'input', RecipeInput<C, Name>> : never)
  | GoalSubmission
  | PlanSubmission;

interface CallOf<Name> extends Omit<Call, 'tool' | 'parameters'> {
  tool: Name;
}

export type TypedCall<C extends AnyConfig, Name extends ToolName<C> = ToolName<C>> = Name extends unknown
  ? CallOf<Name> & Needed<'parameters', ToolParameters<C, Name>>
  : never;

/** There is a result only once the call is `done`. */
export type TypedCallResult<Result> = Omit<CallResult, 'status' | 'result'> &
  ({ status: 'done'; result: Result } | { status: Exclude<CallResult['status'], 'done'>; result: null });
