import type { Client } from '../../client/client.ts';
import type { UndoOptions } from '../../core/api/inputs.ts';
import { hasEnded } from '../../core/api/views.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor } from '../../core/view/offers.ts';
import { withKeptTask } from '../connect/embedded.ts';
import { follow } from '../follow/index.ts';
import { prompts } from '../follow/prompts.ts';
import { delegation, type DelegateOptions } from '../options/command.ts';
import { EXIT, exitCodeOfTask, Unanswered } from '../process/exit.ts';
import { isInteractive, print } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { para } from '../render/layout.ts';
import { yellow } from '../render/paint.ts';

/** If a step that would stand needs one that is undone, says so, and in a terminal asks whether to go on. */
async function warn(client: Client, id: string, { steps, on_behalf_of }: UndoOptions, json: boolean): Promise<void> {
  const warnings = offerFor(await client.outlook(id, { steps, on_behalf_of }), 'undo')?.warnings ?? [];
  if (warnings.length === 0) return;
  print(
    warnings.map((warning) => para(yellow(visibleLine(warning)))),
    process.stderr,
  );
  if (json || !isInteractive()) return;
  const choices = [
    { label: 'No', value: false },
    { label: 'Yes', value: true },
  ];
  if (!(await prompts().choose('Undo all the same?', choices))) throw new Unanswered();
}

export async function undo(options: DelegateOptions, id: string, steps: string[]): Promise<number> {
  const task = await withKeptTask(options, { worker: true }, async (client) => {
    const asked = { ...(steps.length > 0 && { steps }), ...delegation(options) };
    await warn(client, id, asked, options.json === true);
    await client.undo(id, asked);
    return follow(client, id, { json: options.json, hint: hintFor(options) });
  });
  return hasEnded(task) ? EXIT.done : exitCodeOfTask(task);
}
