// Whose task a checked submission becomes.
import type { Actor } from '../../actor.ts';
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

/** A person submits for themselves, a service for any user, and an agent for its manifest's user. */
export function assign(
  submitted: Submitted,
  actor: Actor,
  given: { id: string; agent: Powers | null; now: number; keyed: Keyed },
): { task: NewTask; fingerprints: Fingerprints } {
  const { claims, content, parent } = submitted;
  const { id, agent, now, keyed } = given;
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
  const whose = [actor.id, user, chosen, agent?.id, ...(parent ? [parent.workflow] : [])];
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
  };
  return { task, fingerprints };
}
