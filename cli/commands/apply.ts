import { withAnyBelayer } from '../connect/embedded.ts';
import { built } from '../follow/changes.ts';
import { follow } from '../follow/index.ts';
import { act, delegateCommand, delegation, type DelegateOptions } from '../options/command.ts';
import { exitCodeOfTask } from '../process/exit.ts';
import { hintFor } from '../render/hint.ts';

interface Options extends DelegateOptions {
  wait?: boolean;
}

export const apply = delegateCommand('apply', {
  summary: 'Start a plan that was shown, and follow it',
  more: "This approves the plan, and never a step's confirmation. A task that has started is only followed.",
  examples: ['apply refund-1042'],
})
  .argument('<task>', 'the id that belayer plan printed')
  .option('--wait', 'with no terminal, wait for others to decide instead of exiting')
  .action(
    act(async (options: Options, id: string) => {
      const task = await withAnyBelayer(options, async (client) => {
        const { request } = await built(client, await client.task(id));
        // A plan that replaces another is not the one that was shown, so it is put to the person like any gate.
        if (request?.kind === 'plan' && request.difference === null) {
          await client.decide(request.id, { action: 'approve', digest: request.digest, ...delegation(options) });
        }
        return follow(client, id, { json: options.json, wait: options.wait, hint: hintFor(options) });
      });
      return exitCodeOfTask(task);
    }),
  );
