// Taking in what a recipe or a planner has written. From here on its steps are like any others.
import { withFreeIds } from '../../planner/rename.ts';
import type { Flag } from '../../tool/types.ts';
import { signatureOf } from '../approval/repeats.ts';
import type { Authored } from '../commands.ts';
import { end } from '../ending/end.ts';
import { createStep } from '../intake/create.ts';
import type { Draft } from '../revision.ts';
import type { Step } from '../types.ts';

export function adopt(draft: Draft, authored: Authored): void {
  const { authoring, steps: earlier } = draft.task;
  if (!authoring?.isOwed) return;
  if ('unplanned' in authored) {
    return end(draft, {
      reason: 'failed',
      rollback: false,
      ...authoring.setback?.ending,
      unplanned: authored.unplanned,
    });
  }
  const signatures = new Map(earlier.map(({ id, signature }) => [id, signature]));
  for (const given of withFreeIds(authored.steps, [...signatures.keys()])) {
    const signature = signatureOf(given, signatures);
    signatures.set(given.id, signature);
    const flags = [...given.flags, ...repeatFlags(earlier, signature)];
    draft.append({ ...createStep({ ...given, flags }, draft.task.steps.length), signature });
  }
  const { description, onFailure, onStop } = authored;
  // A later plan cannot change what becomes of the steps that were done under the first.
  if (earlier.length === 0) draft.set({ onFailure, onStop });
  // A goal is shown in the requester's words, never in the planner's.
  if ('recipe' in authoring.source && description !== '') draft.set({ description });
  draft.set({ stage: 'planning', authoring: { ...authoring, isOwed: false, first: earlier.length } });
  draft.emit('plan_written');
}

/** With a flag, no grant or rule can stand in for the person. */
function repeatFlags(earlier: readonly Step[], signature: string): Flag[] {
  const made = earlier.findLast((step) => step.signature === signature && step.attempts.length > 0);
  if (!made || made.traits.effect === 'read') return [];
  return [{ code: 'repeat', message: `It repeats ${made.id}, which ${made.state === 'done' ? 'is done' : 'failed'}.` }];
}
