import { withAnyBelayer } from '../connect/embedded.ts';
import { follow } from '../follow/index.ts';
import { readSubmission, type SubmitOptions } from '../options/submit.ts';
import { exitCodeOfTask } from '../process/exit.ts';
import { hintFor } from '../render/hint.ts';

interface Options extends SubmitOptions {
  wait?: boolean;
}

export async function run(options: Options, path: string | undefined): Promise<number> {
  const { json, wait } = options;
  const submit = await readSubmission(path, options);
  const task = await withAnyBelayer(options, async (client) => {
    const { id } = await submit(client);
    return follow(client, id, { json, wait, showPlan: true, hint: hintFor(options) });
  });
  return exitCodeOfTask(task);
}
