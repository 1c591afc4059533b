import type { GateHealth } from '../api/policy-views.ts';
import { formatDuration } from '../values/duration.ts';
import { iso } from '../values/time.ts';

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

function counts(answers: readonly Answer[]): { decisions: number; approved: number } {
  return { decisions: answers.length, approved: answers.filter(({ approved }) => approved).length };
}

function gate([name, answers]: [string, Answer[]]): GateHealth['tools'][number] {
  const { decisions, approved } = counts(answers);
  const times = answers.map(({ took_ms }) => took_ms).toSorted((a, b) => a - b);
  const median = ((times[Math.floor((decisions - 1) / 2)] ?? 0) + (times[Math.floor(decisions / 2)] ?? 0)) / 2;
  const rate = approved / decisions;
  const isStamping = decisions >= ENOUGH && rate >= NEARLY_ALL && median < UNREAD_MS;
  const warning = `${approved} of ${decisions} were approved, typically within ${formatDuration(median)}. Ask less, with a rule or a grant, so that what is asked gets read.`;
  return { name, decisions, approved, approval_rate: rate, median_ms: median, warning: isStamping ? warning : null };
}

export function gateHealthOf(answers: readonly Answer[], since: number): GateHealth {
  // A batch is one decision of its approver, and one for each of its tools.
  const once = [...new Map(answers.map((answer) => [`${answer.request}/${answer.person}`, answer])).values()];
  return {
    since: iso(since),
    approvers: groups(once, ({ person }) => person).map(gate),
    tools: groups(answers, ({ tool }) => tool).map(gate),
    days: groups(once, ({ at }) => iso(at).slice(0, 10)).map(([day, each]) => ({ day, ...counts(each) })),
  };
}
