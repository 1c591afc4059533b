// A submission that names a recipe or a goal in place of a plan.
import type { Settings } from '../../config/settings.ts';
import { problem, quote, suggest, type Checked, type Problem } from '../../errors/problem.ts';
import { boundsOf } from '../../planner/define.ts';
import { checkParameters } from '../../tool/parameters.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Authoring } from '../types.ts';

const RECIPE_MS = 30_000;

export interface Sources {
  plan?: unknown;
  recipe?: string | undefined;
  input?: JsonObject | undefined;
  goal?: string | undefined;
}

/** Null if the plan is given. */
export async function checkSource(
  given: Sources,
  { recipes, planner }: Pick<Settings, 'recipes' | 'planner'>,
): Promise<Checked<Authoring | null>> {
  const { recipe: name, input = {}, goal } = given;
  const wrong = (...problems: Problem[]): Checked<never> => ({ ok: false, problems });
  const owed = { isOwed: true, first: 0, rejected: [], setback: null };
  const [one, another] = (['plan', 'recipe', 'goal'] as const).filter((key) => given[key] !== undefined);
  if (another) return wrong(problem([another], `There is a ${one} already.`, 'Give one of plan, recipe and goal.'));
  if (given.input !== undefined && name === undefined) {
    return wrong(problem(['input'], 'Only a recipe takes input.', 'Name the recipe, or remove this.'));
  }
  if (goal !== undefined) {
    if (!planner) {
      return wrong(problem(['goal'], 'The config has no planner.', 'Set `planner` in it, or submit a plan.'));
    }
    const { replans, timeoutMs } = boundsOf(planner);
    return { ok: true, value: { ...owed, source: { goal }, timeoutMs, replansLeft: replans } };
  }
  if (name === undefined) return { ok: true, value: null };
  const recipe = recipes.get(name);
  if (!recipe) {
    return wrong(problem(['recipe'], `Unknown recipe ${quote(name)}.`, suggest(name, [...recipes.keys()], 'recipes')));
  }
  const checked = await checkParameters(recipe, input, ['input']);
  if (!checked.ok) return checked;
  return { ok: true, value: { ...owed, source: { recipe: name, input }, timeoutMs: RECIPE_MS, replansLeft: 0 } };
}
