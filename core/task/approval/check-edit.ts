// An edit replaces its request only if the new call could be made. Only a worker can tell, since that takes a dry run.
import { refusal } from '../../errors/refusal.ts';
import type { Examined } from '../commands.ts';
import { secretsOf } from '../content/secrets.ts';
import { stepAt } from '../focus.ts';
import type { Draft } from '../revision.ts';
import type { Edit, Step, Task } from '../types.ts';
import { withdrawRequest } from './requests.ts';
import { Judge } from './verdicts.ts';

export const EDIT_REFUSED = refusal(
  'invalid_parameters',
  'The edit was refused by the dry run or by policy, and the request is still open.',
  'Give other values, or decide on the step as it is.',
);

function changesOf(step: Step, { parameters, typed }: Edit): Partial<Omit<Step, 'state'>> {
  return {
    literal: parameters,
    editedFrom: step.editedFrom ?? step.call?.parameters ?? null,
    typed: [...step.typed, ...typed],
    secrets: [...secretsOf(step)],
    call: null,
    mustAsk: true,
    changes: [],
    message: null,
  };
}

/** The step as the edit would make it. */
export function editedStep(task: Task, edit: Edit): Step {
  const step = stepAt(task, edit.index);
  return { ...step, ...changesOf(step, edit) };
}

export function checkEdit(draft: Draft, found: Examined | undefined): void {
  const edit = draft.task.request?.edit;
  if (!edit || found?.index !== edit.index) return draft.revoke();
  if (found.outcome !== 'described') return refuseEdit(draft, 'message' in found ? found.message : '');
  const verdict = new Judge(draft).verdict({ ...found, step: editedStep(draft.task, edit) });
  if (verdict.outcome === 'deny') return refuseEdit(draft, [...verdict.why, verdict.instead ?? ''].join(' ').trim());
  const step = stepAt(draft.task, edit.index);
  draft.actor = edit.by;
  withdrawRequest(draft, 'edit');
  draft.update(step, changesOf(step, edit));
}

/** The cause is content, so it is kept with the step. */
export function refuseEdit(draft: Draft, cause: string): void {
  const { request, signal } = draft.task;
  if (!request?.edit) return;
  const { edit, ...open } = request;
  const { code, message, remedy } = EDIT_REFUSED;
  const refused = { signal: 'decide', code, message, remedy };
  draft.set({ request: open, ...(signal && edit.by.via === 'signal' && { signal: { ...signal, refused } }) });
  draft.update(edit, { message: `The edit by ${edit.by.id} was refused: ${cause}` });
  draft.revoke();
  draft.actor = edit.by;
  draft.emit('command_refused', { request: open, action: 'edit', refusal: EDIT_REFUSED });
}
