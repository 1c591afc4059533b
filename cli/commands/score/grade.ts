// Puts goals to a planner and compares its plans with what was expected. No tool runs, not even a preview.
import { z } from 'zod';
import { check, problem, quote, strictObject, suggest, type Checked } from '../../../core/errors/problem.ts';
import { checkPlan, type CheckedPlan } from '../../../core/plan/check.ts';
import { boundsOf } from '../../../core/planner/define.ts';
import type { Planner, Setback } from '../../../core/planner/types.ts';
import { writePlan, type Written } from '../../../core/planner/write.ts';
import { ASK } from '../../../core/tool/ask.ts';
import type { Catalogue } from '../../../core/tool/catalogue.ts';
import { jsonObjectSchema } from '../../../core/values/json-schema.ts';
import { asText, isJsonObject, sameJson, valueAt, type Json } from '../../../core/values/json.ts';
import { toolView } from '../../../core/view/tool.ts';

const goalSchema = strictObject({
  goal: z.string().min(1),
  calls: z.array(strictObject({ tool: z.string(), parameters: jsonObjectSchema.default({}) })).default([]),
});
export type Goal = z.output<typeof goalSchema> & { setback?: Setback };

const fileSchema = strictObject({
  goals: z.array(goalSchema).min(1, 'There are no goals.\nAdd one, with the calls that it should lead to.'),
});

export interface Score {
  goal: string;
  passed: boolean;
  /** What was wrong. */
  fault: string | null;
  outcome: Written['outcome'];
  repairs: number;
  ms: number;
  plan: CheckedPlan | null;
}

export function checkGoals(data: unknown, catalogue: Catalogue): Checked<Goal[]> {
  const file = check(fileSchema, data);
  if (!file.ok) return file;
  const names = [...catalogue.keys(), ASK];
  const problems = file.value.goals.flatMap(({ calls }, i) =>
    calls.flatMap(({ tool }, j) =>
      names.includes(tool)
        ? []
        : problem(['goals', i, 'calls', j, 'tool'], `Unknown tool ${quote(tool)}.`, suggest(tool, names, 'tools')),
    ),
  );
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value: file.value.goals };
}

/** An object needs only the expected fields. `{ $ref: "*" }` stands for any reference. */
function fits(expected: Json, actual: Json | undefined): boolean {
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && actual.length === expected.length && expected.every((e, i) => fits(e, actual[i]));
  }
  if (!isJsonObject(expected)) return sameJson(expected, actual);
  if (expected.$ref === '*') return (valueAt(actual, ['$ref']) ?? valueAt(actual, ['$text'])) !== undefined;
  return Object.entries(expected).every(([key, inner]) => fits(inner, valueAt(actual, [key])));
}

/** The expected calls must come in order. Further reads and questions are free; a further effect is not. */
function faultOf({ calls }: Goal, written: Written, catalogue: Catalogue): string | null {
  if (written.outcome === 'cannot') return calls.length === 0 ? null : `It gave up: ${written.message}`;
  if (written.outcome !== 'planned') return `It gave no valid plan: ${written.message}`;
  if (calls.length === 0) return 'It made a plan for a goal that the tools cannot serve.';
  const missing = [...calls];
  for (const { tool, parameters } of written.plan.steps) {
    const [next] = missing;
    if (next?.tool === tool && fits(next.parameters, parameters)) missing.shift();
    else if ((catalogue.get(tool)?.effect ?? 'read') !== 'read') {
      const wanted = next ? `${next.tool} ${asText(next.parameters)}` : 'nothing more';
      return `Expected ${wanted}, but it calls ${tool} ${asText(parameters)}.`;
    }
  }
  return missing[0] ? `It never calls ${missing[0].tool} ${asText(missing[0].parameters)}.` : null;
}

export async function scoreGoal(planner: Planner, catalogue: Catalogue, goal: Goal): Promise<Score> {
  const { repairs, timeoutMs } = boundsOf(planner);
  const planning = {
    task: 'score',
    user: 'ann',
    session: 'score',
    goal: goal.goal,
    now: new Date().toISOString(),
    tools: [...catalogue.values()].map(toolView),
    setback: goal.setback ?? null,
    signal: AbortSignal.timeout(timeoutMs),
  };
  const done = (goal.setback?.steps ?? []).filter(({ status }) => status === 'done');
  const began = performance.now();
  const written = await writePlan(
    (mistakes) => planner.plan({ ...planning, mistakes }),
    (plan) => checkPlan(plan, catalogue, done),
    repairs,
  );
  const fault = faultOf(goal, written, catalogue);
  return {
    goal: goal.goal,
    passed: fault === null,
    fault,
    outcome: written.outcome,
    repairs: written.repairs,
    ms: Math.round(performance.now() - began),
    plan: written.outcome === 'planned' ? written.plan : null,
  };
}
