// The one way in which a task changes. Pure: the time, randomness and all other facts come in as the situation.
import { canSee, SYSTEM, type Actor } from '../actor.ts';
import { refusal, type Refusal } from '../errors/refusal.ts';
import { advance } from './advance.ts';
import { NO_REQUEST, requestNamed, reveal, takeDecision } from './answers/decision.ts';
import { mayStop } from './approval/authority.ts';
import { checkEdit } from './approval/check-edit.ts';
import { prepare } from './approval/gate.ts';
import { release } from './approval/release.ts';
import type { Command, Decided, OutsideCommand, Situation, WorkCommand } from './commands.ts';
import { displace } from './ending/abandon.ts';
import { cancel, terminate } from './ending/cancel.ts';
import { requestUndo } from './ending/undo.ts';
import { checkAndClaim, claimAtOnce, save } from './execution/claim.ts';
import { lose, record, settle } from './execution/outcome.ts';
import { begin, stall } from './execution/stall.ts';
import { claimedBy, focusOf } from './focus.ts';
import { isBusy } from './moves.ts';
import { next } from './next.ts';
import { adopt } from './planning/adopt.ts';
import { buildPlan, stopUnfit } from './planning/build.ts';
import { firstUnfit, isAtStart } from './planning/forecast.ts';
import { compare } from './restore/compare.ts';
import { presumeAtTurn } from './restore/doubt.ts';
import { Draft } from './revision.ts';
import type { Task } from './types.ts';

/** Also the answer for a task that the caller may not see. */
export const NO_TASK = refusal(
  'not_found',
  'There is no such task.',
  'Check the id, and that the task is yours to see.',
);

export function decide(task: Task, command: Command, actor: Actor, situation: Situation): Decided {
  const draft = new Draft(task, situation);
  if (!('dispatch' in command) && actor !== SYSTEM && !canSee(actor, task, situation.putTo)) {
    return draft.finish('request' in command ? NO_REQUEST : NO_TASK);
  }
  const isAhead = compare(draft, command);
  // What is overdue happens first, so an expiry beats a late approval. A call's own account beats giving up on it.
  if (command.type !== 'record') advance(draft);
  draft.actor = actor;
  const refused = 'dispatch' in command ? work(draft, command, isAhead) : obey(draft, command);
  draft.actor = SYSTEM;
  advance(draft);
  return draft.finish(refused);
}

function obey(draft: Draft, command: OutsideCommand): Refusal | undefined {
  if (command.type === 'signal') return hear(draft, command);
  const refused = attempt(draft, command);
  if (refused) {
    const request = 'request' in command ? requestNamed(draft, command.request) : undefined;
    const action = command.type === 'decide' ? command.decision.action : command.type;
    draft.emit('command_refused', { action, refusal: refused, ...(request && { request }) });
  }
  return refused;
}

function attempt(draft: Draft, command: Exclude<OutsideCommand, { type: 'signal' }>): Refusal | undefined {
  if (command.type === 'decide') return takeDecision(draft, command);
  if (command.type === 'reveal') return reveal(draft, command.request);
  if (command.type === 'release') return release(draft, command.step);
  if (command.type === 'undo') return requestUndo(draft, command.steps);
  const refused = draft.actor === SYSTEM ? undefined : mayStop(draft.actor, draft.task);
  if (refused) return refused;
  if (command.type === 'cancel') return cancel(draft, command);
  if (command.type === 'terminated') terminate(draft, command.heard);
  if (command.type === 'displaced') displace(draft);
  return undefined;
}

/** A signal has no reply, so its refusal is kept for the `progress` query. */
function hear(draft: Draft, { name, run, number, content }: OutsideCommand & { type: 'signal' }): undefined {
  const last = draft.task.signal;
  if (last?.run === run && last.number >= number) return;
  if ('code' in content) draft.emit('command_refused', { action: 'signal', refusal: content });
  const refused = 'code' in content ? content : obey(draft, content);
  const shown = refused && { signal: name, code: refused.code, message: refused.message, remedy: refused.remedy };
  draft.set({ signal: { run, number, refused: shown ?? null } });
}

/** `isAhead` work was handed out in commits that the ledger has lost, so its number may since stand for other work. */
function work(draft: Draft, command: WorkCommand, isAhead: boolean): Refusal | undefined {
  const dispatch = isAhead ? NaN : command.dispatch;
  if (draft.task.stall?.cause === 'workflow_id') draft.unstall();
  if (command.type === 'save') return save(draft, dispatch, command.data);
  if (command.type === 'record') record(draft, command);
  else if (command.type === 'lost') giveUp(draft, dispatch);
  else if (draft.isCurrent(dispatch) && isDue(draft, command)) perform(draft, command);
  else watch(draft);
  return undefined;
}

function isDue(draft: Draft, command: WorkCommand): boolean {
  const directive = next(draft.task, draft.now);
  if (command.type === 'begin' || command.type === 'stall') return 'dispatch' in directive;
  if (draft.task.request?.edit) return command.type === 'check_edit';
  return (
    directive.kind === (command.type === 'claim' ? command.phase : command.type === 'adopt' ? 'plan' : command.type)
  );
}

function perform(draft: Draft, command: WorkCommand): void {
  if (command.type === 'begin') return begin(draft);
  if (command.type === 'stall') return stall(draft, command.cause, command.detail);
  draft.unstall();
  if (command.type === 'check_edit') return checkEdit(draft, command.examined[0]);
  if (command.type === 'adopt') return adopt(draft, command.authored);
  if (command.type === 'plan') return buildPlan(draft, command.examined);
  const step = focusOf(draft.task);
  if (!step) return;
  if (command.type === 'claim') checkAndClaim(draft, step, command.dispatch, command.examined[0]);
  if (command.type === 'settle') settle(draft, step, command.askedAt, command.found);
  if (command.type === 'prepare') {
    const unfit = isAtStart(draft.task) && !draft.task.doubt ? firstUnfit(draft, draft.situation.spent) : undefined;
    if (unfit && unfit.index > step.index) return stopUnfit(draft, unfit);
    if (presumeAtTurn(draft, command.examined[0])) return;
    prepare(draft, command.examined);
    claimAtOnce(draft, step.index, command.dispatch);
  }
}

/** Work that broke off before its claim is simply handed out anew. After the claim, its outcome is unknown. */
function giveUp(draft: Draft, dispatch: number): void {
  const claimed = claimedBy(draft.task, dispatch);
  if (claimed?.attempt.outcome === 'pending') lose(draft, claimed.step, claimed.attempt);
  else if (draft.isCurrent(dispatch)) {
    draft.revoke();
    if ('dispatch' in next(draft.task, draft.now)) draft.set({ starts: draft.task.starts ?? 0 });
  } else watch(draft);
}

/** The workflow waits on a call that it is not making itself. The new number tells that call's worker to wake it. */
function watch(draft: Draft): void {
  const attempt = draft.task.steps.find(isBusy)?.attempts.at(-1);
  if (attempt && draft.isCurrent(attempt.dispatch + 1)) draft.revoke();
}
