import { withAnyBelayer } from '../connect/embedded.ts';
import { built } from '../follow/changes.ts';
import { follow } from '../follow/index.ts';
import { delegation, type DelegateOptions } from '../options/command.ts';
import { exitCodeOfTask } from '../process/exit.ts';
import { hintFor } from '../render/hint.ts';

interface Options extends DelegateOptions {
  wait?: boolean;
}

export async function apply(options: Options, id: string): Promise<number> {
  const task = await withAnyBelayer(options, async (client) => {
    const { request } = await built(client, await client.task(id));
    // A plan that replaces another is not the one that was shown, so it is put to the person like any gate.
    if (request?.kind === 'plan' && request.difference === null) {
      await client.decide(request.id, { action: 'approve', digest: request.digest, ...delegation(options) });
    }
    return follow(client, id, { json: options.json, wait: options.wait, hint: hintFor(options) });
  });
  return exitCodeOfTask(task);
}
