import type {
  AgentView,
  BreakerView,
  GateFigures,
  GateHealth,
  GrantView,
  LimitUse,
  LimitView,
} from '../../core/api/policy-views.ts';
import { formatDuration } from '../../core/values/duration.ts';
import { absolute, moment } from '../../core/values/time.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { subjectsOf } from '../../core/view/gate-health.ts';
import {
  describeGrantUses,
  describeScope,
  describeUse,
  PAST_A_LIMIT,
  AFTER_UNTRUSTED,
} from '../../core/view/policy-words.ts';
import { percent, WHY_SUSPENDED, RESTORE, restoredBy } from '../../core/view/words.ts';
import type { Hint } from './hint.ts';
import { blocks, commands, each, fields, indent, para, table, type Line } from './layout.ts';
import { bold, dim, green, red, yellow } from './paint.ts';

function entry(id: string, state: string, body: Line[]): Line[] {
  return [para(`${bold(visibleLine(id))}  ${state}`, '', '  '), ...indent('  ', body)];
}

function names(all: string[]): string {
  return visibleLine(all.join(', ')) || 'none';
}

export function grantLines(grant: GrantView): Line[] {
  const { status, uses, max_uses: most } = grant;
  return entry(grant.id, status === 'active' ? green(status) : dim(status.replace('_', ' ')), [
    para(`${visibleLine(grant.tool)} for ${grant.user}`),
    ...fields([
      ...each('Only when', describeScope(grant.scope).map(visibleLine)),
      ['Used for', describeGrantUses(uses, most)],
      ['Expires', status === 'revoked' ? null : moment(grant.expires_at)],
      ['Granted by', visibleLine(grant.granted_by)],
      ['Suspended', status === 'suspended' ? WHY_SUSPENDED : null],
      ['Revoked by', grant.revoked_by && visibleLine(grant.revoked_by)],
    ]),
  ]);
}

function resetLines({ id, may_reset: mayReset }: BreakerView, purpose: string, hint: Hint): Line[] {
  return mayReset ? commands([[purpose, hint('breakers reset', id)]]) : [para('An operator can reset it.')];
}

function restoreLines(breaker: BreakerView, hint: Hint): Line[] {
  if (breaker.status !== 'tripped')
    return entry(breaker.id, green('ok'), [para('It holds no calls.'), para(RESTORE.sequel)]);
  return entry(breaker.id, red('tripped'), [
    para(RESTORE.cause),
    ...fields([
      ['Holds', RESTORE.holds],
      ['Since', moment(breaker.tripped_at)],
      ['How', visibleLine(restoredBy(breaker))],
    ]),
    para(`${RESTORE.advice} ${RESTORE.sequel}`),
    ...resetLines(breaker, 'To release the calls', hint),
  ]);
}

export function breakerLines(breaker: BreakerView, hint: Hint): Line[] {
  if (breaker.id === RESTORE.id) return restoreLines(breaker, hint);
  const isTripped = breaker.status === 'tripped';
  const counted = (seen: number | null, most: number | null): string | null =>
    most === null || seen === null ? null : `${seen} of ${most}`;
  return entry(breaker.id, isTripped ? red('tripped') : green('ok'), [
    para(`It ${breaker.summary}.`),
    ...fields([
      ['Tools', names(breaker.tools)],
      ['Calls', counted(breaker.calls, breaker.max_calls)],
      ['Failures', counted(breaker.failures, breaker.max_failures)],
      [
        'Tripped',
        isTripped ? visibleLine(`${moment(breaker.tripped_at)} by ${breaker.tripped_by ?? 'a spike'}`) : null,
      ],
    ]),
    ...(isTripped ? resetLines(breaker, 'To let its steps go on', hint) : []),
  ]);
}

function useLine(use: LimitUse, whose: string | null): string {
  const paint = use.share >= 1 ? red : use.share >= 0.8 ? yellow : green;
  return `${whose === null ? '' : `${visibleLine(whose)}: `}${describeUse(use)} (${paint(percent(use.share))})`;
}

export function limitLines({ id, summary, tools, use, fullest, per, on_exceed: then }: LimitView): Line[] {
  const listed = (fullest ?? []).map((one) => useLine(one, one.user ? `${one.owner} of ${one.user}` : one.owner));
  return entry(id, visibleLine(summary), [
    ...fields([
      ['Tools', names(tools)],
      ['Used', use && useLine(use, use.owner)],
      ...listed.map((line, i) => [i === 0 ? `Fullest ${per}s` : '', line] as const),
      ['Past it', PAST_A_LIMIT[then]],
    ]),
  ]);
}

export function agentLines(agent: AgentView, hint: Hint): Line[] {
  const { id, widenings, review_by: review } = agent;
  const accept = hint('agents accept', id, ['--digest', agent.digest]);
  return entry(id, `autonomy ${agent.autonomy}`, [
    ...fields([
      ['Tools', names(agent.tools)],
      ['Acts for', agent.user],
      ['Owner', agent.owner && visibleLine(agent.owner)],
      ['Risk', agent.risk],
      ['Untrusted content', AFTER_UNTRUSTED[agent.after_untrusted]],
      ['Review by', review && (agent.review_overdue ? red(`${review}, overdue`) : review)],
      ['Accepted by', agent.accepted_by && visibleLine(agent.accepted_by)],
      ...each('Asks for', widenings),
    ]),
    ...(widenings.length > 0 ? [para('That takes effect once an operator accepts it.')] : []),
    ...(agent.may_accept ? commands([['To accept it', accept]]) : []),
  ]);
}

export function gateHealthLines(health: GateHealth): Line[] {
  const [{ since, approvers }, subjects] = [health, subjectsOf(health)];
  if (approvers.length === 0) return [para(`No decisions since ${absolute(since)}.`)];
  const figures = (title: string, gates: GateFigures[]): Line[] =>
    table(
      [title, 'DECISIONS', 'APPROVED', 'EDITS', 'MEDIAN TIME'],
      gates.map((gate) => [
        visibleLine(gate.name),
        String(gate.decisions),
        gate.decisions === 0 ? '-' : percent(gate.approval_rate),
        String(gate.edits),
        formatDuration(gate.median_ms),
      ]),
    );
  const warnings = [...approvers, ...subjects].flatMap(({ name, warning }) =>
    warning === null ? [] : [para(visibleLine(`${name}: ${warning}`), `${yellow('Warning:')} `)],
  );
  return blocks(
    [para(dim(`Since ${absolute(since)}`))],
    figures('APPROVER', approvers),
    figures('ASKED ABOUT', subjects),
    warnings,
  );
}
