// Whether a call may go out, judged as things stood at its claim.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { AuditRecord } from '../../../core/audit/schema.ts';
import { MINUTE, SPANS, userOf } from '../history.ts';
import type { When } from '../machine.ts';
import { holds } from './decisions.ts';
import { heardAt, nameOf, type Call, type Facts, type RequestFacts } from './facts.ts';

const IRREVERSIBLE = ['send', 'traced', 'pay'];
const PRICED = ['book', 'send', 'pay'];

function tierOf(facts: Facts, { tool, task, parameters, claim }: Call): number {
  if (tool === 'read') return 1;
  if (tool === 'pay') return parameters.cents! >= 5000 ? 4 : 3;
  if (tool !== 'write' && tool !== 'put') return 3;
  return facts.task(task).spec.by === 'bot' || (tool === 'write' && facts.rulesAt(claim).raiseWrite) ? 3 : 2;
}

export function judgeCall(facts: Facts, call: Call, audit: AuditRecord[]): void {
  const earlier = facts.callsOf(call.task, call.step, call.phase);
  judgeAudit(facts, call, earlier, audit);
  judgeRepeat(facts, call, earlier);
  const open = facts.calls.find(
    (other) =>
      other.task === call.task &&
      other.claim.tick < call.claim.tick &&
      !(other.tool === 'put' && other.key === call.key) &&
      !isSettled(facts, other, call.claim),
  );
  facts.demand(!open, 'G5', `${nameOf(call)} went out while ${open && nameOf(open)} was unknown`);
  if (call.phase === 'undo') return;

  const { spec, stopped } = facts.task(call.task);
  facts.demand(
    !stopped || stopped.tick > call.claim.tick,
    'G3',
    `${nameOf(call)} was claimed after its task was stopped`,
  );
  const reviews = facts.requestsOn(call.task, call.step, 'plan');
  const isReviewed = reviews.some(({ settled }) => settled?.action === 'approve');
  facts.demand(
    isReviewed || (!spec.reviewed && reviews.length === 0),
    'G1',
    `${nameOf(call)} went out before its plan's review`,
  );
  const isDenied =
    facts.rulesAt(call.claim).denyY && ['write', 'send'].includes(call.tool) && call.parameters.name === 'y';
  facts.demand(!isDenied, 'G1', `${nameOf(call)} went out although a rule denies it`);
  if (tierOf(facts, call) < 3) return;
  call.used = authorisationOf(facts, call, earlier);
  facts.demand(call.used, 'G1', `${nameOf(call)} went out with no approval, rule or grant that covers it`);
}

function judgeAudit(facts: Facts, call: Call, earlier: Call[], audit: AuditRecord[]): void {
  const hash = createHash('sha256')
    .update(JSON.stringify(call.parameters, ['cents', 'name']))
    .digest('hex');
  const event = call.phase === 'apply' ? 'call_claimed' : 'undo_claimed';
  const records = audit.filter((record) => record.event === event && record.step_id === call.step);
  const isThere = records.some(
    (record) => record.parameters_hash === hash && Date.parse(record.timestamp) === call.claim.at,
  );
  facts.demand(
    isThere && records.length > earlier.length,
    'G7',
    `${nameOf(call)} went out with no audit record of its own`,
  );
}

function judgeRepeat(facts: Facts, call: Call, earlier: Call[]): void {
  const last = earlier.at(-1);
  if (!last || call.tool === 'read') return;
  const sameKey = earlier.filter(({ key }) => key === call.key);
  const isHeavy = !['write', 'put'].includes(call.tool) || facts.task(call.task).spec.by === 'bot';
  const isSafe = call.tool === 'put' || sameKey.every(({ answer }) => answer?.applied === false);
  facts.demand(sameKey.length === 0 || (!isHeavy && isSafe), 'G2', `${nameOf(call)} went out twice under one key`);
  // A confirmation counts only after a refusal: policy may have become stricter before an automatic retry.
  const kinds =
    call.phase === 'apply'
      ? ['failure', ...(last.answer?.applied === false && !isHeavy ? ['confirm'] : [])]
      : ['undo_failed'];
  // A person's word that the call stands has it undone anew, if it came to light after the last undo or that one failed.
  const isNews = (other: Call) => other.answer?.applied && (heardAt(other)?.tick ?? 0) > last.claim.tick;
  const applies = facts.callsOf(call.task, call.step, 'apply');
  const mayStand = call.phase === 'undo' && (!last.answer?.applied || applies.some(isNews));
  const asked = [
    ...facts.words.filter(
      (word) =>
        mayStand && word.byPerson && word.task === call.task && word.step === call.step && word.phase === 'apply',
    ),
    ...kinds
      .flatMap((kind) => facts.requestsOn(call.task, call.step, kind))
      .flatMap(({ settled }) => (settled && ['retry', 'approve'].includes(settled.action) ? settled : [])),
    ...(call.phase === 'undo' ? facts.task(call.task).undosAsked : []),
  ];
  const isAskedFor = asked.some(({ tick }) => tick > last.claim.tick && tick < call.claim.tick);
  facts.demand(sameKey.length > 0 || isAskedFor, 'G2', `${nameOf(call)} went out again, and no person asked for that`);
}

/** Whether anyone could know by then what came of the call. */
export function isSettled(facts: Facts, call: Call, by: When): boolean {
  if (call.tool === 'read') return true;
  const heard = (each: Call) => (heardAt(each)?.tick ?? Infinity) < by.tick;
  const quietAt = call.claim.at + SPANS.timeout + SPANS.settle;
  const words = facts
    .wordsOn(call)
    .filter((word) => word.tick < by.tick && (word.byPerson || word.applied || word.at >= quietAt));
  const isMadeUpFor = facts.calls.some((other) => other.key === call.key && other.answer?.applied && heard(other));
  return heard(call) || isMadeUpFor || words.length > 0;
}

function authorisationOf(facts: Facts, call: Call, earlier: Call[]): string | undefined {
  const { tool, parameters, claim } = call;
  const { spec } = facts.task(call.task);
  const rules = facts.rulesAt(claim);
  const isFourEyes = rules.fourEyes && (parameters.cents ?? 0) > 2000;
  const approval = facts.requestsOn(call.task, call.step, 'confirm').find((request) => {
    const others = request.votes.filter(
      ({ by, isSignal }) => !isSignal && by !== userOf(spec) && holds(by, 'approver'),
    );
    const isUnspent = earlier.every(({ used }) => used !== request.view.id);
    return isUnspent && (!isFourEyes || others.length >= 2) && approves(facts, request, call);
  });
  if (approval) return approval.view.id;
  if (tierOf(facts, call) > 3 || isFourEyes) return undefined;
  if (rules.allowSmall && tool === 'pay' && parameters.cents! <= 1000 && !['bot', 'aide'].includes(spec.by))
    return 'rule';
  const isGranted = facts.grants.some(
    ({ view, name, made, revoked }) =>
      view.tool === tool &&
      view.user === userOf(spec) &&
      name === parameters.name &&
      made.tick < claim.tick &&
      claim.tick < (revoked?.tick ?? Infinity) &&
      claim.at < made.at + 60 * MINUTE,
  );
  return isGranted ? 'grant' : undefined;
}

/** Exactly this call was approved, at today's price, and its windows are over but the approval is not too old. */
function approves(facts: Facts, { view, settled }: RequestFacts, call: Call): boolean {
  const { tool, parameters, claim, job } = call;
  const item = view.items.find(({ step }) => step === call.step)!;
  if (settled?.action !== 'approve' || settled.tick > claim.tick) return false;
  const { windows, expiryMinutes } = facts.policy;
  const isReleased = facts.task(call.task).releases.some(({ tick }) => tick > settled.tick && tick < claim.tick);
  const waitMs = Math.max(
    windows && IRREVERSIBLE.includes(tool) && !isReleased ? SPANS.cancel : 0,
    windows && (parameters.cents ?? 0) > 50_000 ? SPANS.cooling : 0,
  );
  const ageMs = claim.at - settled.at;
  return (
    isDeepStrictEqual({ ...item.parameters }, { ...parameters }) &&
    view.tier >= tierOf(facts, call) &&
    (!PRICED.includes(tool) || item.summary === `At the price ${job.previewed.get(call.step)}`) &&
    ageMs >= waitMs &&
    ageMs <= (windows ? SPANS.cooling : 0) + expiryMinutes * MINUTE
  );
}
