// From what a caller sent to a new task, or to every problem with it.
import type { Actor } from '../actor.ts';
import { toolOf, traitsOf, type Catalogue } from '../catalogue.ts';
import type { Keyed } from '../hash.ts';
import { isJsonObject } from '../json.ts';
import { bounded } from '../plan/bounds.ts';
import { checkPlan } from '../plan/check.ts';
import { checkParameters } from '../plan/parameters.ts';
import { callSchema, submissionSchema } from '../plan/schema.ts';
import { sessionOf, type Powers } from '../policy/agents.ts';
import { check, problem, quote, strictObject, suggest } from '../problem.ts';
import { BelayerError, invalid, orRefuse, refuse } from '../refusal.ts';
import { loneStep, type NewTask } from './create.ts';
import { z } from 'zod';

type Claims = Record<'id' | 'user' | 'session' | 'agent', string | undefined>;

/** A checked submission, before it is known whose it is. */
export interface Submitted {
  claims: Partial<Claims>;
  content: Pick<NewTask, 'level' | 'apply' | 'description' | 'onFailure' | 'onStop' | 'startAt' | 'steps'>;
}

const envelopeSchema = strictObject({ ...submissionSchema.shape, plan: z.unknown().optional() });

export async function checkSubmission(input: unknown, catalogue: Catalogue): Promise<Submitted> {
  const body = bounded(input);
  const envelope = check(envelopeSchema, body);
  const plan = await checkPlan(isJsonObject(body) ? body.plan : undefined, catalogue);
  if (!envelope.ok || !plan.ok) {
    const problems = [envelope, plan].flatMap((checked) => (checked.ok ? [] : checked.problems));
    throw new BelayerError(invalid('invalid_plan', 'The plan', problems));
  }
  const { id, user, session, agent, apply, start_at, confirmation_level } = envelope.value;
  const steps = plan.value.steps.flatMap((step) => {
    const tool = toolOf(catalogue, step.tool);
    return tool ? [{ ...step, traits: traitsOf(tool), literal: null }] : [];
  });
  return {
    claims: { id, user, session, agent },
    content: {
      level: confirmation_level ?? null,
      apply,
      description: plan.value.task_description,
      onFailure: plan.value.on_failure,
      onStop: plan.value.on_stop,
      startAt: start_at === undefined ? null : Date.parse(start_at),
      steps,
    },
  };
}

export async function checkCall(input: unknown, catalogue: Catalogue): Promise<Submitted & { waitMs: number }> {
  const {
    tool: name,
    parameters,
    reason,
    wait,
    ...claims
  } = orRefuse(check(callSchema, bounded(input)), 'invalid_plan', 'The call');
  const tool = catalogue.get(name);
  if (!tool) {
    const unknown = problem(['tool'], `Unknown tool ${quote(name)}.`, suggest(name, [...catalogue.keys()], 'tools'));
    throw new BelayerError(invalid('invalid_plan', 'The call', [unknown]));
  }
  orRefuse(await checkParameters(tool, parameters, ['parameters']), 'invalid_plan', 'The call');
  const steps = [loneStep(traitsOf(tool), parameters, reason ?? null)];
  const rest = { level: null, apply: true, onFailure: 'keep', onStop: 'keep', startAt: null } as const;
  return { claims, waitMs: wait, content: { ...rest, description: `Call ${name}`, steps } };
}

/** The agent whose manifest applies. */
export function agentOf(actor: Actor, { agent }: Submitted['claims']): string | null {
  if (actor.kind === 'agent' && agent !== undefined && agent !== actor.id) {
    refuse('forbidden', 'An agent submits only as itself.', 'Leave out `agent`.');
  }
  return actor.kind === 'agent' ? actor.id : (agent ?? null);
}

/** A person submits for themselves, a service for any user, and an agent for its manifest's user. */
export function assign(
  { claims, content }: Submitted,
  actor: Actor,
  given: { id: string; agent: Powers | null; now: number; keyed: Keyed },
): NewTask {
  const { id, agent, now, keyed } = given;
  const own = actor.kind === 'agent' && agent ? agent.user : actor.id;
  const user = claims.user ?? (actor.kind === 'service' && agent && agent.user !== agent.id ? agent.user : own);
  if (actor.kind !== 'service' && user !== own) {
    refuse('forbidden', `${actor.id} submits only for ${own}.`, 'Leave out `user`, or submit as a service.');
  }
  // A service vouches for its agent's session. An agent itself could choose a new one to step around a limit.
  const chosen = actor.kind === 'agent' ? undefined : claims.session;
  const session = chosen ?? (agent ? sessionOf(agent.id, user, now) : id);
  const steps = content.steps.map(({ traits: _traits, ...step }) => step);
  const fingerprint = keyed([actor.id, user, chosen, agent?.id, { ...content, steps }]);
  return { ...content, id, fingerprint, user, session, requestedBy: actor.id, agent: agent?.id ?? null, follows: null };
}
