// An edit replaces its request only if the new call could be made. Only a worker can tell, since that takes a dry run.
import { refusal } from '../../errors/refusal.ts';
import type { Edit } from '../../stored/request.ts';
import type { DryRun } from '../commands.ts';
import { secretsOf } from '../content/secrets.ts';
import { stepAt } from '../focus.ts';
import type { Revision } from '../revision.ts';
import type { Step, Task } from '../types.ts';
import { withdrawRequest } from './requests.ts';
import { VerdictSeries } from './verdicts.ts';

export const EDIT_REFUSED = refusal(
  'invalid_parameters',
  'The edit was refused by the dry run or by policy, and the request is still open.',
  'Give other values, or decide on the step as it is.',
);

function changesOf(step: Step, { parameters, typed, by }: Edit): Partial<Omit<Step, 'state'>> {
  return {
    literal: parameters,
    editedFrom: step.editedFrom ?? step.call?.parameters ?? null,
    editedBy: [...new Set([...(step.editedBy ?? []), by.id])],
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

export function checkEdit(revision: Revision, found: DryRun | undefined): void {
  const edit = revision.task.request?.edit;
  if (!edit || found?.index !== edit.index) return revision.revoke();
  if (found.outcome !== 'described') return refuseEdit(revision, 'message' in found ? found.message : '');
  const verdict = new VerdictSeries(revision).verdict({ ...found, step: editedStep(revision.task, edit) });
  if (verdict.outcome === 'deny') return refuseEdit(revision, [...verdict.why, verdict.instead ?? ''].join(' ').trim());
  const step = stepAt(revision.task, edit.index);
  revision.actor = edit.by;
  withdrawRequest(revision, 'edit');
  revision.update(step, changesOf(step, edit));
}

/** The cause is content, so it is kept with the step. */
export function refuseEdit(revision: Revision, cause: string): void {
  const { request, signal } = revision.task;
  if (!request?.edit) return;
  const { edit, ...open } = request;
  const { code, message, remedy } = EDIT_REFUSED;
  const refused = { signal: 'decide', code, message, remedy };
  revision.set({ request: open, ...(signal && edit.by.via === 'signal' && { signal: { ...signal, refused } }) });
  revision.update(edit, { message: `The edit by ${edit.by.id} was refused: ${cause}` });
  revision.revoke();
  revision.actor = edit.by;
  revision.emit('command_refused', { request: open, action: 'edit', refusal: EDIT_REFUSED });
}
