// A history's policy and plans, as a user would write them.
import type { Plan, Policy } from '../../index.ts';
import {
  LIMITED,
  SPANS,
  UNTIL,
  userOf,
  WAITS,
  windowMsOf,
  type History,
  type Rules,
  type StepSpec,
  type TaskSpec,
} from './history.ts';
import { keepAndCheckOf, setStepOf } from './sets.ts';

export const AGENTS = { bot: { autonomy: 'read', user: 'uma' }, aide: { autonomy: 'write', user: 'uma' } } as const;

const RULES: Record<keyof Rules, Omit<NonNullable<Policy['rules']>[0], 'id'>> = {
  fourEyes: { match: { tools: ['pay'], amount_over: '20.00 USD' }, approvers: { quorum: 2, not_requester: true } },
  allowSmall: { match: { tools: ['pay'], amount_up_to: '10.00 USD' }, action: 'allow' },
  raiseWrite: { match: { tools: ['write'] }, tier: 3 },
  denyY: { match: { tools: ['write', 'send'], parameters: { name: 'y' } }, action: 'deny' },
  legal: { match: { tools: ['write', 'book', 'lend'] }, approvers: { role: 'legal' } },
  finance: { match: { tools: ['book', 'send', 'revoke'] }, approvers: { role: 'finance' } },
  outsider: { match: { tools: ['traced', 'revoke'] }, approvers: { not_requester: true } },
  inOrder: { match: { tools: ['send'] }, approvers: [{ owners: true }, { role: 'legal' }] },
};

export function policyOf({ windows, expiryMinutes, calls, cents, breaker }: History['policy'], rules: Rules): Policy {
  const scope = (limit: NonNullable<typeof calls>) => ({
    tools: LIMITED,
    per: limit.per,
    ...(windowMsOf(limit) && { window: `${windowMsOf(limit)}ms` }),
    ...(limit.waits && { on_exceed: 'wait' as const }),
  });
  return {
    soft_window: windows ? '5s' : '0s',
    cancel_window: `${windows ? SPANS.cancel : 0}ms`,
    cooling_off: `${windows ? SPANS.cooling : 0}ms`,
    requests_expire: `${expiryMinutes}m`,
    stall_timeout: `${SPANS.stall}ms`,
    direct_signals: true,
    agents: AGENTS,
    rules: Object.entries(RULES).flatMap(([id, rule]) => (rules[id as keyof Rules] ? [{ id, ...rule }] : [])),
    limits: [
      ...(calls ? [{ id: 'calls', ...scope(calls), max_calls: calls.max }] : []),
      ...(cents ? [{ id: 'cents', ...scope(cents), max_amount: `${cents.max / 100}.00 USD` }] : []),
    ],
    breakers: [{ id: 'fuse', tools: LIMITED, window: '1h', [`max_${breaker ?? 'calls'}`]: breaker ? 2 : 1000 }],
  };
}

function waitOf(kind: string, name: string) {
  if (kind === 'sleep') return { for: `${SPANS.sleep}ms` };
  if (kind === 'until') return { until: UNTIL };
  return { event: name, ...(kind === 'event' && { timeout: `${SPANS.event}ms` }) };
}

/** `from` is the position of its first step among all of the task's. */
export function planOf(task: TaskSpec, specs: StepSpec[], from: number): Plan {
  const steps = specs.map((spec, index) => {
    const { tool, name, cents, optional, tie, set, keep } = spec;
    const [before, previous] = [specs[index - 1], `s${from + index - 1}`];
    const needs = before && tie ? { needs: [previous] } : {};
    if (set)
      return { id: `s${from + index}`, optional, ...needs, ...(keep && { keep }), ...setStepOf(set, before, previous) };
    if (WAITS.includes(tool)) return { id: `s${from + index}`, optional, ...needs, wait: waitOf(tool, name) };
    const refers = tie === 'refers' && before && !['ask', ...WAITS].includes(before.tool) && !before.set;
    return {
      id: `s${from + index}`,
      tool,
      optional,
      parameters:
        tool === 'ask'
          ? { question: 'Which?', options: ['x', 'y'] }
          : { name: refers ? { $ref: `${previous}.name` } : name, ...(tool === 'pay' && { cents }) },
      ...needs,
      ...keepAndCheckOf(spec, `s${from + index}`),
      ...(tie !== 'needs' && { group: 'together' }),
    };
  });
  return {
    steps,
    on_failure: task.onFailure,
    on_stop: task.onStop,
    ...(task.locks.length > 0 && { locks: task.locks }),
  };
}

export function submissionOf(id: string, task: TaskSpec) {
  const source = task.replans ? { goal: 'Do what the history says.' } : { plan: planOf(task, task.steps, 0) };
  return { id, user: userOf(task), apply: !task.reviewed, ...source };
}
