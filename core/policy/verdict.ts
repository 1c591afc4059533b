// The verdict on one call: a pure function of the policy, the call and what was fetched beforehand.
// A denial wins, then the stricter of any two answers.
import { TEMPORAL_ID } from '../actor.ts';
import type { Approvers, Charge, Confirmation, Verdict } from '../stored/verdict.ts';
import { highestTier } from '../tool/catalogue.ts';
import type { Flag, Tier } from '../tool/types.ts';
import { exceeds } from './agents.ts';
import { barsRequester, demandsOfRule, describeApprovers } from './approvers.ts';
import { REFUND_APPROVER } from './defaults.ts';
import { isAboutHost } from './flags.ts';
import { covers, grantKey } from './grants.ts';
import { demandsOf, describeExcess, describeLeft, describeWait, insteadOfExcess, leftOf, measure } from './limits.ts';
import { hasScope, matches, namesHosts } from './match.ts';
import { riskOf, type Denial } from './risk.ts';
import type { Match, Policy, Rule } from './schema.ts';
import type { ProposedCall, PolicyState } from './types.ts';

const CONFIRMATION_OF: Record<Tier, Confirmation> = { 1: 'none', 2: 'soft', 3: 'hard', 4: 'multi_step' };

const UNVOUCHED = 'It was started through Temporal, where anyone could have named its user.';

export const BLANK_STATE: PolicyState = { now: 0, usage: new Map(), held: [], grants: [], flags: [] };

export function judge(policy: Policy, call: ProposedCall, state: PolicyState): Verdict {
  const { findings, denials, rules, reauth, tier: ownTier } = riskOf(policy, call);
  const flags: Flag[] = [...state.flags, ...call.flags];
  const limits = demandsOf(policy, call).map((demand) => measure(demand, state));
  const waits = limits.filter(({ charge }) => charge.exceeded && charge.pace);
  for (const over of limits.filter(({ charge }) => charge.exceeded && !charge.pace)) {
    const [rule, why] = [over.limit.id, describeExcess(over)];
    if (over.limit.on_exceed !== 'escalate') denials.push({ rule, why, instead: insteadOfExcess(over) });
    else {
      findings.push({ rule, tier: 4, why });
      flags.push({ code: 'limit_exceeded', message: why });
    }
  }
  if (ownTier === 2 && flags.some(({ code }) => code === 'untrusted_source')) {
    findings.push({ rule: 'untrusted_source', tier: 3, why: 'It uses a value that an outsider could have written.' });
  }
  if (flags.some(isAboutHost)) {
    findings.push({
      rule: 'untrusted_host',
      tier: 3,
      why: 'A read can carry data out, and an outsider may have chosen its host.',
    });
  }
  if (state.isAfterUntrusted) {
    const why = `The agent ${call.agent?.id} has read content that outsiders can write, after which its manifest has every change confirmed.`;
    findings.push({ rule: 'after_untrusted', tier: 3, why });
  }
  const tier = highestTier(ownTier, ...findings.map((finding) => finding.tier));
  if (denials.length > 0) return { ...denied(tier, denials), flags };

  const cautious = tier === 2 && call.level === 'cautious';
  if (cautious) findings.push({ rule: 'cautious', tier, why: 'The confirmation level is cautious.' });
  const needsYes = tier >= 3 || cautious || call.mustAsk;
  const demanding = needsYes ? rules.filter((rule) => rule.approvers) : [];
  const unowned = ownerless(demanding, call);
  if (unowned.length > 0) return { ...denied(tier, unowned), flags };
  const approvers = approversOf(demanding, call.facts?.owners);
  const isCoverable = tier === 3 && flags.every(isAboutHost) && !call.mustAsk && !state.isAfterUntrusted;
  const cover = isCoverable ? coverOf(policy, call, { ...state, flags }, demanding) : undefined;
  const asks = needsYes && !cover;
  const window = windowOf(policy, call, tier, cautious);
  const cooling = reauth ? ruled(policy, call, 'cooling_off', policy.cooling_off) : { ms: 0, rules: [] };
  const named = [...findings.map(({ rule }) => rule), ...(cover ? [cover.rule] : demanding.map(({ id }) => id))];
  return {
    outcome: asks ? 'confirm' : 'allow',
    tier,
    confirmation: cautious ? 'hard' : CONFIRMATION_OF[tier],
    rules: [...new Set([...named, ...window.rules, ...cooling.rules])],
    why: [
      ...findings.map(({ why }) => why),
      ...(call.whole ? [] : waits.map(describeWait)),
      ...(asks && isUnvouched(policy, call) ? [UNVOUCHED] : []),
      ...(cover ? [cover.why] : approvers.map((each) => `It needs ${describeApprovers(each)}.`)),
    ],
    instead: null,
    flags,
    approvers,
    reauth,
    windowMs: Math.max(window.ms, call.minWindowMs ?? 0),
    coolingMs: cooling.ms,
    charges: [
      ...limits.filter(({ limit }) => limit.per !== 'call').map(({ charge }) => charge),
      ...(cover?.charges ?? []),
    ],
    limits: limits.map(describeLeft),
    limitsLeft: limits.map(leftOf),
  };
}

/** The verdict on a call that has not been looked at, or needs no looking at. */
export function plainVerdict(tier: Tier): Verdict {
  return {
    outcome: tier >= 3 ? 'confirm' : 'allow',
    tier,
    confirmation: CONFIRMATION_OF[tier],
    rules: [],
    why: [],
    instead: null,
    flags: [],
    approvers: [],
    reauth: false,
    windowMs: 0,
    coolingMs: 0,
    charges: [],
    limits: [],
  };
}

export function denied(tier: Tier, denials: readonly Denial[]): Verdict {
  return {
    ...plainVerdict(tier),
    outcome: 'deny',
    rules: denials.map(({ rule }) => rule),
    why: denials.map(({ why }) => why),
    instead: [...new Set(denials.map(({ instead }) => instead))].join(' '),
  };
}

export function approversOf(rules: readonly Rule[], owners?: readonly string[]): Approvers[] {
  const demandsIn = (some: readonly Rule[]): Approvers[] => some.flatMap((rule) => demandsOfRule(rule, owners));
  const fallback = demandsIn(rules.filter(({ id }) => id === REFUND_APPROVER));
  const written = demandsIn(rules.filter(({ id }) => id !== REFUND_APPROVER));
  if (written.length === 0) return fallback;
  return written.map((demand) =>
    demand.owners ? demand : { ...demand, role: demand.role ?? fallback[0]?.role ?? null },
  );
}

/** No owners means nobody, never anyone. */
function ownerless(rules: readonly Rule[], { facts, isPreviewed = true, user, requestedBy }: ProposedCall): Denial[] {
  if (facts === null || !isPreviewed) return [];
  const demands = rules.flatMap((rule) =>
    demandsOfRule(rule, facts.owners).map((demand) => ({ ...demand, rule: rule.id })),
  );
  const barsAll = barsRequester(demands);
  return demands.flatMap(({ rule, owners, quorum, not_requester }) => {
    const able = owners?.filter((id) => !(barsAll || not_requester) || (id !== user && id !== requestedBy));
    if (!owners || !able || able.length >= quorum) return [];
    const found = `${able.length === 0 ? 'none' : 'too few'}${able.length < owners.length ? ' other than the requester' : ''}`;
    return {
      rule,
      why: `The rule ${rule} needs the approval of its owners, and the tool found ${found}.`,
      instead: "Have an owner recorded where the tool's preview looks them up, and submit it anew.",
    };
  });
}

/** Whether the call's user and agent are only what somebody wrote into a Temporal that is not trusted. */
function isUnvouched({ direct_signals }: Policy, { requestedBy }: ProposedCall): boolean {
  return requestedBy === TEMPORAL_ID && !direct_signals;
}

/** For a rule that eases a call. One that is meant for certain users or for agents takes no stranger's word for them. */
function earns(policy: Policy, call: ProposedCall, match: Match): boolean {
  const isForAnyone = !match.agents && (match.users?.includes('*') ?? true);
  return (isForAnyone || !isUnvouched(policy, call)) && matches(match, call, 'allow');
}

interface Cover {
  rule: string;
  why: string;
  charges: Charge[];
}

/**
 * What stands in for a person's yes. A rule comes first, so that no use of a grant is spent needlessly. For a read that is
 * flagged for its host, either must name that host.
 */
function coverOf(
  policy: Policy,
  call: ProposedCall,
  state: PolicyState,
  demanding: readonly Rule[],
): Cover | undefined {
  if (call.facts === null) return undefined;
  const { agent, tool } = call;
  const beyondAgent = agent !== null && exceeds(tool.effect, agent.autonomy);
  const rule = policy.rules.find(
    ({ action, match = {} }) =>
      action === 'allow' &&
      earns(policy, call, match) &&
      (state.flags.length === 0 || namesHosts(match, call)) &&
      (!beyondAgent || (match.agents?.includes(agent.id) && hasScope(match))),
  );
  if (rule && demanding.every(({ id }) => id === REFUND_APPROVER)) {
    return { rule: rule.id, why: `The rule ${rule.id} allows it with nobody asked.`, charges: [] };
  }
  if (isUnvouched(policy, call)) return undefined;
  const grant = state.grants.find((each) => covers(each, call, approversOf(demanding, call.facts?.owners), state));
  return (
    grant && {
      rule: `grant:${grant.id}`,
      why: `A grant from ${grant.by.id} allows it with nobody asked.`,
      charges: [{ key: grantKey(grant), amount: 1, max: grant.maxUses ?? 0, exceeded: false }],
    }
  );
}

interface Span {
  ms: number;
  rules: string[];
}

function windowOf(policy: Policy, call: ProposedCall, tier: Tier, confirmed: boolean): Span {
  if (tier === 1 || confirmed) return { ms: 0, rules: [] };
  if (tier === 2) return ruled(policy, call, 'soft_window', call.level === 'streamlined' ? 0 : policy.soft_window);
  const staged = tier === 4 || call.tool.effect === 'irreversible';
  return ruled(policy, call, 'cancel_window', call.tool.cancelWindowMs ?? (staged ? policy.cancel_window : 0));
}

/** The longest that any rule sets. A rule that shortens the usual span is matched as strictly as one that allows. */
function ruled(policy: Policy, call: ProposedCall, key: keyof Rule & keyof Policy, usual: number): Span {
  const setting = policy.rules.filter(({ match = {}, [key]: ms }) => {
    return ms !== undefined && (ms < usual ? earns(policy, call, match) : matches(match, call, 'restrict'));
  });
  const ms = setting.length > 0 ? Math.max(...setting.map((rule) => rule[key] ?? 0)) : usual;
  return { ms, rules: setting.map(({ id }) => id) };
}

/** A call whose facts or tier could not be worked out is never waved through. */
export function unclassified(tier: Tier, error: string): Verdict {
  const why = `The tool could not say what this call would do, so it is denied: ${error}`;
  const instead = "Check the parameters, or have the tool's facts and tier mended.";
  return denied(tier, [{ rule: 'unclassified', why, instead }]);
}
