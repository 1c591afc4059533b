import { withKeptTask } from '../connect/embedded.ts';
import { delegation, type DelegateOptions } from '../options/command.ts';
import { EXIT } from '../process/exit.ts';
import { show } from '../process/output.ts';
import { cancelledLine } from '../render/cancel.ts';
import { hintFor } from '../render/hint.ts';
import { commands } from '../render/layout.ts';

interface Options extends DelegateOptions {
  step?: string;
  rollback?: boolean;
}

export async function cancel(options: Options, id: string): Promise<number> {
  let inTime = false;
  await withKeptTask(options, { worker: false }, async (client) => {
    const result = await client.cancel(id, {
      step: options.step,
      rollback: options.rollback,
      ...delegation(options),
    });
    inTime = result.outcome === 'cancelled';
    show(options, result, () => [
      cancelledLine(result),
      ...commands([['To see what stands', hintFor(options)('status', result.task.id)]]),
    ]);
    return result.task;
  });
  return inTime ? EXIT.done : EXIT.refused;
}
