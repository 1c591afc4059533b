// Who may cancel, and whether the answer was true: of the task, or of the step that the cancel named.
import type { CancelResult } from '../../../core/api/views.ts';
import type { When } from '../machine.ts';
import { placeOf } from '../sets.ts';
import { nameOf, type Call, type Facts } from './facts.ts';
import { isInvolved, isPerson } from './policy.ts';

export interface Cancel {
  task: string;
  by: string;
  rollback: boolean | undefined;
  step: string | undefined;
  answer: CancelResult;
}

export function judgeCancel(facts: Facts, { task: id, by, rollback, step, answer }: Cancel, now: When): void {
  const task = facts.task(id);
  const may = (by === task.spec.by || isInvolved(facts, id, by)) && (!task.follows || isPerson(by));
  facts.demand(may, 'G1', `${by} cancelled without authority`);
  const isRepeat = task.stoppers.length > 0;
  task.stopped ??= now;
  task.stoppers.push(by);
  if (rollback) task.rollbacksAsked.push(now);
  const { status, counts } = answer.task.plan.steps.find((each) => each.id === step) ?? {};
  if (step === undefined) {
    if (answer.outcome !== 'cancelled') return;
    // The repeat of a cancel is told what the first was, unless it asks to stop undos that have been queued since.
    const isAboutUndos = !isRepeat || rollback === false || (!rollback && task.undosAsked.length > 0);
    if (isAboutUndos) task.undosCancelled.push(now);
    if (rollback === false) task.calledOff.push({ step, phase: 'undo', ...now });
    task.cancelled ??= now;
  } else if (answer.outcome === 'cancelled') {
    // Of a step that stands, it is the undo that was called off.
    const stands =
      status === 'done' ||
      answer.message.includes(`The undo of ${step} was stopped`) ||
      /undo of [^.]*,[^.]*was stopped/.test(answer.message);
    task.calledOff.push({ step, phase: stands && answer.message.includes('undo') ? 'undo' : 'apply', ...now });
  } else {
    const isBegun =
      task.claims.some((claim) => placeOf(claim.step) === step) ||
      // A set can be done with no call made, as when its list is empty.
      (counts && status === 'done') ||
      task.waits.some((wait) => wait.step === step && wait.ended?.isMet) ||
      facts.answered(id, step, 'question', 'answer').length > 0;
    facts.demand(isBegun, 'G3', `a cancel of ${id}.${step} was answered "too_late", and the step had not begun`);
  }
}

export function judgeLanding(facts: Facts, call: Call): void {
  const task = facts.task(call.task);
  // An undo that is claimed after a cancel can be the rollback that the cancel asked for.
  const cancelled =
    call.phase === 'apply' ? task.cancelled : task.undosCancelled.findLast(({ tick }) => tick > call.claim.tick);
  if (!cancelled || call.tool === 'read') return;
  // A cancel is about what is still to come. This step was done by then: on someone's word, or by a person's retry.
  const words = facts.wordsOn(call).filter(({ tick }) => tick < cancelled.tick);
  const isMadeUpFor = (other: Call) =>
    nameOf(other) === nameOf(call) && (other.landed?.tick ?? Infinity) < cancelled.tick;
  const stood = words.some(({ applied }) => applied) || (words.length > 0 && facts.calls.some(isMadeUpFor));
  const isFixed =
    call.phase === 'undo' &&
    facts.answered(call.task, call.step, 'undo_failed', 'fixed').some(({ settled }) => settled.tick < cancelled.tick);
  facts.demand(stood || isFixed, 'G3', `${nameOf(call)} took effect after a cancel was answered "cancelled"`);
}

/** A call that was called off has no effect, before the cancel or after. An undo has none until it is asked for anew. */
export function judgeCalledOff(facts: Facts): void {
  for (const [id, { calledOff, undosAsked, rollbacksAsked }] of facts.tasks) {
    for (const { step, phase, tick } of calledOff) {
      if (phase === 'undo') facts.met(step === undefined ? 'rollback called off' : 'undo called off');
      const isAskedAnew = ({ claim }: Call) =>
        [...undosAsked, ...rollbacksAsked].some((asked) => asked.tick > tick && asked.tick < claim.tick);
      const made = facts.calls
        .filter(
          (call) => call.task === id && call.phase === phase && (step === undefined || placeOf(call.step) === step),
        )
        .find((call) =>
          phase === 'apply' ? call.landed && call.tool !== 'read' : call.claim.tick > tick && !isAskedAnew(call),
        );
      facts.demand(!made, 'G3', `${made && nameOf(made)} was made, though a cancel of it was answered "cancelled"`);
    }
  }
}
