import { hasEnded } from '../../core/api/views.ts';
import { withKeptTask } from '../connect/embedded.ts';
import { follow } from '../follow/index.ts';
import { delegation, type DelegateOptions } from '../options/command.ts';
import { EXIT, exitCodeOfTask } from '../process/exit.ts';
import { hintFor } from '../render/hint.ts';

export async function undo(options: DelegateOptions, id: string, steps: string[]): Promise<number> {
  const task = await withKeptTask(options, { worker: true }, async (client) => {
    await client.undo(id, { ...(steps.length > 0 && { steps }), ...delegation(options) });
    return follow(client, id, { json: options.json, hint: hintFor(options) });
  });
  return hasEnded(task) ? EXIT.done : exitCodeOfTask(task);
}
