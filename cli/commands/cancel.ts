import { withKeptTask } from '../connect/embedded.ts';
import { act, delegateCommand, delegation, type DelegateOptions } from '../options/command.ts';
import { EXIT } from '../process/exit.ts';
import { show } from '../process/output.ts';
import { cancelledLine } from '../render/cancel.ts';
import { hintFor } from '../render/hint.ts';
import { commands } from '../render/layout.ts';

interface Options extends DelegateOptions {
  step?: string;
  rollback?: boolean;
}

export const cancel = delegateCommand('cancel', {
  summary: 'Stop a task before its next effect',
  more: 'It also stops undos that a person asked for and that have not begun. Exits 4 if it came too late for a call that was already under way or, with --step, for that step.',
  examples: ['cancel refund-1042', 'cancel refund-1042 --step mail', 'cancel refund-1042 --rollback'],
})
  .argument('<task>', "the task's id")
  .option('--step <step>', 'the step that you mean to stop, which the answer is then about')
  .option('--rollback', "also undo the steps that are done (default: the plan's on_stop)")
  .option('--no-rollback', 'keep them, and stop a rollback that a person asked for')
  .action(
    act(async (options: Options, id: string) => {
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
    }),
  );
