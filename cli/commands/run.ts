import { act } from '../command.ts';
import { readPlanFile } from '../data-file.ts';
import { withAnyBelayer } from '../embedded.ts';
import { exitCodeOfTask } from '../exit.ts';
import { follow } from '../follow.ts';
import { hintFor } from '../hint.ts';
import { submit, submitCommand, type SubmitOptions } from '../submit.ts';

interface Options extends SubmitOptions {
  wait?: boolean;
}

export const run = submitCommand('run', {
  summary: 'Plan and apply, asking at each gate',
  more: 'If no dev is running, one runs inside this command. With no terminal nothing is decided: it exits 3 at the first request, or 6 if the task needs attention.',
  examples: ['run plan.yaml', 'run plan.yaml --apply --wait --json'],
})
  .option('--apply', "skip the plan's review, but no step's confirmation")
  .option('--wait', 'with no terminal, wait for others to decide instead of exiting')
  .action(
    act(async (options: Options, path: string) => {
      const { json, wait } = options;
      const file = await readPlanFile(path);
      const task = await withAnyBelayer(options, async (client) => {
        const { id } = await submit(client, file, options);
        return follow(client, id, { json, wait, showPlan: true, hint: hintFor(options) });
      });
      return exitCodeOfTask(task);
    }),
  );
