import type { RawSignal, Reply } from '../core/protocol.ts';
import { needsVetting, vet } from '../core/task/answers/vet.ts';
import { readSignal } from '../core/task/intake/signal.ts';
import { command, reply, taskOf, type Context } from './context.ts';

export async function signal(context: Context, raw: RawSignal): Promise<Reply> {
  const { name, actor, content: given } = readSignal(raw);
  const content =
    'decision' in given && needsVetting(given)
      ? await vet(context.ledger.settings.catalogue, (await taskOf(context)).task, given)
      : given;
  return reply(
    context,
    await command(context, { type: 'signal', name, run: raw.run, number: raw.number, content }, {}, actor),
  );
}
