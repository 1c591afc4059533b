// From what a caller sent to a new task, or to every problem with it.
import { z } from 'zod';
import type { Settings } from '../../config/settings.ts';
import { check, strictObject } from '../../errors/problem.ts';
import { BelayerError, invalid, orRefuse } from '../../errors/refusal.ts';
import { maskText } from '../../mask/mask.ts';
import { bounded } from '../../plan/bounds.ts';
import type { CheckedPlan, CheckedStep } from '../../plan/check.ts';
import { callSchema, submissionSchema } from '../../plan/schema.ts';
import { toolOf, traitsOf, unknownTool, type Catalogue } from '../../tool/catalogue.ts';
import { checkParameters } from '../../tool/parameters.ts';
import { describeWait, waitTool } from '../../tool/wait.ts';
import { isJsonObject, valueAt, type Json } from '../../values/json.ts';
import { shortened } from '../../values/prose.ts';
import { loneStep, type NewStep, type NewTask } from './create.ts';
import { traitsOfSet } from './set-traits.ts';
import { checkSource, type Sources } from './source.ts';
import { checkTaskPlan } from './task-plan.ts';

type Claims = Record<'id' | 'user' | 'session' | 'agent', string | undefined>;

/** A checked submission, before it is known whose it is. */
export interface Submitted {
  claims: Partial<Claims>;
  content: Pick<
    NewTask,
    'level' | 'apply' | 'description' | 'onFailure' | 'onStop' | 'startAt' | 'steps' | 'authoring' | 'locks'
  >;
  parent?: NewTask['parent'];
  instruction?: string | undefined;
  /** Each step's `min_tier` as it was written, before a built plan's floors raised it. */
  minTiers?: (Json | undefined)[];
}

const envelopeSchema = strictObject({ ...submissionSchema.shape, plan: z.unknown().optional() });

type PlanContent = Pick<NewTask, 'description' | 'onFailure' | 'onStop' | 'steps' | 'locks'>;

function withTraits(steps: readonly CheckedStep[], catalogue: Catalogue): NewStep[] {
  return steps.flatMap(({ set: given, ...step }): NewStep[] => {
    const set = given && { ...given, steps: withTraits(given.steps, catalogue) };
    if (set) return [{ ...step, set, traits: traitsOfSet({ ...step, set }), literal: null }];
    if (step.wait)
      return [
        { ...step, traits: { ...traitsOf(waitTool), description: describeWait(step.parameters) }, literal: null },
      ];
    const tool = toolOf(catalogue, step.tool);
    return tool ? [{ ...step, traits: traitsOf(tool), literal: null }] : [];
  });
}

export function planContentOf(plan: CheckedPlan, catalogue: Catalogue): PlanContent {
  const [steps, names] = [withTraits(plan.steps, catalogue), [...new Set(plan.locks)]];
  return {
    description: plan.task_description,
    onFailure: plan.on_failure,
    onStop: plan.on_stop,
    steps,
    ...(names.length > 0 && { locks: { names, isHeld: false, waitsUntil: null } }),
  };
}

/** What a task holds until its recipe or its planner has written the plan. */
function unwritten({ goal, recipe }: Sources): PlanContent {
  const description = goal === undefined ? `Run ${recipe}` : shortened(maskText(goal.trim()), 300);
  return { description, onFailure: 'rollback', onStop: 'keep', steps: [] };
}

export async function checkSubmission(
  input: unknown,
  settings: Pick<Settings, 'catalogue' | 'recipes' | 'planner' | 'heldRoles'>,
): Promise<Submitted> {
  const body = bounded(input);
  const given = isJsonObject(body) ? body : {};
  const envelope = check(envelopeSchema, body);
  const source = envelope.ok ? await checkSource(envelope.value, settings) : undefined;
  const isWritten = given.goal === undefined && given.recipe === undefined;
  const plan = isWritten ? await checkTaskPlan(given.plan, settings) : undefined;
  if (!envelope.ok || !source?.ok || plan?.ok === false) {
    const problems = [envelope, source, plan].flatMap((checked) => (checked?.ok === false ? checked.problems : []));
    throw new BelayerError(invalid('invalid_plan', isWritten ? 'The plan' : 'The submission', problems));
  }
  const { id, user, session, agent, apply, start_at, confirmation_level, instruction } = envelope.value;
  return {
    claims: { id, user, session, agent },
    instruction,
    content: {
      ...(plan ? planContentOf(plan.value, settings.catalogue) : unwritten(envelope.value)),
      level: confirmation_level ?? null,
      apply,
      startAt: start_at === undefined ? null : Date.parse(start_at),
      authoring: source.value,
    },
    minTiers: plan?.value.steps.map((_, index) => valueAt(given.plan, ['steps', String(index), 'min_tier'])),
  };
}

export async function checkCall(input: unknown, catalogue: Catalogue): Promise<Submitted & { waitMs: number }> {
  const {
    tool: name,
    parameters,
    reason,
    wait,
    instruction,
    ...claims
  } = orRefuse(check(callSchema, bounded(input)), 'invalid_plan', 'The call');
  const tool = catalogue.get(name);
  if (!tool) throw new BelayerError(invalid('invalid_plan', 'The call', [unknownTool(['tool'], name, catalogue)]));
  orRefuse(await checkParameters(tool, parameters, ['parameters']), 'invalid_plan', 'The call');
  const steps = [loneStep(traitsOf(tool), parameters, reason ?? null)];
  const rest = { level: null, apply: true, onFailure: 'keep', onStop: 'keep', startAt: null } as const;
  return { claims, instruction, waitMs: wait, content: { ...rest, description: `Call ${name}`, steps } };
}
