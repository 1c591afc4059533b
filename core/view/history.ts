// Audit records as plain sentences, for the inbox and the terminal. Exports keep the codes.
import type { AuditRecord } from '../api/audit.ts';
import type { Code } from '../errors/refusal.ts';
import { RESTORE_BREAKER } from '../policy/restore.ts';
import type { Action } from '../stored/request.ts';
import type { Ending } from '../task/types.ts';
import { capital } from '../values/prose.ts';

interface Parts extends Pick<AuditRecord, 'action' | 'subject'> {
  /** Such as `step refund`, or `the plan` in a record that is about no step. */
  step: string;
  hasStep: boolean;
  result: AuditRecord['execution_result'];
  user: string | null;
}

type Words = Readonly<Record<string, string>>;

const spaced = (code: string): string => code.replaceAll(/[._]/g, ' ');
const pick = (words: Words, code: string | null, otherwise: string): string =>
  (code !== null && Object.hasOwn(words, code) && words[code]) || otherwise;

function decisions({ step, hasStep }: Parts): Record<Action, string> {
  const after = hasStep ? `after the trouble with ${step}` : 'after the task got stuck';
  return {
    approve: `${step} was approved`,
    reject: `${step} was rejected`,
    edit: `the request about ${step} was replaced by an edit`,
    answer: `the question of ${step} was answered`,
    retry: `another try was chosen ${after}`,
    rollback: `a rollback was chosen ${after}`,
    keep: `keeping what was done was chosen ${after}`,
    applied: `the call in doubt for ${step} was said to have happened`,
    not_applied: `the call in doubt for ${step} was said not to have happened`,
    fixed: `${step} was said to have been put right by hand`,
  };
}

const ATTEMPTS: Record<Action, string> & Words = {
  approve: 'an approval',
  reject: 'a rejection',
  edit: 'an edit',
  answer: 'an answer',
  retry: 'a choice to try again',
  rollback: 'a choice to roll back',
  keep: 'a choice to keep what was done',
  applied: 'a statement that a call happened',
  not_applied: 'a statement that a call did not happen',
  fixed: 'a statement that a step was put right by hand',
  cancel: 'an attempt to cancel the task',
  release: 'an attempt to release a step early',
  undo: 'an attempt to undo steps',
  reveal: 'an attempt to reveal masked values',
  event: 'an event for the task',
  callback: "a provider's callback",
  signal: 'a Temporal signal',
  join: "another workflow's attempt to wait for the task",
  grant: 'an attempt to make a grant',
  trip_breaker: 'an attempt to trip a breaker',
  reset_breaker: 'an attempt to reset a breaker',
  accept_agent: "an attempt to accept an agent's manifest",
};

const ENDINGS: Record<Ending['reason'], string> = {
  completed: 'it ran to its end',
  rejected: 'a request was rejected',
  expired: 'a request expired',
  cancelled: 'it was cancelled',
  terminated: 'its workflow was terminated',
  failed: 'something failed',
  denied: 'policy denied a step',
};

const CANCELS: Words = {
  too_late: 'the task was cancelled, too late for a step that had run or may have',
  rollback: 'a rollback of the task was asked for',
  undo: 'the undos that had not begun were stopped',
  terminated: "the task's workflow was terminated",
  restored: 'the task was stopped again, after a restore of the ledger had lost its end',
};

const STOPS: Words = {
  cancelled: 'was cancelled before it ran',
  skipped: 'was skipped',
  rejected: 'did not run, because it was rejected',
  expired: 'did not run, because its request expired',
};

function outcome(what: string, { result }: Parts): string {
  if (result === 'unknown') return `the outcome of ${what} is unknown`;
  return `${what} ${pick({ success: 'succeeded', failure: 'failed', cancelled: 'was called off' }, result, 'ended')}`;
}

const sentences = <Event extends string>(all: Record<Event, (parts: Parts) => string>): typeof all => all;

const SENTENCES = sentences({
  task_submitted: () => 'the task was submitted',
  plan_written: () => 'a plan was written',
  plan_built: () => 'the plan was previewed and judged by policy',
  replan_started: ({ action }) => `a new plan was asked for, because ${pick(ENDINGS, action, 'of a setback')}`,
  request_opened: ({ step }) => `a person was asked about ${step}`,
  vote_cast: ({ step }) => `${step} got an approval, and needs more`,
  edit_proposed: ({ step }) => `an edit of ${step} was proposed`,
  item_left_out: ({ step }) => `an item of a set was left out, at ${step}`,
  masks_revealed: () => "a request's masked values were revealed",
  request_decided: (parts) => pick(decisions(parts), parts.action, `the request about ${parts.step} was decided`),
  request_withdrawn: ({ step }) => `the request about ${step} was withdrawn`,
  request_expired: ({ step }) => `the request about ${step} expired`,
  command_refused: ({ action }) => `${pick(ATTEMPTS, action, 'a command')} was refused`,
  step_staged: ({ step }) => `${step} entered its cancel window`,
  step_released: ({ step }) => `${step} was released before its cancel window ended`,
  call_denied: ({ step }) => `${step} was denied`,
  call_stopped: ({ step, action, result }) =>
    `${step} ${pick(STOPS, action, result === 'failure' ? 'failed' : 'was stopped')}`,
  call_claimed: ({ step }) => `${step} was started`,
  call_accepted: ({ step, action }) =>
    `the provider accepted ${action === 'undo' ? `the undo of ${step}` : step}, and has yet to finish it`,
  callback_received: ({ step }) => `the provider called back about ${step}`,
  call_ended: (parts) => outcome(parts.step, parts),
  wait_started: ({ step }) => `${step} began to wait`,
  wait_ended: ({ step, result }) => `${step} ${result === 'failure' ? 'waited in vain' : 'finished waiting'}`,
  event_received: ({ step, hasStep }) => `an event arrived${hasStep ? ` for ${step}` : ''}`,
  locks_taken: () => 'the task took its locks',
  undo_requested: ({ step }) => `an undo of ${step} was asked for`,
  undo_stopped: ({ step, result }) =>
    `the undo of ${step} ${result === 'failure' ? 'could not begin' : 'was called off'}`,
  undo_claimed: ({ step }) => `the undo of ${step} was started`,
  undo_ended: (parts) => outcome(`the undo of ${parts.step}`, parts),
  breaker_tripped: ({ subject, step, hasStep }) =>
    subject === RESTORE_BREAKER.id
      ? 'all calls were held, because the ledger has lost commits'
      : `the breaker ${subject} was tripped${hasStep ? ` at ${step}` : ''}`,
  task_cancelled: ({ action }) => pick(CANCELS, action, 'the task was cancelled'),
  task_reopened: () => 'the task was reopened',
  task_ended: ({ action }) =>
    action === 'completed'
      ? 'the task completed'
      : `the task ended, because ${pick(ENDINGS, action, 'it was stopped')}`,
  task_erased: () => "the task's content was erased",
  policy_changed: () => 'a new policy took effect',
  grant_made: ({ user }) => `a grant was made for ${user}`,
  grant_revoked: ({ user }) => `a grant for ${user} was revoked`,
  breaker_reset: ({ subject }) =>
    subject === RESTORE_BREAKER.id
      ? 'the calls that were held after a restore were released'
      : `the breaker ${subject} was reset`,
  breaker_dropped: ({ subject, action }) =>
    `a change of policy dropped the counts of the breaker ${subject}${action === 'released' ? ', and released what it had halted' : ''}`,
  limit_use_dropped: ({ subject }) => `a change of policy dropped the recorded use of the limit ${subject}`,
  agent_registered: ({ subject }) => `the agent ${subject} was registered`,
  agent_changed: ({ subject }) => `the manifest of the agent ${subject} changed, and allows no more than before`,
  agent_accepted: ({ subject }) => `a wider manifest was accepted for the agent ${subject}`,
  code_refused: () => 'a one-time code was refused',
});

export type DescribedEvent = keyof typeof SENTENCES;

const REFUSALS: Partial<Record<Code, string>> = {
  bad_request: 'It was malformed.',
  forbidden: 'Its sender was not allowed to do that.',
  reauth_required: 'The approver had to authenticate again.',
  not_found: 'What it named does not exist.',
  id_conflict: 'Its id was in use for something else.',
  already_decided: 'The request had been decided, or this approval counted, already.',
  stale: 'The task had moved on.',
  expired: 'It came after the time had run out.',
  not_staged: 'The step was not in its cancel window.',
  not_ended: 'The task had not ended.',
  not_undoable: 'The steps could not be undone.',
  too_large: 'It was too large.',
  invalid_parameters: 'The parameters were not valid.',
  invalid_decision: 'It did not fit the request.',
  wrong_phrase: 'The phrase was wrong or missing.',
  too_many_attempts: 'There had been too many attempts.',
};

/** A tool may raise flags of its own, which are shown by their codes with spaces. */
const FLAGS: Words = {
  untrusted_source: 'a value from an untrusted source',
  untrusted_host: 'a read at a host from an untrusted source',
  data_in_link: 'data in the link of a read',
  followed_link: 'a link from an untrusted source',
  repeat: 'a repeat of an earlier call',
  limit_exceeded: 'over a limit',
  changed: 'changed since it was approved',
  hidden_text: 'text hidden by a mask',
};

const ROUTES: Words = {
  inbox: 'in the inbox',
  cli: 'in the terminal',
  http: 'through the API',
  mcp: 'through MCP',
  direct: 'from a program',
  signal: 'by a Temporal signal',
  temporal: 'through Temporal',
};

/** A step that its plan gave no id is called `step_3`. */
const stepName = (id: string): string => `step ${id.replace(/^step[_-]?(?=\d)/, '')}`;

/** What happened, as one sentence that names the step. */
export function describeRecord(record: AuditRecord): string {
  const { event, action, subject, step_id: id, execution_result: result, user_id: user } = record;
  const parts = { action, subject, result, user, hasStep: id !== null, step: id === null ? 'the plan' : stepName(id) };
  const isKnown = Object.hasOwn(SENTENCES, event);
  return `${capital(isKnown ? SENTENCES[event as DescribedEvent](parts) : spaced(event))}.`;
}

/** The cause of a failure or a refusal, and the flags. */
export function remarksOn({ error_message: error, flags }: AuditRecord): string[] {
  const code = /^Refused: (\w+)\.$/.exec(error ?? '')?.[1];
  const cause = code === undefined ? error : pick(REFUSALS, code, `${capital(spaced(code))}.`);
  const flagged = [...new Set(flags)].map((flag) => pick(FLAGS, flag, spaced(flag)));
  return [...(cause ? [cause] : []), ...(flagged.length > 0 ? [`Flagged: ${flagged.join('; ')}.`] : [])];
}

/** Such as `chat for ann`. */
export function describeActor({ actor, actor_verified: isVerified, on_behalf_of: user }: AuditRecord): string {
  return `${actor}${isVerified ? '' : ' (unverified)'}${user === null ? '' : ` for ${user}`}`;
}

/** Such as `in the inbox`. Null for what a task's own workflow did. */
export function describeRoute({ via }: AuditRecord): string | null {
  return via === 'workflow' ? null : pick(ROUTES, via, `through ${via}`);
}
