// Asks a planner or a recipe for a plan, and believes nothing that it says.
import { parseDocument } from '../document/parse.ts';
import { problem, type Checked, type Problem } from '../errors/problem.ts';
import { BelayerError, formatProblem } from '../errors/refusal.ts';
import { bounded } from '../plan/bounds.ts';
import type { CheckedPlan } from '../plan/check.ts';
import { messageOf } from '../tool/describe.ts';
import { isObject, type Json } from '../values/json.ts';
import type { Planning } from './types.ts';

export type Written =
  | { outcome: 'planned'; plan: CheckedPlan; repairs: number }
  /** `message` is content. */
  | { outcome: 'cannot' | 'invalid' | 'broken'; message: string; repairs: number };

const PROBLEMS_SHOWN = 20;
const LONGEST_REASON = 2000;

/** `propose` is told of its earlier mistakes, and is asked at most `maxRepairs` more times. */
export async function writePlan(
  propose: (mistakes: Planning['mistakes']) => unknown,
  check: (plan: Json) => Promise<Checked<CheckedPlan>>,
  maxRepairs: number,
): Promise<Written> {
  const mistakes: Planning['mistakes'] = [];
  for (let repairs = 0; ; repairs += 1) {
    let proposal: unknown;
    try {
      proposal = await propose([...mistakes]);
    } catch (error) {
      return { outcome: 'broken', message: messageOf(error), repairs };
    }
    const { plan, cannot } = isObject(proposal) ? proposal : { plan: undefined, cannot: undefined };
    if (typeof cannot === 'string') return { outcome: 'cannot', message: cannot.slice(0, LONGEST_REASON), repairs };
    const { given, checked } = await read(plan, check);
    if (checked.ok) return { outcome: 'planned', plan: checked.value, repairs };
    const problems = checked.problems.slice(0, PROBLEMS_SHOWN);
    if (repairs >= maxRepairs) return { outcome: 'invalid', message: problems.map(formatProblem).join('\n'), repairs };
    mistakes.push({ plan: given, problems });
  }
}

async function read(
  plan: unknown,
  check: (plan: Json) => Promise<Checked<CheckedPlan>>,
): Promise<{ given: Json; checked: Checked<CheckedPlan> }> {
  let given: Json = null;
  const wrong = (problems: Problem[]): { given: Json; checked: Checked<CheckedPlan> } => ({
    given,
    checked: { ok: false, problems },
  });
  try {
    given = bounded(plan);
    if (typeof given !== 'string') return { given, checked: await check(given) };
    const parsed = parseDocument(new TextEncoder().encode(given));
    if (parsed.ok) return { given, checked: await check(parsed.document.value) };
    return wrong(parsed.problems.map(({ line, message, remedy }) => problem([`line ${line}`], message, remedy)));
  } catch (error) {
    if (!(error instanceof BelayerError)) throw error;
    const place = error.problems.slice(0, 1).map(({ path }) => path);
    return wrong([problem(['plan', ...place], error.refusal.message, error.remedy)]);
  }
}
