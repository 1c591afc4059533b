import { refuse } from '../../core/errors/refusal.ts';
import { relative } from '../../core/values/time.ts';
import { withKeptTask } from '../connect/embedded.ts';
import { delegation, type DelegateOptions } from '../options/command.ts';
import { show } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { commands, para, prose } from '../render/layout.ts';
import { bold } from '../render/paint.ts';
import { stagedStep } from '../render/task.ts';

export async function release(options: DelegateOptions, id: string, step: string | undefined): Promise<void> {
  const hint = hintFor(options);
  await withKeptTask(options, { worker: false }, async (client) => {
    if (step === undefined) {
      const staged = stagedStep(await client.task(id));
      if (staged === undefined) refuse('not_staged', `No step of ${id} is staged.`, `See "${hint('status', id)}".`);
      refuse('bad_request', 'Name the step to release.', `For the one staged now: ${hint('release', id, staged.id)}`);
    }
    const task = await client.release(id, { step, ...delegation(options) });
    const { summary = step, runs_at: runsAt = null } = task.plan.steps.find((each) => each.id === step) ?? {};
    const isHeld = runsAt !== null && Date.parse(runsAt) > Date.now() + 1000;
    show(options, task, () => [
      para(`${bold('Released:')} ${prose(summary)}`),
      ...(isHeld ? [para(`It still has to cool off, and runs ${relative(runsAt)}.`)] : []),
      ...commands([['To follow the task', hint('status', id, ['--follow'])]]),
    ]);
    return task;
  });
}
