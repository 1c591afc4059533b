import type { RawSignal, Reply } from '../core/protocol.ts';
import { readSignal } from '../core/task/intake/signal.ts';
import { vetted } from '../ledger/tasks/vet.ts';
import { command, reply, taskOf, type Context } from './context.ts';

export async function signal(context: Context, raw: RawSignal): Promise<Reply> {
  const { name, actor, content: given } = readSignal(raw);
  const bringsValues = 'type' in given && (given.type === 'decide' || given.type === 'event');
  const content = bringsValues ? await vetted(context.ledger, given, () => taskOf(context)) : given;
  return reply(
    context,
    await command(context, { type: 'signal', name, run: raw.run, number: raw.number, content }, {}, actor),
  );
}
