// Why a task ended or was set back, in words, and what can be done now.
import type { Report } from '../api/views.ts';
import { maskText } from '../mask/mask.ts';
import type { Locks } from '../stored/wait.ts';
import { listed, sentence } from '../values/prose.ts';
import { maskerOf } from './content/secrets.ts';
import { stepAt } from './focus.ts';
import type { Ending, Task } from './types.ts';

export function explain(
  task: Task,
  { reason, by, note, step: position }: Ending,
  someStands: boolean,
): Pick<Report, 'message' | 'instead'> {
  const step = position === null ? undefined : stepAt(task, position);
  const what = step ? `the step ${step.id}` : 'the plan';
  const hide = step ? maskerOf(step) : maskText;
  const careful = someStands ? ' Leave what stands out of any new plan, or it happens twice.' : '';
  if (reason === 'completed') return { message: 'The task is complete.', instead: null };
  if (reason === 'rejected') {
    const message = `${by} rejected ${what}${note === null ? '.' : `: ${sentence(hide(note))}`}`;
    return {
      message,
      instead: `Do not submit the same again. Ask what is wanted, or propose something else.${careful}`,
    };
  }
  if (reason === 'expired') {
    return {
      message: `Nobody answered in time about ${what}.`,
      instead: `That is not a no. Ask whether it is still wanted.${careful}`,
    };
  }
  if (reason === 'cancelled' || reason === 'terminated') {
    const message =
      reason === 'cancelled' ? (note ?? `${by} cancelled the task.`) : 'Its workflow was terminated in Temporal.';
    return { message, instead: `Go on only if a person asks for it.${careful}` };
  }
  if (task.steps.length === 0) {
    return { message: 'No plan was made, and nothing was done.', instead: 'Mend the cause, or submit a plan.' };
  }
  if (!step) return { message: 'Its plan was not begun.', instead: `Mend the cause, and submit it anew.${careful}` };
  if (step.state !== 'failed' && step.state !== 'denied') {
    const message = `The plan ended when ${what} was judged to have failed, but it had happened.`;
    return { message, instead: 'Do not repeat that call. Submit the remaining steps if they are still wanted.' };
  }
  const isErased = task.erasure !== undefined && step.message === null;
  const cause = isErased ? '.' : `: ${sentence(hide(step.message ?? 'no cause was given'))}`;
  const message = `The step ${step.id} ${reason === 'denied' ? 'was denied' : 'failed'}${cause}`;
  return { message, instead: `${hide(step.instead ?? '')}${careful}`.trim() || null };
}

/** Why a task gave up its place in the line for its locks. */
export function keptTooLong({ names }: Locks): string {
  return `another task kept one of its locks (${listed(names, 5)}) for too long`;
}
