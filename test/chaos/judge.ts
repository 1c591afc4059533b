// Holds what the provider received against what people said, and against what Belayer reports.
import { isDeepStrictEqual } from 'node:util';
import type { Report } from '../../core/api/views.ts';
import type { Lost } from './journal.ts';
import type { Received } from './provider.ts';
import type { Scenario } from './scenario.ts';
import { CONFIRMED } from './tools.ts';

export const RULES = [
  'duplicate',
  'unapproved',
  'after-cancelled',
  'lost-decision',
  'stuck',
  'false-report',
  'wrong-input',
  'unnoticed',
  'harmed',
] as const;

export interface Violation {
  rule: (typeof RULES)[number];
  step?: string;
}

export interface Said {
  /** When each was sent. */
  approvals: { step: string; at: number }[];
  /** The first cancel that was answered `cancelled`: when it was sent, and when it was answered. */
  cancelled: { sentAt: number; at: number } | null;
  /** Requests that were open again after their answer had been acknowledged. */
  lost: string[];
  /** What the ledger was made to lose, when, and when the breaker for restores then tripped. */
  loss: (Lost & { at: number; noticedAt: number | null }) | null;
}

function isAfterCancel({ cancelled }: Said, { phase, committedAt }: Received): boolean {
  return phase === 'apply' && (committedAt ?? Infinity) > (cancelled?.at ?? Infinity);
}

/**
 * The one call that may follow a `cancelled`. Its claim was lost, and the cancel came before anything had shown the
 * loss. Only the worker that is making the call knows of it then: to Temporal it looks like one that is still queued.
 */
export function isOvertaken(task: Said, call: Received): boolean {
  const { loss, cancelled } = task;
  if (!loss?.noticedAt || !cancelled || !isAfterCancel(task, call)) return false;
  return loss.claims.includes(call.step) && cancelled.at >= loss.at && cancelled.sentAt <= loss.noticedAt;
}

export function duplicatesIn(calls: Received[]): Received[] {
  return calls.filter((call) => calls.find(({ step, phase }) => step === call.step && phase === call.phase) !== call);
}

/** `report` is null if the task has not ended. */
export function judge(
  task: Said & Pick<Scenario, 'plan' | 'expects'>,
  calls: Received[],
  report: Report | null,
): Violation[] {
  const found: Violation[] = duplicatesIn(calls).map(({ step }) => ({ rule: 'duplicate', step }));
  if (task.lost.length > 0) found.push({ rule: 'lost-decision' });
  if (!report) found.push({ rule: 'stuck' });
  if (task.loss?.noticedAt === null) found.push({ rule: 'unnoticed' });
  const end = report && { reason: report.reason, stands: report.stands, undone: report.undone };
  if (end && task.expects && !isDeepStrictEqual(end, task.expects)) found.push({ rule: 'harmed' });
  for (const { id: step = '', tool, parameters } of task.plan.steps) {
    const [made, undone] = ['apply', 'undo'].map((phase) =>
      calls.find((call) => call.step === step && call.phase === phase),
    );
    const isApproved = task.approvals.some((each) => each.step === step && each.at <= (made?.at ?? 0));
    if (made && CONFIRMED.includes(tool) && !isApproved) found.push({ rule: 'unapproved', step });
    if (made && isAfterCancel(task, made) && !isOvertaken(task, made)) found.push({ rule: 'after-cancelled', step });
    if ([made, undone].some((call) => call && !isDeepStrictEqual(call.input, parameters))) {
      found.push({ rule: 'wrong-input', step });
    }
    if (!report) continue;
    const listed = (['stands', 'undone', 'read', 'failed', 'not_run'] as const).flatMap((fate) =>
      report[fate].filter((id) => id === step).map(() => fate),
    );
    const isInOrder = !undone || (made?.committedAt ?? Infinity) <= undone.at;
    const truths = made ? [undone ? 'undone' : 'stands'] : report.reason === 'completed' ? [] : ['failed', 'not_run'];
    if (!isInOrder || !truths.includes(listed.join())) found.push({ rule: 'false-report', step });
  }
  return found;
}
