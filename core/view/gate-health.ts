import type { GateFigures, GateHealth } from '../api/policy-views.ts';
import { formatDuration } from '../values/duration.ts';
import { iso } from '../values/time.ts';

/** What an answer's `approved` holds. Leaving items out of a set is an edit too. */
export const APPROVED = 1;
export const REJECTED = 0;
export const EDITED = -1;

/** Stands in an answer's `tool` for the review of a plan, which approves no call. No tool has this name. */
export const PLAN_REVIEW = '';

export interface Answer {
  request: string;
  person: string;
  tool: string;
  approved: number;
  at: number;
  took_ms: number;
}

// Rubber-stamping: enough answers to judge by, nearly all yes, and mostly too quick to have been read.
const ENOUGH = 20;
const NEARLY_ALL = 0.95;
const UNREAD_MS = 5000;

function groups(answers: readonly Answer[], keyOf: (answer: Answer) => string): [string, Answer[]][] {
  const grouped = new Map<string, Answer[]>();
  for (const answer of answers) {
    const group = grouped.get(keyOf(answer)) ?? [];
    group.push(answer);
    grouped.set(keyOf(answer), group);
  }
  return [...grouped].toSorted(([a], [b]) => (a < b ? -1 : 1));
}

function counts(answers: readonly Answer[]): Pick<GateFigures, 'decisions' | 'approved' | 'edits'> {
  const given = (said: number): number => answers.filter(({ approved }) => approved === said).length;
  return { decisions: given(APPROVED) + given(REJECTED), approved: given(APPROVED), edits: given(EDITED) };
}

function gate([name, answers]: [string, Answer[]]): GateFigures {
  const { decisions, approved, edits } = counts(answers);
  // Edits are timed too. Whoever edits has done their reading by then, and approves the new request at once.
  const times = answers.map(({ took_ms }) => took_ms).toSorted((a, b) => a - b);
  const middle = (times.length - 1) / 2;
  const median = ((times[Math.floor(middle)] ?? 0) + (times[Math.ceil(middle)] ?? 0)) / 2;
  const rate = decisions === 0 ? 0 : approved / decisions;
  const isStamping = decisions >= ENOUGH && rate >= NEARLY_ALL && median < UNREAD_MS;
  const warning = isStamping
    ? `${approved} of ${decisions} were approved, typically within ${formatDuration(median)}. Ask less, with a rule or a grant, so that what is asked gets read.`
    : null;
  return { name, decisions, approved, edits, approval_rate: rate, median_ms: median, warning };
}

export function gateHealthOf(answers: readonly Answer[], since: number): GateHealth {
  // A batch or a set is one decision of its approver, and one for each of its tools.
  const once = [...new Map(answers.map((answer) => [`${answer.request}/${answer.person}`, answer])).values()];
  const reviews = answers.filter(({ tool }) => tool === PLAN_REVIEW);
  const confirmations = answers.filter(({ tool }) => tool !== PLAN_REVIEW);
  return {
    since: iso(since),
    approvers: groups(once, ({ person }) => person).map(gate),
    tools: groups(confirmations, ({ tool }) => tool).map(gate),
    plans: reviews.length === 0 ? null : gate(['plan reviews', reviews]),
    days: groups(once, ({ at }) => iso(at).slice(0, 10)).map(([day, each]) => ({ day, ...counts(each) })),
  };
}

/** What people were asked about: plans, and then each tool. */
export function subjectsOf({ plans, tools }: GateHealth): GateFigures[] {
  return plans ? [plans, ...tools] : tools;
}
