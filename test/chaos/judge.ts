// Holds what the provider received against what people said, and against what Belayer reports.
import type { Report } from '../../core/view/schema.ts';
import type { Plan } from '../../index.ts';
import type { Received } from './provider.ts';
import { CONFIRMED } from './tools.ts';

export const RULES = ['duplicate', 'unapproved', 'after-cancelled', 'lost-decision', 'stuck', 'false-report'] as const;

export interface Violation {
  rule: (typeof RULES)[number];
  step?: string;
}

export interface Said {
  /** When each was sent. */
  approvals: { step: string; at: number }[];
  /** When a cancel was first answered `cancelled`. */
  cancelledAt: number | null;
  /** Requests that were open again after their answer had been acknowledged. */
  lost: string[];
}

export function duplicatesIn(calls: Received[]): Received[] {
  return calls.filter((call) => calls.find(({ step, phase }) => step === call.step && phase === call.phase) !== call);
}

/** `report` is null if the task has not ended. */
export function judge(task: Said & { plan: Plan }, calls: Received[], report: Report | null): Violation[] {
  const found: Violation[] = duplicatesIn(calls).map(({ step }) => ({ rule: 'duplicate', step }));
  if (task.lost.length > 0) found.push({ rule: 'lost-decision' });
  if (!report) found.push({ rule: 'stuck' });
  for (const { id: step = '', tool } of task.plan.steps) {
    const [made, undone] = ['apply', 'undo'].map((phase) =>
      calls.find((call) => call.step === step && call.phase === phase),
    );
    const isApproved = task.approvals.some((each) => each.step === step && each.at <= (made?.at ?? 0));
    if (made && CONFIRMED.includes(tool) && !isApproved) found.push({ rule: 'unapproved', step });
    if (made && (made.committedAt ?? Infinity) > (task.cancelledAt ?? Infinity)) {
      found.push({ rule: 'after-cancelled', step });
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
