// Fetches what earlier calls mean for one call: the room in its limits, its grants, and its flags.
import * as flags from '../../core/policy/flags.ts';
import { hasSameMasked, withoutMasked } from '../../core/policy/grant-masks.ts';
import { grantKey } from '../../core/policy/grants.ts';
import { demandsOf, reservationFor, roomAt, type Demand } from '../../core/policy/limits.ts';
import { normalRecipient } from '../../core/policy/match.ts';
import { riskOf } from '../../core/policy/risk.ts';
import { flagsFrom, isTraced, type Origin } from '../../core/policy/tracing/origins.ts';
import { Passage } from '../../core/policy/tracing/passage.ts';
import { isOfRead } from '../../core/policy/tracing/suspect.ts';
import { isNamedRecipient } from '../../core/policy/tracing/suspects.ts';
import type { ProposedCall, PolicyState, Usage } from '../../core/policy/types.ts';
import type { StepCall } from '../../core/stored/call.ts';
import type { Grant } from '../../core/stored/verdict.ts';
import { isInItem, remembered } from '../../core/task/pages.ts';
import type { Spent } from '../../core/task/planning/forecast.ts';
import { amountKey, recipientKey, repeatKey, RESERVED, twinKey } from '../../core/task/tallies.ts';
import type { Step, Task } from '../../core/task/types.ts';
import type { Flag, Tier } from '../../core/tool/types.ts';
import type { Db } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';
import { makerOf, type LookedUp } from './grant-makers.ts';
import { activeGrants } from './grants.ts';
import { isSharedUse } from './shared-use.ts';
import { latest, spentSince, totalOf, type Own } from './tallies.ts';
import { hasReadUntrusted } from './session-outputs.ts';

interface Inquiry {
  ledger: Ledger;
  db: Db;
  now: number;
  task: Task;
  step: Step;
  own: Own;
  proposal: ProposedCall;
  call: StepCall | null;
  lookedUp: LookedUp;
  /** Undefined if its values were not searched for again, since its set's review has done that. */
  origins: readonly Origin[] | undefined;
  /** The same command records an untrusted output, which the ledger therefore lacks. */
  hasJustRead: boolean;
  /** Where it is given, a question is asked once for all the calls of the command. */
  answers: Map<string, Promise<unknown>> | undefined;
}

function once<Answer>({ answers }: Inquiry, question: string, ask: () => Promise<Answer>): Promise<Answer> {
  const answer = (answers?.get(question) as Promise<Answer> | undefined) ?? ask();
  answers?.set(question, answer);
  return answer;
}

async function usageOf({ db, now, own, proposal }: Inquiry, demand: Demand): Promise<Usage> {
  const { key, limit, amount, max } = demand;
  const since = limit.window === undefined ? -1 : now - limit.window;
  const [used, isShared] = await Promise.all([totalOf(db, key, since, own), isSharedUse(db, limit, proposal)]);
  const isFull = used + amount > max && limit.window !== undefined;
  return { used, isShared, roomAt: isFull ? roomAt(demand, used, await spentSince(db, key, since)) : null };
}

/** Its questions are asked together, since the locks of shared limits are held meanwhile. */
export async function policyStateFor(inquiry: Inquiry): Promise<Omit<PolicyState, 'held'>> {
  const { ledger, db, now, task, step, own, proposal, call } = inquiry;
  const { tier } = riskOf(ledger.settings.policy, proposal);
  // An approved call needs no grant, and goes out whatever earlier calls would now say of it.
  const isApproved = step.approval !== null && step.state !== 'pending';
  const mayBeCovered =
    tier === 3 || (tier < 3 && inquiry.origins?.some(isOfRead)) || step.verdict.flags.some(flags.isAboutHost);
  const [usage, isAfterUntrusted, traced, earlier, grants] = await Promise.all([
    usageUnderLimits(inquiry),
    proposal.agent?.asksAfterUntrusted === true &&
      proposal.tool.effect !== 'read' &&
      (inquiry.hasJustRead || once(inquiry, 'untrusted', () => hasReadUntrusted(db, task))),
    call ? tracedFlags(inquiry, tier) : [],
    !call ? [] : isApproved ? flagsAsApproved(inquiry) : flagsOfEarlierCalls(inquiry, call, tier),
    call && mayBeCovered && !isApproved ? grantsFor(inquiry) : [],
  ]);
  for (const key of grants.filter(({ maxUses }) => maxUses !== null).map(grantKey)) {
    usage.set(key, { used: await once(inquiry, key, () => totalOf(db, key, -1, own)), roomAt: null });
  }
  return { now, usage, grants, flags: [...earlier, ...traced], isAfterUntrusted };
}

async function usageUnderLimits(inquiry: Inquiry): Promise<Map<string, Usage>> {
  const { ledger, step, proposal } = inquiry;
  const demands = demandsOf(ledger.settings.policy, proposal).filter(({ limit }) => limit.per !== 'call');
  const usageUnder = async (demand: Demand): Promise<[string, Usage]> => {
    // A reservation is honoured whatever was used since, and adding that up for each of a set's calls would be slow.
    const isReserved = isInItem(step) && step.state !== 'pending' && reservationFor(demand, step.verdict.charges);
    const usage = isReserved
      ? { used: 0, roomAt: null, isShared: true }
      : await once(inquiry, demand.key, () => usageOf(inquiry, demand));
    return [demand.key, usage];
  };
  return new Map(await Promise.all(demands.map(usageUnder)));
}

async function flagsOfEarlierCalls(inquiry: Inquiry, call: StepCall, tier: Tier): Promise<Flag[]> {
  if (tier === 1) return [];
  const repeated = tier >= 3 ? repeat(inquiry, call) : [];
  return (await Promise.all([unknownRecipients(inquiry, call), unusualAmount(inquiry, call), repeated])).flat();
}

/** Without those that the call brings itself, which the verdict adds. */
function flagsAsApproved({ step, proposal }: Inquiry): Flag[] {
  const isOwn = ({ message }: Flag): boolean => proposal.flags.some((flag) => flag.message === message);
  return step.verdict.flags.filter((flag) => flags.isOfEarlierCalls(flag) && !isOwn(flag));
}

/** The use of each of these limits, for a plan's forecast. What others have reserved could be spent at any moment. */
export async function spentUnder(db: Db, demands: readonly Demand[], now: number): Promise<Map<string, Spent[]>> {
  const wanted = new Map<string, Demand>();
  for (const demand of demands)
    wanted.set(demand.key, { ...demand, amount: demand.amount + (wanted.get(demand.key)?.amount ?? 0) });
  const spentOf = async ({ key, limit: { window }, amount, max }: Demand): Promise<[string, Spent[]]> => {
    const total = await totalOf(db, key, window === undefined ? -1 : now - window);
    // When each call leaves the window matters only if the plan does not fit beside them all.
    if (window === undefined || total + amount <= max) return [key, [{ amount: total, at: Infinity }]];
    const [spent, reserved] = await Promise.all([spentSince(db, key, now - window), totalOf(db, key, RESERVED - 1)]);
    return [key, [...spent, { amount: reserved, at: now }]];
  };
  return new Map(await Promise.all([...wanted.values()].map(spentOf)));
}

/** Settles what the verdict cannot: what is left of each maker's roles, and whether masked parameters are the same. */
async function grantsFor(inquiry: Inquiry): Promise<Grant[]> {
  const { ledger, db, now, proposal, lookedUp } = inquiry;
  const { user, tool } = proposal;
  const grants: Grant[] = [];
  for (const grant of await once(inquiry, `grants/${tool.name}`, () =>
    activeGrants(ledger, db, user, tool.name, now),
  )) {
    if (!hasSameMasked(grant, proposal.parameters, ledger.keyed)) continue;
    const by = await once(inquiry, `maker/${grant.id}`, () => makerOf(ledger, db, grant, { now, lookedUp }));
    if (by) grants.push({ ...grant, by, scope: withoutMasked(grant) });
  }
  return grants;
}

const contactsOf = remembered((contacts: readonly string[]) => new Set(contacts.map(normalRecipient)));

/** One of the user's contacts or, where none are configured, someone whom a person has approved before. */
async function isKnown({ ledger, db, own, proposal: { user, profile } }: Inquiry, recipient: string): Promise<boolean> {
  if (profile.contacts) return contactsOf(profile.contacts).has(recipient);
  return (await latest(db, recipientKey(ledger.keyed, user, recipient), 1, own)).length > 0;
}

async function unknownRecipients(inquiry: Inquiry, { facts }: StepCall): Promise<Flag[]> {
  const { task, proposal } = inquiry;
  const strangers: string[] = [];
  for (const recipient of new Set(facts.recipients?.map(normalRecipient))) {
    const instruction = await once(inquiry, 'instruction', async () => new Passage(task.instruction ?? ''));
    if (!isNamedRecipient(instruction, recipient) && !(await isKnown(inquiry, recipient))) strangers.push(recipient);
  }
  return flags.unknownRecipientFlag(strangers, proposal.user, proposal.profile.contacts !== undefined);
}

/** A text can hold thousands of addresses, and each look-up is made inside the transaction. */
const MOST_LOOKED_UP = 100;

async function tracedFlags(inquiry: Inquiry, tier: Tier): Promise<Flag[]> {
  const { step, origins } = inquiry;
  if (!origins) return isInItem(step) ? step.verdict.flags.filter(isTraced) : [];
  const telling: Origin[] = [];
  for (const [index, origin] of origins.entries()) {
    // People whom the user knows are all over their mail, so a mention of one says nothing.
    const mayBeKnown = ['recipient', 'address', 'subject'].includes(origin.kind) && origin.how !== 'reference';
    const isBeyond = origin.kind === 'address' && index >= MOST_LOOKED_UP && !inquiry.proposal.profile.contacts;
    if (!mayBeKnown || isBeyond || !(await isKnown(inquiry, origin.value))) telling.push(origin);
  }
  return flagsFrom(telling).filter((flag) => tier >= 2 || flags.isAboutHost(flag));
}

async function unusualAmount(inquiry: Inquiry, call: StepCall): Promise<Flag[]> {
  const { ledger, db, own, proposal } = inquiry;
  if (!call.facts.amount) return [];
  const key = amountKey(ledger.keyed, proposal.user, proposal.tool, call);
  const earlier = await once(inquiry, key, () => latest(db, key, flags.AMOUNT_HISTORY, own));
  return flags.unusualAmountFlag(
    ledger.settings.policy,
    call.facts,
    earlier.map(({ amount }) => amount),
  );
}

async function repeat({ ledger, db, step, own, now, proposal }: Inquiry, call: StepCall): Promise<Flag[]> {
  const lastOf = (key: string): ReturnType<typeof latest> => latest(db, key, 1, own);
  const [[last], [twin]] = await Promise.all([
    lastOf(repeatKey(ledger.keyed, proposal.user, proposal.tool, call)),
    // Of two calls that wait, only the later is flagged, so that the earlier one is not asked about again at its claim.
    step.state === 'pending' ? lastOf(twinKey(ledger.keyed, proposal.user, proposal.tool, call)) : [],
  ]);
  if (last && now - last.at <= ledger.settings.policy.repeat_window) return flags.repeatFlag(last.at, now);
  return twin ? flags.twinFlag('another step or task') : [];
}
