import { act, delegateCommand, delegation, type DelegateOptions } from '../command.ts';
import { withKeptTask } from '../embedded.ts';
import { EXIT } from '../exit.ts';
import { TOO_LATE } from '../follow/wait.ts';
import { hintFor } from '../hint.ts';
import { show } from '../output.ts';
import { commands, para } from '../render/layout.ts';
import { bold, yellow } from '../render/paint.ts';

interface Options extends DelegateOptions {
  rollback?: boolean;
}

export const cancel = delegateCommand('cancel', {
  summary: 'Stop a task before its next effect',
  more: 'Exits 4 if it came too late for a call that was already under way.',
  examples: ['cancel refund-1042', 'cancel refund-1042 --rollback'],
})
  .argument('<task>', "the task's id")
  .option('--rollback', "also undo the steps that are done (default: the plan's on_stop)")
  .option('--no-rollback', 'keep them')
  .action(
    act(async (options: Options, id: string) => {
      let inTime = false;
      await withKeptTask(options, { worker: false }, async (client) => {
        const result = await client.cancel(id, { rollback: options.rollback, ...delegation(options) });
        inTime = result.outcome === 'cancelled';
        show(options, result, () => [
          para(inTime ? `${bold('Cancelled.')} No further step of ${result.task.id} will run.` : yellow(TOO_LATE)),
          ...commands([['To see what stands', hintFor(options)('status', result.task.id)]]),
        ]);
        return result.task;
      });
      return inTime ? EXIT.done : EXIT.refused;
    }),
  );
