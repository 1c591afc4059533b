import { hasEnded } from '../../core/api/views.ts';
import { withKeptTask } from '../connect/embedded.ts';
import { follow } from '../follow/index.ts';
import { act, delegateCommand, delegation, type DelegateOptions } from '../options/command.ts';
import { EXIT, exitCodeOfTask } from '../process/exit.ts';
import { hintFor } from '../render/hint.ts';

export const undo = delegateCommand('undo', {
  summary: 'Take back steps of a task that has ended',
  more: 'Newest first. Exits 0 once they are undone, and 6 if an undo needs attention.',
  examples: ['undo dinner-7', 'undo dinner-7 booking'],
})
  .argument('<task>', "the task's id")
  .argument('[steps...]', 'which steps (default: all that can be undone)')
  .action(
    act(async (options: DelegateOptions, id: string, steps: string[]) => {
      const task = await withKeptTask(options, { worker: true }, async (client) => {
        await client.undo(id, { ...(steps.length > 0 && { steps }), ...delegation(options) });
        return follow(client, id, { json: options.json, hint: hintFor(options) });
      });
      return hasEnded(task) ? EXIT.done : exitCodeOfTask(task);
    }),
  );
