import { withAnyBelayer } from '../connect/embedded.ts';
import { follow } from '../follow/index.ts';
import { act } from '../options/command.ts';
import { readSubmission, submitCommand, type SubmitOptions } from '../options/submit.ts';
import { exitCodeOfTask } from '../process/exit.ts';
import { hintFor } from '../render/hint.ts';

interface Options extends SubmitOptions {
  wait?: boolean;
}

export const run = submitCommand('run', {
  summary: 'Plan and apply, asking at each gate',
  more: 'If no dev is running, one runs inside this command. With no terminal nothing is decided: it exits 3 at the first request, or 6 if the task needs attention.',
  examples: ['run plan.yaml', 'run plan.yaml --apply --wait --json', 'run --goal "Refund order O1"'],
})
  .option('--apply', "skip the plan's review, but no step's confirmation")
  .option('--wait', 'with no terminal, wait for others to decide instead of exiting')
  .action(
    act(async (options: Options, path: string | undefined) => {
      const { json, wait } = options;
      const submit = await readSubmission(path, options);
      const task = await withAnyBelayer(options, async (client) => {
        const { id } = await submit(client);
        return follow(client, id, { json, wait, showPlan: true, hint: hintFor(options) });
      });
      return exitCodeOfTask(task);
    }),
  );
