import type { RawSignal, Reply } from '../core/protocol.ts';
import { vetEdit } from '../core/task/edit.ts';
import { readSignal } from '../core/task/signal.ts';
import { command, reply, taskOf, type Context } from './context.ts';

export async function signal(context: Context, raw: RawSignal): Promise<Reply> {
  const { name, actor, content: given } = readSignal(raw);
  const isEdit = 'decision' in given && given.decision.action === 'edit';
  const content = isEdit
    ? await vetEdit(context.ledger.settings.catalogue, (await taskOf(context)).task, given)
    : given;
  return reply(
    context,
    await command(context, { type: 'signal', name, run: raw.run, number: raw.number, content }, {}, actor),
  );
}
