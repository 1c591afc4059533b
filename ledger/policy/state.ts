// Fetches what earlier calls mean for one call: the room in its limits, its grants, and its flags.
import * as flags from '../../core/policy/flags.ts';
import { hasSameMasked, withoutMasked } from '../../core/policy/grant-masks.ts';
import { grantKey } from '../../core/policy/grants.ts';
import { demandsOf, reservationFor, roomAt, type Demand } from '../../core/policy/limits.ts';
import { normalRecipient } from '../../core/policy/match.ts';
import { riskOf } from '../../core/policy/risk.ts';
import { flagsFrom, isTraced, type Origin } from '../../core/policy/tracing/origins.ts';
import { Passage } from '../../core/policy/tracing/passage.ts';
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
  /** Where it is given, a question is asked once for all the calls of the command. */
  answers: Map<string, unknown> | undefined;
}

async function once<Answer>({ answers }: Inquiry, question: string, ask: () => Promise<Answer>): Promise<Answer> {
  const answer = (answers?.get(question) as Answer | undefined) ?? (await ask());
  answers?.set(question, answer);
  return answer;
}

async function usageOf({ db, now, own, proposal }: Inquiry, demand: Demand): Promise<Usage> {
  const { key, limit, amount, max } = demand;
  const since = limit.window === undefined ? -1 : now - limit.window;
  const used = await totalOf(db, key, since, own);
  const isFull = used + amount > max && limit.window !== undefined;
  const isShared = await isSharedUse(db, limit, proposal);
  return { used, isShared, roomAt: isFull ? roomAt(demand, used, await spentSince(db, key, since)) : null };
}

export async function policyStateFor(inquiry: Inquiry): Promise<Omit<PolicyState, 'held'>> {
  const { ledger, db, now, task, step, own, proposal, call } = inquiry;
  const { policy } = ledger.settings;
  const usage = new Map<string, Usage>();
  for (const demand of demandsOf(policy, proposal).filter(({ limit }) => limit.per !== 'call')) {
    // A reservation is honoured whatever was used since, and adding that up for each of a set's calls would be slow.
    const isReserved = isInItem(step) && step.state !== 'pending' && reservationFor(demand, step.verdict.charges);
    usage.set(
      demand.key,
      isReserved
        ? { used: 0, roomAt: null, isShared: true }
        : await once(inquiry, demand.key, () => usageOf(inquiry, demand)),
    );
  }
  const { tier } = riskOf(policy, proposal);
  const isAfterUntrusted =
    proposal.agent?.asksAfterUntrusted === true &&
    proposal.tool.effect !== 'read' &&
    (await once(inquiry, 'untrusted', () => hasReadUntrusted(db, task)));
  if (!call) return { now, usage, grants: [], flags: [], isAfterUntrusted };

  const traced = await tracedFlags(inquiry, tier);
  const mayBeCovered = tier === 3 || (tier < 3 && traced.some(flags.isAboutHost));
  const grants = mayBeCovered ? await grantsFor(inquiry) : [];
  for (const key of grants.filter(({ maxUses }) => maxUses !== null).map(grantKey)) {
    usage.set(key, { used: await once(inquiry, key, () => totalOf(db, key, -1, own)), roomAt: null });
  }
  const found = [
    ...(tier >= 2 ? [...(await unknownRecipients(inquiry, call)), ...(await unusualAmount(inquiry, call))] : []),
    ...traced,
    ...(tier >= 3 ? await repeat(inquiry, call) : []),
  ];
  return { now, usage, grants, flags: found, isAfterUntrusted };
}

/** The use of each of these limits, for a plan's forecast. What others have reserved could be spent at any moment. */
export async function spentUnder(db: Db, demands: readonly Demand[], now: number): Promise<Map<string, Spent[]>> {
  const spent = new Map<string, Spent[]>();
  for (const [key, { window }] of new Map(demands.map((demand) => [demand.key, demand.limit]))) {
    if (window === undefined) spent.set(key, [{ amount: await totalOf(db, key, -1), at: Infinity }]);
    else {
      const reserved = { amount: await totalOf(db, key, RESERVED - 1), at: now };
      spent.set(key, [...(await spentSince(db, key, now - window)), reserved]);
    }
  }
  return spent;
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
  const [last] = await latest(db, repeatKey(ledger.keyed, proposal.user, proposal.tool, call), 1, own);
  if (last && now - last.at <= ledger.settings.policy.repeat_window) return flags.repeatFlag(last.at, now);
  // Of two calls that wait, only the later is flagged, so that the earlier one is not asked about again at its claim.
  if (step.state !== 'pending') return [];
  const [twin] = await latest(db, twinKey(ledger.keyed, proposal.user, proposal.tool, call), 1, own);
  return twin ? flags.twinFlag('another step or task') : [];
}
