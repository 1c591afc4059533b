// A call that the provider has accepted is not failed for being absent, nor given up before its time.
import type { Entry } from '../../../core/stored/audit.ts';
import { SPANS } from '../history.ts';
import { machine, type When } from '../machine.ts';
import { nameOf, type Call, type Facts } from './facts.ts';

const ABSENT = 'The provider has no trace of the call.';
const UNFINISHED = 'The call was accepted, and was not seen to finish.';

/** The audit has said so, or its worker was told so and has lived to do all its work. */
function isKnownAccepted({ recorded, later, job }: Call): boolean {
  const isWorking = machine.running === job || machine.threads.some((thread) => thread.job === job);
  return recorded !== undefined || (later?.told !== undefined && !job.isDead && !isWorking);
}

export function judgeAcceptance(
  facts: Facts,
  { event, task_id, step_id, action, error_message }: Entry,
  now: When,
): void {
  if (!/^(call_accepted|call_ended|undo_ended)$/.test(event)) return;
  const phase = event === 'undo_ended' || action === 'undo' ? 'undo' : 'apply';
  const calls = facts.callsOf(task_id!, step_id!, phase);
  const last = calls.at(-1);
  if (!last) return;
  const tries = calls.filter(({ key }) => key === last.key);
  if (event === 'call_accepted') {
    facts.met(machine.running === last.job ? `${phase} accepted` : 'acceptance learned from reconcile');
    facts.demand(
      tries.some(({ later }) => later),
      'G5',
      `${nameOf(last)} is taken for accepted, and was not`,
    );
    last.recorded ??= now;
  }
  // A later claim whose worker died reaches no provider, and that one can rightly be judged absent.
  const isLatest =
    phase === 'undo' ||
    !facts.task(last.task).claims.some(({ step, tick }) => step === last.step && tick > last.claim.tick);
  if (error_message === ABSENT && isLatest)
    facts.demand(
      !tries.some(isKnownAccepted),
      'G5',
      `${nameOf(last)} was accepted, and is judged failed for being absent`,
    );
  if (error_message !== UNFINISHED) return;
  facts.met('accepted call became unknown');
  // One that has landed is also put to a person if the provider gives no result for the later steps.
  // So is one about which no worker can ask, since the workers lack its tool.
  const lacks = facts.lacking.filter(({ tool }) => tool === last.tool);
  const isUnaskable =
    lacks.some(({ since }) => now.at - since >= SPANS.stall) && lacks.some(({ until }) => until >= now.at);
  const isTime = isUnaskable || now.at >= last.claim.at + SPANS.finish || tries.some(({ landed }) => landed);
  facts.demand(isTime, 'Waits', `${nameOf(last)} was accepted, and is given up before its time`);
}
