// Policy for one call, with no ledger: for people who are writing a policy.
import type { Settings } from '../config/settings.ts';
import type { Checked } from '../errors/problem.ts';
import { manifestOf, powersOf } from '../policy/agents.ts';
import { unknownRecipientFlag, unusualAmountFlag } from '../policy/flags.ts';
import { normalRecipient } from '../policy/match.ts';
import { levelFor, type Level } from '../policy/user.ts';
import { judge, BLANK_STATE, unclassified } from '../policy/verdict.ts';
import type { Verdict } from '../stored/verdict.ts';
import { highestTier, traitsOf, unknownTool } from '../tool/catalogue.ts';
import { describeCall, messageOf } from '../tool/describe.ts';
import type { Flag, Tier, ToolContext } from '../tool/types.ts';
import { formatDuration } from '../values/duration.ts';
import type { JsonObject } from '../values/json.ts';

interface CallToExplain {
  tool: string;
  parameters: JsonObject;
  /** Default: the agent's user, or else `user`. */
  user?: string | undefined;
  agent?: string | undefined;
  confirmation_level?: Level | undefined;
  min_tier?: Tier | undefined;
  /** Flags to suppose, such as those that earlier calls would cause. */
  flags?: Flag[] | undefined;
}

export interface Explanation extends Omit<Verdict, 'reauth' | 'windowMs' | 'coolingMs' | 'charges' | 'limitsLeft'> {
  reauth_required: boolean;
  cancel_window: string;
  cooling_off: string;
  /** What this explanation could not take into account. */
  notes: string[];
}

const silent = (): void => {};

/** Runs the tool's dry run, since that may look facts up. Problems are placed at `tool` and under `parameters.`. */
export async function explainCall(settings: Settings, call: CallToExplain): Promise<Checked<Explanation>> {
  const { catalogue, policy } = settings;
  const tool = catalogue.get(call.tool);
  if (!tool) return { ok: false, problems: [unknownTool(['tool'], call.tool, catalogue)] };
  const traits = traitsOf(tool);
  const agent = call.agent === undefined ? null : powersOf(call.agent, manifestOf(policy, call.agent));
  const user = call.user ?? agent?.user ?? 'user';
  const ids = { task: 'explain', session: 'explain', user };
  const context: ToolContext = {
    ...ids,
    step: 'explain',
    idempotencyKey: 'explain',
    signal: AbortSignal.timeout(traits.timeoutMs),
    precondition: undefined,
    saved: undefined,
    log: { debug: silent, info: silent, warn: silent, error: silent },
    save: () => Promise.reject(new Error('Only apply and undo can save.')),
  };
  const found = await describeCall(tool, call.parameters, async (run) => run(context));
  if (found.outcome === 'invalid') {
    return { ok: false, problems: found.problems.map((each) => ({ ...each, path: `parameters.${each.path}` })) };
  }
  const notes = ['Earlier calls, grants and breakers are not taken into account.'];
  if (found.outcome === 'unclassified') return explained(unclassified(traits.tier, found.message), notes);
  if (found.outcome === 'unpreviewed')
    notes.push(`The dry run failed, so its facts are missing: ${messageOf(found.error)}`);

  const { parameters, facts, floor } = found.call;
  const profile = await settings.user(user);
  const contacts = profile.contacts?.map(normalRecipient);
  const strangers = (facts.recipients ?? []).map(normalRecipient).filter((each) => contacts?.includes(each) === false);
  const proposal = {
    ...ids,
    tool: traits,
    parameters,
    facts,
    floor: highestTier(floor, call.min_tier),
    flags: [...found.call.flags, ...(call.flags ?? [])],
    requestedBy: agent?.id ?? user,
    profile,
    level: levelFor(profile, call.confirmation_level ?? null, agent !== null),
    agent,
  };
  const flags = [...unknownRecipientFlag(strangers, user, true), ...unusualAmountFlag(policy, facts, [])];
  return explained(judge(policy, proposal, { ...BLANK_STATE, flags }), notes);
}

function explained(verdict: Verdict, notes: string[]): Checked<Explanation> {
  const { reauth, windowMs, coolingMs, charges: _charges, limitsLeft: _left, ...shown } = verdict;
  const spans = { cancel_window: formatDuration(windowMs), cooling_off: formatDuration(coolingMs) };
  return { ok: true, value: { ...shown, reauth_required: reauth, ...spans, notes } };
}
