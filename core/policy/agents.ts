// An agent may do what both its configured manifest and the last accepted one allow.
// So a narrowing takes effect at once, and a widening once an operator accepts it.
import { EFFECTS, type Effect } from '../tool/types.ts';
import { matchesName } from './match.ts';
import { manifestSchema, type Manifest, type Policy } from './schema.ts';

type Autonomy = Manifest['autonomy'];

export interface Powers {
  id: string;
  autonomy: Autonomy;
  /** A tool must match every one of these lists. */
  tools: string[][];
  user: string;
  planReview: Manifest['plan_review'];
  asksAfterUntrusted: boolean;
}

const CAP: Record<NonNullable<Manifest['risk']>, Autonomy> = { low: 'write', medium: 'draft', high: 'read' };
const NO_MANIFEST = manifestSchema.parse({});

export function manifestOf(policy: Policy, agent: string): Manifest {
  return (Object.hasOwn(policy.agents, agent) ? policy.agents[agent] : undefined) ?? NO_MANIFEST;
}

/** What stands in for a manifest that was deleted. The default would not do, since it allows every tool. */
export function withdrawn({ user }: Manifest): Manifest {
  return { ...NO_MANIFEST, tools: [], ...(user !== undefined && { user }) };
}

export function exceeds(effect: Effect, autonomy: Autonomy): boolean {
  return EFFECTS.indexOf(effect) > EFFECTS.indexOf(autonomy);
}

const lower = (a: Autonomy, b: Autonomy): Autonomy => (exceeds(a, b) ? b : a);
const autonomyOf = ({ autonomy, risk }: Manifest): Autonomy => lower(autonomy, CAP[risk ?? 'low']);

export function powersOf(id: string, configured: Manifest, accepted: Manifest = configured): Powers {
  return {
    id,
    autonomy: lower(autonomyOf(configured), autonomyOf(accepted)),
    tools: [configured.tools, accepted.tools],
    user: accepted.user ?? id,
    planReview: configured.plan_review === 'show' ? accepted.plan_review : 'require',
    asksAfterUntrusted: [configured, accepted].some(({ after_untrusted }) => after_untrusted === 'ask'),
  };
}

export function mayCall({ tools }: Powers, tool: string): boolean {
  return tools.every((patterns) => matchesName(patterns, tool));
}

/** Those of `tools` that only the configured manifest allows. */
export function addedTools(configured: Manifest, accepted: Manifest, tools: readonly string[]): string[] {
  return tools.filter((name) => matchesName(configured.tools, name) && !matchesName(accepted.tools, name));
}

/**
 * `tools` are those that exist, and bear only on the words. A new pattern widens a manifest even if it matches none of
 * them, since it would match a tool that is added later.
 */
export function wideningsOf(id: string, configured: Manifest, accepted: Manifest, tools: readonly string[]): string[] {
  const [wanted, has] = [powersOf(id, configured), powersOf(id, accepted)];
  const added = addedTools(configured, accepted, tools);
  const open = configured.tools.filter((pattern) => !matchesName(accepted.tools, pattern) && !added.includes(pattern));
  return [
    exceeds(wanted.autonomy, has.autonomy) && `autonomy from ${has.autonomy} to ${wanted.autonomy}`,
    added.length > 0 && `the ${added.length === 1 ? 'tool' : 'tools'} ${added.join(', ')}`,
    open.length > 0 && `any tool that is added later and matches ${open.join(' or ')}`,
    wanted.user !== has.user && `acting for ${wanted.user} in place of ${has.user}`,
    wanted.planReview === 'show' && has.planReview !== 'show' && 'plans with no review',
    has.asksAfterUntrusted &&
      !wanted.asksAfterUntrusted &&
      'changes with no person after it has read untrusted content',
  ].filter((widening) => widening !== false);
}

/** An agent cannot choose its session, or it could step around every limit that counts by session. */
export function sessionOf(agent: string, user: string, now: number): string {
  return `${agent.slice(0, 58)}:${user.slice(0, 58)}:${new Date(now).toISOString().slice(0, 10)}`;
}

/** A conversation that is under way at midnight has not forgotten what it read before. */
const OVERLAP_MS = 2 * 3_600_000;

interface InSession {
  agent: string | null;
  user: string;
  session: string;
  createdAt: number;
}

/** The sessions whose results a task's author may have read: its own and, early in an assigned one, the day before's. */
export function sessionsOf({ agent, user, session, createdAt }: InSession): string[] {
  const [own, earlier] = [0, OVERLAP_MS].map((ago) => sessionOf(agent ?? 'mcp', user, createdAt - ago));
  return session === own && earlier !== undefined && earlier !== own ? [session, earlier] : [session];
}
