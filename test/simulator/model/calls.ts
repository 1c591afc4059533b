// Whether a call may go out, judged as things stood at its claim.
import { createHash } from 'node:crypto';
import type { AuditRecord } from '../../../core/api/audit.ts';
import { LIMITED, MINUTE, settleMsOf, SPANS } from '../history.ts';
import type { When } from '../machine.ts';
import { authorisationOf } from './authorisation.ts';
import { heardAt, nameOf, type Call, type Facts } from './facts.ts';
import { judgeFollowUpCall } from './follow-ups.ts';
import { judgePlannedCall } from './plans.ts';
import { tierOf } from './policy.ts';
import { judgeItemCall, mayOverlap } from './sets.ts';
import { judgeKept, judgeTurn } from './waits.ts';
import { isInItem } from '../sets.ts';

export function judgeCall(facts: Facts, call: Call, audit: AuditRecord[]): void {
  const earlier = facts.callsOf(call.task, call.step, call.phase);
  judgeAudit(facts, call, earlier, audit);
  judgeRepeat(facts, call, earlier);
  if (isInItem(call.step)) judgeItemCall(facts, call);
  const open = facts.calls.find(
    (other) =>
      other.task === call.task &&
      other.claim.tick < call.claim.tick &&
      !(other.tool === 'put' && other.key === call.key) &&
      !mayOverlap(facts, other, call) &&
      !isSettled(facts, other, call.claim),
  );
  facts.demand(!open, 'G5', `${nameOf(call)} went out while ${open && nameOf(open)} was unknown`);
  if (facts.calls.some((other) => heardAt(other)?.tick === call.claim.tick))
    facts.met('claim in the commit of a record');
  if (call.phase === 'undo') return judgeKept(facts, call);

  const { stopped, follows } = facts.task(call.task);
  facts.demand(
    !stopped || stopped.tick > call.claim.tick,
    'G3',
    `${nameOf(call)} was claimed after its task was stopped`,
  );
  const isHalted = LIMITED.includes(call.tool) && isTripped(facts, call.claim);
  facts.demand(!isHalted, 'Breakers', `${nameOf(call)} was claimed while its breaker was tripped`);
  if (follows) judgeFollowUpCall(facts, call, follows);
  else {
    judgePlannedCall(facts, call);
    judgeTurn(facts, call);
  }
  const isDenied =
    facts.rulesAt(call.claim).denyY && ['write', 'send'].includes(call.tool) && call.parameters.name === 'y';
  facts.demand(!isDenied, 'G1', `${nameOf(call)} went out although a rule denies it`);
  if (tierOf(facts, call, facts.rulesAt(call.claim)) < 3) return;
  call.used = authorisationOf(facts, call, earlier);
  facts.demand(call.used, 'G1', `${nameOf(call)} went out with no approval, rule or grant that covers it`);
}

/** By an operator, by too many calls or, if it counts failures, by the second refusal within an hour. */
function isTripped(facts: Facts, when: When): boolean {
  const last = facts.fuse.findLast(({ tick }) => tick < when.tick);
  const refused = facts.calls.filter(
    (call) =>
      call.phase === 'apply' &&
      LIMITED.includes(call.tool) &&
      call.answer?.applied === false &&
      call.claim.at > Math.max(last?.at ?? 0, when.at - 60 * MINUTE) &&
      (heardAt(call)?.tick ?? Infinity) < when.tick &&
      facts.wordsOn(call).length === 0,
  );
  return last?.isTripped === true || (facts.policy.breaker === 'failures' && refused.length >= 2);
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
  const isAccepted = sameKey.some(({ recorded }) => recorded && recorded.tick < call.claim.tick);
  facts.demand(!isAccepted, 'G2', `${nameOf(call)} went out again after it was accepted`);
  const isHeavy = !['write', 'put', 'lease'].includes(call.tool) || facts.task(call.task).spec.by === 'bot';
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
  // One commit can hold a call's record and the next call's claim.
  const heard = (each: Call) => (heardAt(each)?.tick ?? Infinity) <= by.tick;
  const quietAt = call.claim.at + SPANS.timeout + settleMsOf(call.tool);
  const words = facts
    .wordsOn(call)
    .filter((word) => word.tick < by.tick && (word.byPerson || word.applied || word.isFinal || word.at >= quietAt));
  const isMadeUpFor = facts.calls.some((other) => other.key === call.key && other.answer?.applied && heard(other));
  return heard(call) || isMadeUpFor || words.length > 0;
}
