// Whose task a checked submission becomes.
import { LOCAL, type Actor } from '../../actor.ts';
import { refuse } from '../../errors/refusal.ts';
import { sessionOf, type Powers } from '../../policy/agents.ts';
import type { Keyed } from '../../values/hash.ts';
import type { NewTask } from './create.ts';
import { fingerprintsOf, type Fingerprints } from './fingerprint.ts';
import type { Submitted } from './submission.ts';

/** The agent whose manifest applies. */
export function agentOf(actor: Actor, { agent }: Submitted['claims']): string | null {
  if (actor.kind === 'agent' && agent !== undefined && agent !== actor.id) {
    refuse('forbidden', 'An agent submits only as itself.', 'Leave out `agent`.');
  }
  return actor.kind === 'agent' ? actor.id : (agent ?? null);
}

/**
 * The user's own words. An agent or an MCP client could be repeating planted text, so neither may give any. A service's goal
 * could be a ticket that it forwards, and so could that of a program that acts as `local`, so only a person's goal counts.
 */
function instructionOf({ instruction, content }: Submitted, actor: Actor, trustsTemporal: boolean): string | undefined {
  const isModel = actor.kind === 'agent' || actor.via === 'mcp';
  if (instruction === undefined) {
    const source = content.authoring?.source;
    const isPerson = actor.kind === 'person' && !isModel && !(actor.id === LOCAL && actor.via === 'direct');
    return isPerson && source && 'goal' in source ? source.goal : undefined;
  }
  if (isModel) {
    const remedy = 'Leave out `instruction`, or have the service that runs the agent submit for it, with `agent`.';
    refuse('forbidden', 'An agent cannot say what its user asked for.', remedy);
  }
  if (!actor.verified && !trustsTemporal) {
    const remedy =
      'Leave out `instruction`, or submit over HTTP. If only your own services can reach Temporal, set direct_signals: true in the policy.';
    refuse('forbidden', 'Temporal is not trusted here, so it cannot say what a user asked for.', remedy);
  }
  return instruction.trim() || undefined;
}

/** A person submits for themselves, a service for any user, and an agent for its manifest's user. */
export function assign(
  submitted: Submitted,
  actor: Actor,
  given: { id: string; agent: Powers | null; now: number; keyed: Keyed; trustsTemporal?: boolean | undefined },
): { task: NewTask; fingerprints: Fingerprints } {
  const { claims, content, parent } = submitted;
  const { id, agent, now, keyed, trustsTemporal = false } = given;
  const own = actor.kind === 'agent' && agent ? agent.user : actor.id;
  const user = claims.user ?? (actor.kind === 'service' && agent && agent.user !== agent.id ? agent.user : own);
  if (actor.kind !== 'service' && user !== own) {
    refuse('forbidden', `${actor.id} submits only for ${own}.`, 'Leave out `user`, or submit as a service.');
  }
  // A service vouches for its agent's session. An agent itself could choose a new one to step around a limit.
  const chosen = actor.kind === 'agent' ? undefined : claims.session;
  const overMcp = actor.via === 'mcp';
  const session = chosen ?? (agent || overMcp ? sessionOf(agent?.id ?? 'mcp', user, now) : id);
  const source = content.authoring?.source;
  const byModel = overMcp || (source !== undefined && 'goal' in source);
  const instruction = instructionOf(submitted, actor, trustsTemporal);
  const added = [parent?.workflow, submitted.instruction && { instruction }].filter(Boolean);
  const whose = [actor.id, user, chosen, agent?.id, ...added];
  const fingerprints = fingerprintsOf(submitted, whose, keyed);
  const task = {
    ...content,
    id,
    fingerprint: fingerprints.current,
    byModel,
    user,
    session,
    requestedBy: actor.id,
    agent: agent?.id ?? null,
    follows: null,
    ...(parent && { parent }),
    ...(instruction !== undefined && { instruction }),
  };
  return { task, fingerprints };
}
