import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/inputs.ts';
import { BelayerError, type Code } from '../../core/refusal.ts';
import type { RequestView, TaskView } from '../../core/view/schema.ts';
import { visibleLine } from '../../core/view/visible.ts';
import { print } from '../output.ts';
import { para } from '../render/layout.ts';
import { yellow } from '../render/paint.ts';
import { refusalLines } from '../render/refusal.ts';
import { askDecision } from './ask.ts';
import { nextChange } from './changes.ts';
import { prompts, Unanswered } from './prompts.ts';

const OVERTAKEN: readonly Code[] = ['already_decided', 'stale', 'expired'];
const ASK_AGAIN: readonly Code[] = [
  'invalid_parameters',
  'invalid_decision',
  'wrong_phrase',
  'reauth_required',
  'bad_request',
  'forbidden',
];

/** Says what became of a request that was not decided here. */
async function tellSettled(client: Client, id: string): Promise<void> {
  const { decision, status } = await client.request(id);
  const how = decision
    ? `was settled elsewhere: ${decision.action} by ${decision.by}, via ${decision.via}`
    : status === 'expired'
      ? 'has expired'
      : 'no longer applies';
  print([para(yellow(visibleLine(`This request ${how}.`)))]);
}

/** Sends a decision on exactly what was shown. Losing the race for it is news, not an error. */
export async function send(client: Client, request: RequestView, decision: Decision): Promise<TaskView> {
  try {
    return await client.decide(request.id, { digest: request.digest, ...decision });
  } catch (error) {
    if (!(error instanceof BelayerError) || !OVERTAKEN.includes(error.code)) throw error;
    await tellSettled(client, request.id);
    return client.task(request.task);
  }
}

/** Asks in the terminal until the request is settled, here or elsewhere. Undefined if the person leaves it open. */
export async function askAtGate(
  client: Client,
  task: TaskView,
  request: RequestView,
  interrupted: AbortSignal,
): Promise<TaskView | undefined> {
  for (;;) {
    const closed = new AbortController();
    const signal = AbortSignal.any([closed.signal, interrupted]);
    const asked = askDecision(task, request, prompts(signal)).catch((error: unknown) => {
      if (error instanceof Unanswered) return undefined;
      throw error;
    });
    const overtaken = nextChange(client, task, signal, (later) => later.request?.id !== request.id);
    const close = (): void => closed.abort();
    const [decision, later] = await Promise.all([asked.finally(close), overtaken.finally(close)]);
    if (later !== undefined) await tellSettled(client, request.id);
    if (later !== undefined || decision === undefined) return later;
    try {
      return await send(client, request, decision);
    } catch (error) {
      if (!(error instanceof BelayerError) || !ASK_AGAIN.includes(error.code)) throw error;
      print(refusalLines(error.refusal));
    }
  }
}
