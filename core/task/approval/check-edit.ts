// An edit replaces its request only if every new call could be made. Only a worker can tell, since that takes dry runs.
import type { Actor } from '../../actor.ts';
import { refusal } from '../../errors/refusal.ts';
import { demandsOf } from '../../policy/limits.ts';
import type { Edit, StepEdit } from '../../stored/request.ts';
import type { DryRun } from '../commands.ts';
import { secretsOf } from '../content/secrets.ts';
import { stepAt } from '../focus.ts';
import type { Revision } from '../revision.ts';
import type { Step, Task } from '../types.ts';
import { withdrawRequest } from './requests.ts';
import { proposalOf, VerdictSeries, type Candidate } from './verdicts.ts';

export const EDIT_REFUSED = refusal(
  'invalid_parameters',
  'The edit was refused by the dry run or by policy, and the request is still open.',
  'Give other values, or decide on the step as it is.',
);

function changesOf(step: Step, { parameters, typed }: StepEdit, by: Actor): Partial<Omit<Step, 'state'>> {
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

/** The steps as the edit would make them. */
export function editedSteps(task: Task, { steps, by }: Edit): Step[] {
  return steps.map((edit) => {
    const step = stepAt(task, edit.index);
    return { ...step, ...changesOf(step, edit, by) };
  });
}

/** By each limit's key, how much more the new call would use than its step has reserved. Negative if it uses less. */
function growthOf({ task, prefetched }: Revision, candidate: Candidate): Map<string, number> {
  const demands = demandsOf(prefetched.policy, proposalOf(task, candidate, prefetched));
  const growth = new Map(demands.map(({ key, amount }) => [key, amount]));
  for (const { key, amount, pace } of candidate.step.verdict.charges) {
    if (!pace) growth.set(key, (growth.get(key) ?? 0) - amount);
  }
  return growth;
}

/**
 * Each call is judged as if the edits before it had been taken. Room that a later edit frees counts too, so that an
 * amount can be moved from one step to another in either direction.
 */
function firstDenied(revision: Revision, candidates: readonly Candidate[]): { step: Step; cause: string } | undefined {
  const growths = candidates.map((candidate) => growthOf(revision, candidate));
  for (const [position, candidate] of candidates.entries()) {
    const series = new VerdictSeries(revision);
    for (const [other, growth] of growths.entries()) {
      for (const [key, amount] of growth) {
        if (other < position || (other > position && amount < 0)) series.adjust(key, amount);
      }
    }
    const { outcome, why, instead } = series.verdict(candidate);
    if (outcome === 'deny') return { step: candidate.step, cause: [...why, instead ?? ''].join(' ').trim() };
  }
  return undefined;
}

export function checkEdit(revision: Revision, dryRuns: readonly DryRun[]): void {
  const edit = revision.task.request?.edit;
  if (!edit) return revision.revoke();
  const candidates: Candidate[] = [];
  for (const step of editedSteps(revision.task, edit)) {
    const found = dryRuns.find(({ index }) => index === step.index);
    if (!found) return revision.revoke();
    if (found.outcome !== 'described') return refuseEdit(revision, 'message' in found ? found.message : '', step);
    candidates.push({ ...found, step });
  }
  const denied = firstDenied(revision, candidates);
  if (denied) return refuseEdit(revision, denied.cause, denied.step);
  revision.actor = edit.by;
  withdrawRequest(revision, 'edit');
  for (const each of edit.steps) revision.update(each, changesOf(stepAt(revision.task, each.index), each, edit.by));
}

/**
 * The cause is content, so it is kept with the step at fault, or with the first edited one if none is at fault. The
 * request's other steps lose the cause of any earlier refusal, so that it cannot be taken for this one's.
 */
export function refuseEdit(revision: Revision, cause: string, atFault?: Step): void {
  const { request, signal } = revision.task;
  if (!request?.edit) return;
  const { edit, ...open } = request;
  const { code, message, remedy } = EDIT_REFUSED;
  const refused = { signal: 'decide', code, message, remedy };
  revision.set({ request: open, ...(signal && edit.by.via === 'signal' && { signal: { ...signal, refused } }) });
  const because = atFault && request.steps.length > 1 ? ` because of the step ${atFault.id}` : '';
  const said = `The edit by ${edit.by.id} was refused${because}: ${cause}`;
  const keeper = atFault ?? edit.steps[0];
  for (const index of request.steps) revision.update({ index }, { message: index === keeper?.index ? said : null });
  revision.revoke();
  revision.actor = edit.by;
  revision.emit('command_refused', { request: open, action: 'edit', refusal: EDIT_REFUSED });
}
