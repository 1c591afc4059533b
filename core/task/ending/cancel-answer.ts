// What whoever cancels a task is told.
import type { CancelResult } from '../../api/views.ts';
import { distinct } from '../../values/json.ts';
import { count, listed } from '../../values/prose.ts';
import type { CancelCommand, Transition } from '../commands.ts';
import { currentSteps, stepAt, stepNamed } from '../focus.ts';
import { phaseOf } from '../moves.ts';
import { everyStep, placeOf } from '../pages.ts';
import { countTagged, hasCall, hasTagged, tagged } from '../standing.ts';
import type { Step, Task } from '../types.ts';
import { followsFailedItem, isUndoing, mayHaveEffect } from './cancel.ts';
import { mayBeUndone } from './undo.ts';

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
  if (rollback && outcome === 'cancelled' && task.stage === 'ended' && !task.ending?.rollback)
    undos.push('The task had ended, so no rollback was begun. Ask for an undo to take its steps back.');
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
  const idsIn = (states: Step['state'][], test: (step: Step) => boolean = () => true): string[] =>
    distinct(
      steps
        .filter((step) => states.includes(step.state) && !step.kept && test(step))
        .map((step) => stepAt(task, placeOf(step)).id),
    );
  const isChosen = (step: Step): boolean =>
    isUndoing(task) || (Boolean(task.ending?.by) && !followsFailedItem(task, step));
  const toCome = (why: string) => (ids: string) => `The undo of ${ids} is still to come. ${why}`;
  const isPartlyOut = (id: string): boolean => task.steps.some((step) => step.id === id && mayBeUndone(task, step));
  const news: [readonly string[], (ids: string) => string][] = [
    [stopped.filter((id) => !isPartlyOut(id)), (ids) => `The undo of ${ids} was stopped, so that still stands.`],
    [
      stopped.filter(isPartlyOut),
      (ids) => `The rest of the undo of ${ids} was stopped. Some of it has been made, or may have.`,
    ],
    [idsIn(['undoing', 'undo_unknown']), (ids) => `The undo of ${ids} had begun, and cannot be called back.`],
    [idsIn(['undo_failed']), (ids) => `The undo of ${ids} has failed, and waits for the answer to its request.`],
    [idsIn(['undo_due'], isChosen), toCome('A person can stop that, by a cancel with rollback set to false.')],
    [
      idsIn(['undo_due'], (step) => !isChosen(step)),
      toCome('A cancel does not stop the rollback that follows a failure or an expiry.'),
    ],
  ];
  return news.flatMap(([ids, say]) => (ids.length > 0 ? [say(listed(ids, 5))] : []));
}
