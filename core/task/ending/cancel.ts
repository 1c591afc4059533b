// Stopping a task from outside, and what whoever stops it is told.
import { SYSTEM } from '../../actor.ts';
import type { CancelResult } from '../../api/views.ts';
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { distinct } from '../../values/json.ts';
import { count, listed } from '../../values/prose.ts';
import { mayUndo } from '../approval/authority.ts';
import { closeRequest } from '../approval/requests.ts';
import type { CancelCommand, Transition } from '../commands.ts';
import { currentSteps, isInDoubt, rollsBackOnStop, stepAt, stepNamed, triesOf } from '../focus.ts';
import { isBusy, isUnsure, phaseOf, PHASES } from '../moves.ts';
import { everyStep, itemsOf, pagesOf, placeOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import { countTagged, hasCall, hasFailed, hasTagged, tagged } from '../standing.ts';
import type { Ending, Step, Task } from '../types.ts';
import { end, stopRollback } from './end.ts';

export function cancel(revision: Revision, { rollback, step: named }: CancelCommand): Refusal | undefined {
  const { task } = revision;
  if (named !== undefined && !stepNamed(task, named)) {
    return refusal('not_found', `The task has no step ${named}, and was not cancelled.`, 'Name one of its steps.');
  }
  if (task.stage === 'ended') return undefined;
  if (task.ending) cancelEnding(revision, task.ending, rollback);
  else cancelLive(revision, rollback ?? rollsBackOnStop(task), null);
  return undefined;
}

function cancelLive(revision: Revision, rollback: boolean, note: string | null): void {
  const { task } = revision;
  const outcome = task.steps.some((step) => mayHaveEffect(task, step)) ? 'too_late' : 'cancelled';
  revision.set({ cancel: outcome });
  revision.emit('task_cancelled', { action: outcome });
  stop(revision, { reason: 'cancelled', by: revision.actor.id, rollback, note });
}

/** Once a task is ending, its parent has no say in it: an undo that a person asked for goes on. */
export function cancelUnwanted(revision: Revision): void {
  const note = 'The Temporal workflow that submitted it has cancelled it, or has closed.';
  if (!revision.task.ending) cancelLive(revision, rollsBackOnStop(revision.task), note);
}

/** No step is left to stop, but a rollback can be asked for, and undos that a person asked for can be stopped. */
function cancelEnding(revision: Revision, ending: Ending, rollback: boolean | undefined): void {
  const { task, actor } = revision;
  if (rollback && !isUndoing(task)) {
    if (ending.rollback || ending.reason === 'completed') return;
    revision.set({ ending: { ...ending, rollback } });
    return revision.emit('task_cancelled', { action: 'rollback' });
  }
  // A rollback is stopped only in so many words, or the repeat of a cancel would stop the rollback that it began.
  // It need have no undo queued yet: those wait for the call that is under way.
  const isAsked = isUndoing(task)
    ? !rollback && task.steps.some((step) => hasCall(task, step, 'queued'))
    : rollback === false && ending.rollback && ending.by !== null;
  if (!isAsked || actor === SYSTEM || mayUndo(actor, task)) return;
  stopRollback(revision);
  const outcome = revision.task.steps.some((step) => mayHaveEffect(revision.task, step)) ? 'too_late' : 'cancelled';
  revision.set({ cancel: task.cancel ?? outcome });
  revision.emit('task_cancelled', { action: 'undo' });
}

/** It had ended, and was reopened for an undo. */
function isUndoing({ stage, undoUntil }: Task): boolean {
  return stage === 'ending' && undoUntil !== null;
}

/** Its workflow was terminated, which asks for nothing more to be done: not even a rollback. */
export function terminate(revision: Revision, heard: number): void {
  const { ending, stage, openedIn = 0 } = revision.task;
  if (stage === 'ended' || heard < openedIn) return;
  revision.emit('task_cancelled', { action: 'terminated' });
  if (!ending) stop(revision, { reason: 'terminated', by: null, rollback: false, note: null });
  stopRollback(revision);
  revision.set({ openedIn: revision.task.version });
}

function stop(revision: Revision, ending: Omit<Ending, 'step'>): void {
  if (revision.task.request?.kind !== 'unknown_outcome') closeRequest(revision, 'stale');
  end(revision, ending);
}

/** Whether its call or its undo may have happened, or may yet, although it is not known to be done. */
function mayHaveEffect(task: Task, step: Step): boolean {
  if (step.traits.effect === 'read') return false;
  if (pagesOf(task, step)) {
    const isPartlyMade = step.state !== 'done' && hasTagged(task, step, 'claimed');
    return isPartlyMade || itemsOf(task, step).some((item) => item.some((each) => mayHaveEffect(task, each)));
  }
  const isUnheard = step.state === 'cleared' && triesOf(step).some(({ outcome }) => outcome === 'unknown');
  // Only the tool's own word rules out a late landing: a frozen worker may still be about to send.
  const isHearsay = step.attempts.some(
    ({ phase, outcome, source }) => outcome === 'failed' && source !== 'tool' && step.state !== PHASES[phase].done,
  );
  const isForgotten = isInDoubt(task, step, 'apply') && !step.attempts.some(({ outcome }) => outcome === 'done');
  const isUnsettled = isBusy(step) || isUnsure(step) || step.disputed !== null;
  return isUnsettled || isUnheard || isForgotten || isHearsay;
}

type Answer = Omit<CancelResult, 'task'>;

/** The answer to a cancel that has been carried out. It holds ids and fixed words only. */
export function answerToCancel(
  { task, events }: Transition,
  { step: named, rollback }: Omit<CancelCommand, 'type'>,
): Answer {
  const stopped = distinct(
    events.flatMap(({ name, step }) => (name === 'undo_stopped' && step ? [stepAt(task, placeOf(step)).id] : [])),
  );
  const step = named === undefined ? undefined : stepNamed(task, named);
  const undos = undoNews(task, stopped);
  const { outcome, message } = step ? aboutStep(task, step, stopped) : aboutTask(task, stopped, undos.length > 0);
  // An earlier cancel may have been in time for the calls. This one also asks that no undo follow.
  const isLateForUndo = !step && rollback === false && !isFreeOfUndos(task);
  const isRollbackStopped = events.some(({ name, action }) => name === 'task_cancelled' && action === 'undo');
  if (undos.length === 0 && isRollbackStopped) undos.push('The rollback was stopped.');
  else if (undos.length === 0 && isLateForUndo && outcome === 'cancelled')
    undos.push('It is too late to stop the rollback.');
  return {
    outcome: isLateForUndo ? 'too_late' : outcome,
    message: [message, ...setNews(task), ...undos].filter(Boolean).join(' '),
  };
}

/** No undo has gone out, and none will unless a person asks for it anew. */
function isFreeOfUndos(task: Task): boolean {
  if (task.stage === 'ending' && task.ending?.rollback) return false;
  return !task.steps.some(
    (step) =>
      hasCall(task, step, 'queued') ||
      hasCall(task, step, 'stuck') ||
      mayBeUndone(task, step) ||
      mayHaveEffect(task, step),
  );
}

/** How far each set had got that did not run to its end. */
function setNews(task: Task): string[] {
  const wentOut = (step: Step): boolean =>
    step.traits.effect !== 'read' && step.attempts.some(({ notApplied }) => !notApplied);
  return currentSteps(task)
    .filter((step) => step.state !== 'done' && hasTagged(task, step, 'claimed'))
    .map((set) => {
      const [out, cut] = [
        tagged(task, set, 'claimed').filter((item) => item.some(wentOut)),
        tagged(task, set, 'stopped'),
      ];
      const [partly, failed] = [cut.filter((item) => item.some(wentOut)).length, countTagged(task, set, 'is_failed')];
      const stopped = cut.length - partly;
      const rest = (partly > 0 ? ` (${partly} only in part)` : '') + (failed > 0 ? `, ${failed} failed` : '');
      return `Of the set ${set.id}, ${count(out.length, 'item')} went out${rest}, and ${stopped} ${stopped === 1 ? 'was' : 'were'} stopped.`;
    });
}

function isMade(step: Step): boolean {
  return step.state === 'done' || phaseOf(step) === 'undo';
}

/** Whether some undo of it has gone out, other than one that a failed item has had for its own failure. */
function mayBeUndone(task: Task, step: Step): boolean {
  const wentOut = ({ attempts }: Step): boolean =>
    attempts.some(({ phase, notApplied }) => phase === 'undo' && !notApplied);
  if (!pagesOf(task, step)) return wentOut(step);
  return itemsOf(task, step).some((item) =>
    item.some((each) => wentOut(each) && !(each.state === 'undone' && hasFailed(item))),
  );
}

function aboutStep(task: Task, step: Step, stopped: readonly string[]): Answer {
  if (stopped.includes(step.id)) return { outcome: mayBeUndone(task, step) ? 'too_late' : 'cancelled', message: '' };
  const mayHaveRun = (each: Step): boolean => isMade(each) || mayHaveEffect(task, each);
  if (!mayHaveRun(step)) {
    // An optional step can come to nothing while the plan goes on.
    const later = task.steps.slice(step.index + 1).findLast(mayHaveRun);
    const rest = later
      ? `. The later step ${later.id} has run, or may have. No further step will begin.`
      : ', nor will any later one.';
    return { outcome: 'cancelled', message: `The step ${step.id} will not run${rest}` };
  }
  const how = isMade(step) ? 'had already run' : 'was already under way, or may have run';
  return { outcome: 'too_late', message: `The step ${step.id} ${how}. No later step will run.` };
}

function aboutTask(task: Task, stopped: readonly string[], hasUndoNews: boolean): Answer {
  const outcome = task.cancel ?? 'too_late';
  if (stopped.length > 0 || isUndoing(task)) return { outcome, message: '' };
  if (outcome === 'cancelled') return { outcome, message: 'No further step will run.' };
  if (task.cancel !== null)
    return { outcome, message: 'A call was already under way, or may have been made. No later step will run.' };
  const message = task.stage === 'ended' ? 'The task had ended' : 'The task had already stopped';
  return { outcome, message: `${message}${hasUndoNews ? '.' : ', and nothing was changed.'}` };
}

/** What became of each undo, and why those that go on were not stopped. */
function undoNews(task: Task, stopped: readonly string[]): string[] {
  const steps = everyStep(task);
  const idsIn = (...states: Step['state'][]): string[] =>
    distinct(
      steps.filter(({ state, kept }) => states.includes(state) && !kept).map((step) => stepAt(task, placeOf(step)).id),
    );
  const isChosen = isUndoing(task) || task.ending?.by;
  const why = isChosen
    ? 'A person can stop that, by a cancel with rollback set to false.'
    : 'A cancel does not stop the rollback that follows a failure or an expiry.';
  const isPartlyOut = (id: string): boolean => task.steps.some((step) => step.id === id && mayBeUndone(task, step));
  const news: [readonly string[], (ids: string) => string][] = [
    [stopped.filter((id) => !isPartlyOut(id)), (ids) => `The undo of ${ids} was stopped, so that still stands.`],
    [
      stopped.filter(isPartlyOut),
      (ids) => `The rest of the undo of ${ids} was stopped. Some of it has been made, or may have.`,
    ],
    [idsIn('undoing', 'undo_unknown'), (ids) => `The undo of ${ids} had begun, and cannot be called back.`],
    [idsIn('undo_failed'), (ids) => `The undo of ${ids} has failed, and waits for the answer to its request.`],
    [idsIn('undo_due'), (ids) => `The undo of ${ids} is still to come. ${why}`],
  ];
  return news.flatMap(([ids, say]) => (ids.length > 0 ? [say(listed(ids, 5))] : []));
}
