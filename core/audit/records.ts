// From events to audit records. Only ids, hashes and the fixed words below get through.
import type { Actor } from '../actor.ts';
import type { Entry } from '../stored/audit.ts';
import type { ErrorKind, TaskEvent } from '../task/commands.ts';
import type { Task } from '../task/types.ts';
import type { DescribedEvent } from '../view/history.ts';

const ERRORS: Record<ErrorKind, string> = {
  not_applied: 'The tool said that nothing happened.',
  threw: 'The tool threw an error.',
  timed_out: 'The call timed out.',
  lost: 'The worker was not heard from after the claim.',
  absent: 'The provider has no trace of the call.',
  judged_absent: 'A person said that nothing happened.',
  disputed: 'A late result contradicts how the call was judged.',
  presumed: 'A restore of the ledger may have lost the record of this call.',
  unprepared: 'The call could not be prepared, and was not made.',
  denied: 'Policy denied the call.',
  unfinished: 'The call was accepted, and was not seen to finish.',
  provider_failed: 'The provider says that the call ended with no effect.',
  unmet: 'The result was not what the step expects.',
  no_event: 'The event did not come in time.',
};

export function entry(event: string, actor: Actor, now: number, fields: Partial<Entry>): Entry {
  return {
    timestamp: new Date(now).toISOString(),
    event,
    task_id: null,
    user_id: null,
    session_id: null,
    subject: null,
    actor: actor.delegate ?? actor.id,
    actor_verified: actor.verified,
    on_behalf_of: actor.delegate === undefined ? null : actor.id,
    via: actor.via,
    step_id: null,
    tool_name: null,
    tier: null,
    rules: [],
    parameters_hash: null,
    confirmation_shown: null,
    user_confirmed: null,
    execution_result: null,
    rollback_available: null,
    error_message: null,
    request_id: null,
    action: null,
    digest: null,
    flags: [],
    ...fields,
  };
}

export function entryOf(task: Task, event: TaskEvent, now: number): Entry {
  const { step, request, error, refusal } = event;
  const flags = request?.shown.flags ?? step?.verdict.flags ?? [];
  // A new event does not compile until history has a sentence for it.
  return entry(event.name satisfies DescribedEvent, event.actor, now, {
    task_id: task.id,
    user_id: task.user,
    session_id: task.session,
    subject: event.breaker ?? null,
    ...(step && {
      step_id: step.id,
      tool_name: step.tool,
      tier: step.verdict.tier,
      rules: step.verdict.rules,
      parameters_hash: step.call?.hash ?? null,
      confirmation_shown: step.asked || step.approval !== null,
      user_confirmed: step.approval !== null || (event.name === 'request_decided' && event.action === 'approve'),
      rollback_available: step.traits.undoable,
    }),
    execution_result: event.result ?? null,
    error_message: error ? ERRORS[error] : refusal ? `Refused: ${refusal.code}.` : null,
    request_id: request?.id ?? step?.approval?.request ?? null,
    action: event.action ?? null,
    digest: request?.shown.digest ?? step?.approval?.digest ?? null,
    flags: flags.map(({ code }) => code),
  });
}
