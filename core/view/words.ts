// What the terminal and the inbox say in the same words.
import { SYSTEM } from '../actor.ts';
import type { BreakerView } from '../api/policy-views.ts';
import type { RequestKind, RequestView } from '../api/requests.ts';
import type { Counts, ItemStatus } from '../api/sets.ts';
import type { StepView } from '../api/steps.ts';
import type { TaskSummary } from '../api/summaries.ts';
import type { TaskStatus, TaskView } from '../api/views.ts';
import { readInput } from '../plan/bounds.ts';
import { describeComparison } from '../plan/comparison.ts';
import { RESTORE_BREAKER } from '../policy/restore.ts';
import type { Approvers, Confirmation } from '../stored/verdict.ts';
import { asText, sameJson, type Json } from '../values/json.ts';
import { listed } from '../values/prose.ts';
import { visibleLine } from '../values/visible.ts';
import type { FactLine, Gate } from './sections/types.ts';

export const REQUEST_TITLES: Record<RequestKind, string> = {
  plan: 'Plan review',
  confirm: 'Confirmation',
  question: 'Question',
  failure: 'A step failed',
  unknown_outcome: 'Outcome unknown',
  undo_failed: 'An undo failed',
  stalled: 'A task is stuck',
};

/** The kinds of request that tell of something gone wrong. */
export const TROUBLES: readonly RequestKind[] = ['unknown_outcome', 'undo_failed', 'failure', 'stalled'];

export const CONFIRMATIONS: Record<Confirmation, string> = {
  none: 'no confirmation',
  soft: 'runs unless cancelled',
  hard: 'needs a yes',
  multi_step: 'needs a typed phrase',
};

/** What becomes of a plan's earlier steps if one fails, and if the plan is stopped. */
export function describeFates(
  plan: Pick<TaskView['plan'], 'on_failure' | 'on_stop'>,
  hasKeptSteps: boolean,
): { onFailure: string; onStop: string } {
  const rollback = `Earlier steps are rolled back${hasKeptSteps ? ', apart from those marked as kept' : ''}`;
  return {
    onFailure: { rollback, ask: 'A person chooses to retry, roll back or keep', keep: 'Earlier steps stand' }[
      plan.on_failure
    ],
    onStop: { rollback, keep: 'Earlier steps stand, with their undo on offer' }[plan.on_stop],
  };
}

export const NO_UNDO = 'Cannot be undone';
export const UNVERIFIED = "The requester's own words, unverified";

export const REPORT_GROUPS = [
  ['stands', 'Stands'],
  ['undone', 'Undone'],
  ['read', 'Read'],
  ['failed', 'Failed'],
  ['not_run', 'Not run'],
] as const;

export const TASK_WORDS: Record<TaskStatus, string> = {
  planning: 'Planning',
  running: 'Running',
  waiting: 'Waiting',
  staged: 'Staged',
  halted: 'Halted',
  rolling_back: 'Rolling back',
  needs_attention: 'Needs attention',
  completed: 'Completed',
  stopped: 'Stopped',
  failed: 'Failed',
};

/** A task's status, with what its report or its summary adds to that. */
export interface TaskStanding {
  status: TaskStatus;
  partial?: boolean | undefined;
  all_undone?: boolean | undefined;
}

export function describeTask({ status, partial, all_undone: isUndone }: TaskStanding): string {
  if (isUndone) return status === 'completed' ? 'Undone' : `${TASK_WORDS[status]}, and undone`;
  return partial ? 'Partly completed' : TASK_WORDS[status];
}

const STEP_WORDS: Partial<Record<StepView['status'], string>> = {
  pending: 'Not yet run',
  awaiting_confirmation: 'Waiting for a person',
  waiting: 'Waiting',
  staged: 'Staged',
  applying: 'Running',
  done: 'Done',
  undone: 'Undone',
  failed: 'Failed',
  denied: 'Denied',
  unknown: 'Outcome unknown',
  undo_failed: 'Undo failed',
  rejected: 'Rejected',
  expired: 'Expired',
  cancelled: 'Cancelled',
  skipped: 'Skipped',
};
const UNDO_WORDS = { queued: 'To be undone', running: 'Being undone', unknown: 'Outcome of its undo unknown' };

export function describeStatus({ status, undoing }: Pick<StepView, 'status' | 'undoing'>): string {
  return undoing ? UNDO_WORDS[undoing] : (STEP_WORDS[status] ?? 'Not yet run');
}

export const ITEM_WORDS: Record<ItemStatus, string> = {
  done: 'done',
  failed: 'failed',
  unknown: 'unknown',
  running: 'under way',
  pending: 'to come',
  left_out: 'left out',
  stopped: 'stopped',
  undone: 'undone',
};

/** Such as `55 done, 2 failed, 3 left out`. */
export function describeCounts(counts: Counts): string {
  const statuses = (Object.keys(ITEM_WORDS) as ItemStatus[]).filter((status) => counts[status] > 0);
  return statuses.map((status) => `${counts[status]} ${ITEM_WORDS[status]}`).join(', ') || 'no items';
}

export const WHY_SUSPENDED =
  'Its maker could not approve such a call at present. A role from the identity provider counts again once they sign in.';

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function gateOf(step: Pick<StepView, 'tier' | 'effect' | 'known_after' | 'verdict' | 'confirmation'>): Gate {
  const isFloor = step.known_after.length > 0 && step.tier < 4 && step.effect !== 'read';
  const { outcome } = step.verdict;
  if (outcome === 'deny') return { isFloor, words: 'denied' };
  if (step.tier < 3 && isFloor) return { isFloor, words: 'may need a yes' };
  const isCovered = outcome === 'allow' && step.tier >= 3;
  return { isFloor, words: isCovered ? 'allowed by a rule or grant' : CONFIRMATIONS[step.confirmation] };
}

/** Such as `tier 3 or higher, needs a yes`. */
export function describeGate(tier: number, gate: Gate | null): string {
  return `tier ${tier}${gate?.isFloor ? ' or higher' : ''}${gate ? `, ${gate.words}` : ''}`;
}

/** For a medium that has no links. `when` writes a time. */
export function describeEntry({ text, at, task }: FactLine, when: (time: string) => string): string {
  if (task !== undefined) return text === '' ? task : `${text} (${task})`;
  return [at && when(at), text].filter(Boolean).join(', ');
}

/** What an action that settles one of the `TROUBLES` means for this request. */
export function meaningOf(action: string, { kind, phase }: Pick<RequestView, 'kind' | 'phase'>): string {
  const call = phase === 'undo' ? 'The undo' : 'It';
  const isStalled = kind === 'stalled';
  const meanings: Record<string, string> = {
    retry: kind === 'undo_failed' ? 'Try the undo again' : isStalled ? 'Try again' : 'Try the step again',
    rollback: isStalled ? 'Give up, and roll back anything that was done' : 'Roll back the earlier steps',
    keep: isStalled ? 'Give up, and keep anything that was done' : 'Stop, and keep what was done',
    applied: `${call} did happen`,
    not_applied: `${call} did not happen`,
    fixed: 'It has been put right by hand',
  };
  return meanings[action] ?? visibleLine(action);
}

/** The words that go before `held_up.until`. An unknown outcome can be put to a person before that time. */
export function untilOf({ request, held_up: held }: Pick<TaskSummary, 'request' | 'held_up'>): string {
  const own = held && UNTIL[held.kind];
  if (own) return own;
  if (request === null) return 'If nothing changes, a person is asked';
  return request.kind === 'unknown_outcome'
    ? 'An operator can settle it now. Otherwise this wait ends'
    : 'This wait ends';
}

const UNTIL: Partial<Record<NonNullable<TaskView['held_up']>['kind'], string>> = {
  time: 'It goes on',
  limit: 'There should be room',
  event: 'If none comes, the step fails',
  check: 'If it keeps failing, the step fails',
  call: 'If it does not finish, its outcome becomes unknown',
  lock: 'If they stay taken, it gives up',
};

/** Whether the wait is a sign of trouble. Any other is one that the plan, the policy or the tool means to have. */
export function isHitch({ kind }: NonNullable<TaskView['held_up']>): boolean {
  return kind === 'worker' || kind === 'outcome';
}

export const KEPT = 'A rollback leaves it standing';

/** Such as `health.status is 200 within 5m, checked every 10s`. */
export function describeExpect(expect: NonNullable<StepView['expect']>): string {
  const { within, every } = expect;
  return describeComparison(expect) + (within ? ` within ${within}${every ? `, checked every ${every}` : ''}` : '');
}

/** The built-in breaker, which counts nothing. */
export const RESTORE = {
  id: RESTORE_BREAKER.id,
  cause: 'The ledger has lost commits, as after a restore or a failover.',
  holds: 'Every call and every undo',
  advice: 'Before you release the calls, repeat the cancels, revocations and other changes that were lost.',
  sequel: 'After the release, any calls that may have been made already are put to a person as unknown.',
};

export function restoredBy({ tripped_by: by }: BreakerView): string {
  return by === null || by === SYSTEM.id ? 'Noticed by comparing the ledger with Temporal' : `Declared by ${by}`;
}

/** Goes on from "It is" or "The task is". */
export function haltOf(breaker: string): string {
  const halted = `halted until an operator resets the breaker ${breaker}`;
  return breaker === RESTORE.id ? `${halted}, because the ledger has lost commits` : halted;
}

export function labelsOf({ options, labels }: Pick<RequestView, 'options' | 'labels'>): string[] {
  return (options ?? []).map((option, i) => labels?.[i] ?? asText(option));
}

/** What to send to choose an option: the option or, if a tool put a number in it that no input may hold, its label. */
export function choiceAt(request: RequestView, position: number): Json {
  const option = request.options?.[position] ?? null;
  return readInput(JSON.stringify(option)).ok ? option : (labelsOf(request)[position] ?? null);
}

/** The position of the default among the options, or -1. */
export function defaultOf(request: Pick<RequestView, 'options' | 'default'>): number {
  return request.default === null ? -1 : (request.options ?? []).findIndex((each) => sameJson(each, request.default));
}

/** What policy demands of those who approve. */
export function describeApprovers({
  approvers,
  reauth_required: reauth,
}: {
  approvers: readonly Approvers[];
  reauth_required: boolean;
}): string[] {
  const demands = approvers.map(({ role, quorum, not_requester: others, owners, stage }) =>
    [
      stage && (stage.number === 1 ? 'First: ' : 'Then: '),
      quorum === 1 ? 'A person' : `${quorum} people`,
      owners && ` among its owners (${listed(owners, 5)})`,
      role !== null && ` with the role ${role}`,
      others && ', other than the user and the requester',
    ]
      .filter(Boolean)
      .join(''),
  );
  return reauth ? [...demands, 'Someone who has just authenticated again'] : demands;
}

/** Whether a request has a mask that a person who may decide it could ask to have lifted. */
export function hasMasks({ items, set, flags }: Pick<RequestView, 'items' | 'set' | 'flags'>): boolean {
  return (
    /\[masked:(?:secret|key|ssn)\]/.test(JSON.stringify([items, set])) ||
    flags.some(({ code }) => code === 'hidden_text')
  );
}

export const STILL_MASKED = 'Card numbers, and fields that the tool lists as sensitive, are never revealed.';
