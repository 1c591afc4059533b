// The one way in which a task changes. Pure: the time, randomness and all other facts come in prefetched.
import { canSee, SYSTEM, type Actor } from '../actor.ts';
import { refusal, type Refusal } from '../errors/refusal.ts';
import { advance } from './advance.ts';
import { NO_REQUEST, requestNamed, reveal, takeDecision } from './answers/decision.ts';
import { mayStop } from './approval/authority.ts';
import { checkEdit } from './approval/check-edit.ts';
import { prepare } from './approval/gate.ts';
import { release } from './approval/release.ts';
import { VerdictSeries } from './approval/verdicts.ts';
import type { CallReport, Command, Transition, OutsideCommand, Prefetched, WorkCommand } from './commands.ts';
import { displace } from './ending/abandon.ts';
import { cancel, cancelUnwanted, terminate } from './ending/cancel.ts';
import { requestUndo } from './ending/undo.ts';
import { checkAndClaim, claimAtOnce, save } from './execution/claim.ts';
import { lose } from './execution/outcome.ts';
import { record } from './execution/record.ts';
import { settle, takeCallback } from './execution/settle.ts';
import { begin, stall } from './execution/stall.ts';
import { focusOf, isAccepted, setInFocus, stepAt } from './focus.ts';
import { join } from './intake/join.ts';
import { next } from './next.ts';
import { adopt } from './planning/adopt.ts';
import { buildPlan, stopUnfit } from './planning/build.ts';
import { firstUnfit, isAtStart } from './planning/forecast.ts';
import { compare } from './restore/compare.ts';
import { presumeAtTurn } from './restore/doubt.ts';
import { Revision } from './revision.ts';
import { claimTurns } from './sets/exchange.ts';
import { review } from './sets/review.ts';
import { allCalls } from './standing.ts';
import type { Task } from './types.ts';
import { receiveEvent } from './waits/events.ts';

/** Also the answer for a task that the caller may not see. */
export const NO_TASK = refusal(
  'not_found',
  'There is no such task.',
  'Check the id, and that the task is yours to see.',
);

export function transition(task: Task, command: Command, actor: Actor, prefetched: Prefetched): Transition {
  const revision = new Revision(task, prefetched);
  if (!('dispatch' in command) && actor !== SYSTEM && !canSee(actor, task, prefetched.putTo)) {
    return revision.finish('request' in command ? NO_REQUEST : NO_TASK);
  }
  const isAhead = compare(revision, command);
  const wasCurrent = 'dispatch' in command && !isAhead && revision.isCurrent(command.dispatch);
  if (command.type === 'exchange') return revision.finish(exchange(revision, command, wasCurrent));
  if (command.type === 'prepare' && command.report) {
    recordAndPrepare(revision, command, command.report, wasCurrent);
    return revision.finish(undefined);
  }
  // What is overdue happens first, so an approval that comes after the expiry is refused. A worker's report is the
  // exception: however late it comes, it is better than giving its call up as unknown.
  if (command.type !== 'record') advance(revision);
  revision.actor = actor;
  const refused = 'dispatch' in command ? work(revision, command, isAhead) : obey(revision, command);
  revision.actor = SYSTEM;
  advance(revision);
  return revision.finish(refused);
}

const OVERTAKEN = refusal('stale', 'The task has moved on since this work was handed out.', 'Claim nothing more.');

/** The reports count whenever they come. Claims are made only if nobody else has moved the task meanwhile. */
function exchange(
  revision: Revision,
  command: WorkCommand & { type: 'exchange' },
  isCurrent: boolean,
): Refusal | undefined {
  for (const report of command.reports) record(revision, report);
  advance(revision);
  if (!isCurrent) return OVERTAKEN;
  claimTurns(revision, command);
  advance(revision);
  return undefined;
}

/** The same for a plan's own steps. The next one is taken up only if it is the one that the worker foresaw. */
function recordAndPrepare(
  revision: Revision,
  command: WorkCommand & { type: 'prepare' },
  report: CallReport,
  isCurrent: boolean,
): void {
  record(revision, report);
  advance(revision);
  const isForeseen = focusOf(revision.task)?.index === command.dryRuns[0]?.index;
  if (isCurrent && isForeseen && isDue(revision, command)) perform(revision, command);
  advance(revision);
}

/** Carries out a command from a person or a service. A refusal is audited too. */
function obey(revision: Revision, command: OutsideCommand): Refusal | undefined {
  if (command.type === 'signal') return hear(revision, command);
  const refused = carryOut(revision, command);
  if (refused) {
    const request = 'request' in command ? requestNamed(revision, command.request) : undefined;
    const action = command.type === 'decide' ? command.decision.action : command.type;
    revision.emit('command_refused', { action, refusal: refused, ...(request && { request }) });
  }
  return refused;
}

function carryOut(revision: Revision, command: Exclude<OutsideCommand, { type: 'signal' }>): Refusal | undefined {
  if (command.type === 'decide') return takeDecision(revision, command);
  if (command.type === 'event') return receiveEvent(revision, command);
  if (command.type === 'callback') return takeCallback(revision, command.claim, command.callback);
  if (command.type === 'reveal') return reveal(revision, command.request);
  if (command.type === 'release') return release(revision, command.step);
  if (command.type === 'undo') return requestUndo(revision, command.steps);
  const refused = revision.actor === SYSTEM ? undefined : mayStop(revision.actor, revision.task);
  if (refused) return refused;
  if (command.type === 'cancel') return cancel(revision, command);
  if (command.type === 'terminated') terminate(revision, command.heard);
  if (command.type === 'displaced') displace(revision);
  if (command.type === 'join') join(revision, command.follower);
  if (command.type === 'unwanted') cancelUnwanted(revision);
  return undefined;
}

/**
 * Temporal can deliver a signal twice, so each has a number within its run and counts once. A signal has no reply, so
 * its refusal is kept for the `progress` query.
 */
function hear(revision: Revision, { name, run, number, content }: OutsideCommand & { type: 'signal' }): undefined {
  const last = revision.task.signal;
  if (last?.run === run && last.number >= number) return;
  if ('code' in content) revision.emit('command_refused', { action: 'signal', refusal: content });
  const refused = 'code' in content ? content : obey(revision, content);
  const shown = refused && { signal: name, code: refused.code, message: refused.message, remedy: refused.remedy };
  revision.set({ signal: { run, number, refused: shown ?? null } });
}

/**
 * Carries out a command from the task's own activities, unless the task has moved on since that work was handed out.
 * With `isAhead` it was handed out in commits that the ledger has lost. The ledger may have given its dispatch number to
 * other work since, so it is treated as matching none.
 */
function work(revision: Revision, command: WorkCommand, isAhead: boolean): Refusal | undefined {
  const dispatch = isAhead ? NaN : command.dispatch;
  if (revision.task.stall?.cause === 'workflow_id') revision.unstall();
  if (command.type === 'save') return save(revision, dispatch, command.data, command.index);
  if (command.type === 'record') record(revision, command);
  else if (command.type === 'lost') giveUp(revision, dispatch);
  else if (revision.isCurrent(dispatch) && isDue(revision, command)) perform(revision, command);
  else watch(revision);
  return undefined;
}

/** Whether the command is the work that the task would hand out now. */
function isDue(revision: Revision, command: WorkCommand): boolean {
  const directive = next(revision.task, revision.now);
  if (command.type === 'begin' || command.type === 'stall') return 'dispatch' in directive;
  if (revision.task.request?.edit) return command.type === 'check_edit';
  const set = setInFocus(revision.task);
  if (set)
    return directive.kind === (command.type === 'review' ? 'prepare' : command.type === 'settle_items' && 'settle');
  return (
    directive.kind === (command.type === 'claim' ? command.phase : command.type === 'adopt' ? 'plan' : command.type)
  );
}

function perform(revision: Revision, command: WorkCommand): void {
  if (command.type === 'begin') return begin(revision);
  if (command.type === 'stall') return stall(revision, command.cause, command.detail);
  revision.unstall();
  if (command.type === 'check_edit') return checkEdit(revision, command.dryRuns);
  if (command.type === 'adopt') return adopt(revision, command.authored);
  if (command.type === 'plan') return buildPlan(revision, command.dryRuns);
  const step = focusOf(revision.task);
  if (!step) return;
  if (command.type === 'claim')
    checkAndClaim(
      revision,
      step,
      { dispatch: command.dispatch, series: new VerdictSeries(revision) },
      command.dryRuns[0],
    );
  if (command.type === 'review') review(revision, step, command.dryRuns);
  if (command.type === 'settle_items')
    for (const { index, ...answer } of command.answers)
      settle(revision, stepAt(revision.task, index), { ...command, ...answer });
  if (command.type === 'settle') settle(revision, step, command);
  if (command.type === 'prepare') {
    const unfit =
      isAtStart(revision.task) && !revision.task.doubt ? firstUnfit(revision, revision.prefetched.spent) : undefined;
    if (unfit && unfit.index > step.index) return stopUnfit(revision, unfit);
    if (presumeAtTurn(revision, command.dryRuns[0])) return;
    prepare(revision, command.dryRuns);
    claimAtOnce(revision, step.index, command.dispatch);
  }
}

/**
 * The workflow has lost an activity, as when its worker dies. If that work had claimed nothing, it is handed out anew.
 * If it had, the call may have gone out, so its outcome is unknown.
 */
function giveUp(revision: Revision, dispatch: number): void {
  const claimed = allCalls(revision.task, 'busy').flatMap((step) => {
    const attempt = step.attempts.at(-1);
    return attempt && !attempt.accepted && (attempt.run ?? attempt.dispatch) === dispatch ? [{ step, attempt }] : [];
  });
  if (claimed.length > 0) for (const { step, attempt } of claimed) lose(revision, step, attempt);
  else if (revision.isCurrent(dispatch)) {
    revision.revoke();
    if ('dispatch' in next(revision.task, revision.now)) revision.set({ starts: revision.task.starts ?? 0 });
  } else watch(revision);
}

/**
 * The workflow has found a call under way whose activity it is not waiting for, as after a reset, so it will never hear
 * that activity's answer. Moving the dispatch number on shows this to the call's worker, which then wakes the workflow
 * when it records the outcome.
 */
function watch(revision: Revision): void {
  const attempt = allCalls(revision.task, 'busy')
    .find((step) => !isAccepted(step))
    ?.attempts.at(-1);
  // The activity of a set moves the number on with each commit, so only a new one tells it that it is not waited for.
  if (attempt && (attempt.run !== undefined || revision.isCurrent(attempt.dispatch + 1))) revision.revoke();
}
