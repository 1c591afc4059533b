import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/api/inputs.ts';
import type { Outlook } from '../../core/api/outlook.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { ItemView } from '../../core/api/sets.ts';
import type { TaskView } from '../../core/api/views.ts';
import { BelayerError, type Code } from '../../core/errors/refusal.ts';
import { leadingAction } from '../../core/task/answers/leading.ts';
import { sameJson, toJson } from '../../core/values/json.ts';
import { listed } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { whyEditRefused } from '../../core/view/edit-refusal.ts';
import { offerFor } from '../../core/view/offers.ts';
import { Unanswered } from '../process/exit.ts';
import { print } from '../process/output.ts';
import { para, prose } from '../render/layout.ts';
import { barredLines } from '../render/offers.ts';
import { yellow } from '../render/paint.ts';
import { refusalLines } from '../render/refusal.ts';
import { revealedLines } from '../render/request.ts';
import { askApproval, askDecision, type Lookups } from './ask.ts';
import { nextChange } from './changes.ts';
import { allItems, isTheRest, leftOutLine, MORE_CHANGED, type Reviewed } from './leave-out.ts';
import { prompts, type Typed } from './prompts.ts';
import { waitLive } from './wait.ts';

const OVERTAKEN: readonly Code[] = ['already_decided', 'stale', 'expired'];
const ASK_AGAIN: readonly Code[] = [
  'invalid_parameters',
  'invalid_decision',
  'wrong_phrase',
  'reauth_required',
  'bad_request',
  'forbidden',
  'stale',
];

/** Says what became of a request that was not decided here. */
function tellSettled({ decision, status }: RequestView): void {
  const how = decision
    ? `was settled elsewhere: ${decision.action} by ${decision.by}, via ${decision.via}`
    : status === 'expired'
      ? 'has expired'
      : 'no longer applies';
  print([para(yellow(visibleLine(`This request ${how}.`)))]);
}

/** Sends a decision on exactly what was shown. Losing the race for it is news, not an error. */
export async function send(
  client: Client,
  request: RequestView,
  decision: Decision,
  onTaken?: () => void,
): Promise<TaskView> {
  try {
    const task = await client.decide(request.id, { digest: request.digest, ...decision });
    onTaken?.();
    return task;
  } catch (error) {
    if (!(error instanceof BelayerError) || !OVERTAKEN.includes(error.code)) throw error;
    const current = await client.request(request.id);
    // While someone's edit waits to be checked, the request is open and takes nothing but a rejection.
    if (current.status === 'open' && error.code === 'stale') throw error;
    tellSettled(current);
    return client.task(request.task);
  }
}

/** Whether the answer to this decision shows an edit that no worker has checked yet. */
export function isEditPending(answer: TaskView, request: RequestView, { action }: Decision): boolean {
  return action === 'edit' && answer.request?.id === request.id && answer.held_up?.kind === 'worker';
}

/** The task once a worker has checked the edit. Undefined if the wait is interrupted. */
async function checked(
  client: Client,
  answer: TaskView,
  request: RequestView,
  decision: Decision,
  interrupted: AbortSignal,
): Promise<TaskView | undefined> {
  let task: TaskView | undefined = answer;
  while (task && isEditPending(task, request, decision)) task = await waitLive(client, task, interrupted);
  return task;
}

async function reveal(client: Client, { id }: RequestView): Promise<void> {
  try {
    print(revealedLines(await client.reveal(id)));
  } catch (error) {
    if (!(error instanceof BelayerError)) throw error;
    print(refusalLines(error.refusal));
  }
}

/** Lasts from one gate to the next, so that leaving items out and approving the rest are one act. */
export interface GateMemory {
  leftOut?: { before: Reviewed; keys: string[] } | undefined;
}

/** Whether the person has just left items out, and this request is for exactly the rest. */
async function continues({ leftOut }: GateMemory, request: RequestView, { items }: Lookups): Promise<boolean> {
  if (!leftOut || request.kind !== 'confirm' || request.set?.step !== leftOut.before.request.set?.step) return false;
  const isSame = isTheRest(leftOut.before, leftOut.keys, { request, items: await items() });
  const same = `These are the same calls, without those for ${visibleLine(listed(leftOut.keys, 10))}.`;
  print([para(isSame ? same : yellow(`${MORE_CHANGED}. Read it again before you decide.`))]);
  return isSame;
}

/** Waits until the request is closed, or what can be said to it has changed, as by another's approval or a cancel. */
async function nextNews(
  client: Client,
  from: TaskView,
  known: Outlook,
  signal: AbortSignal,
): Promise<{ task: TaskView; outlook?: Outlook } | undefined> {
  for (let task = await nextChange(client, from, signal); task; task = await nextChange(client, task, signal)) {
    if (task.request?.id !== from.request?.id) return { task };
    const outlook = await client.outlook(task.id);
    if (outlook.request === from.request?.id && !sameJson(toJson(outlook.open), toJson(known.open)))
      return { task, outlook };
  }
  return undefined;
}

/** Asks in the terminal until the request is settled, here or elsewhere. Undefined if the person leaves it open. */
export async function askAtGate(
  client: Client,
  task: TaskView,
  request: RequestView,
  interrupted: AbortSignal,
  memory: GateMemory,
): Promise<TaskView | undefined> {
  const typed: Typed = new Map();
  let items: Promise<ItemView[]> | undefined;
  const lookups: Lookups = {
    reveal: () => reveal(client, request),
    items: () => (items ??= allItems(client, request)),
    tools: async () => (await client.tools()).items,
  };
  const isRest = await continues(memory, request, lookups);
  // With no phrase to type, the choices come again, since Enter alone approves nothing.
  let skipsChoices = isRest && request.phrase !== null && request.actions.includes('approve');
  memory.leftOut = undefined;
  let outlook = await client.outlook(task.id);
  const lead = leadingAction(request);
  if (!offerFor(outlook, lead)) print(barredLines(outlook, lead));
  for (;;) {
    const closed = new AbortController();
    const signal = AbortSignal.any([closed.signal, interrupted]);
    const ask = prompts(signal);
    const form =
      skipsChoices && offerFor(outlook, lead)
        ? askApproval(request, ask)
        : askDecision({ request, outlook, ask, typed, lookups });
    skipsChoices = false;
    const asked = form.catch((error: unknown) => {
      if (error instanceof Unanswered) return undefined;
      throw error;
    });
    const overtaken = nextNews(client, task, outlook, signal);
    const close = (): void => closed.abort();
    const [decision, news] = await Promise.all([asked.finally(close), overtaken.finally(close)]);
    if (news?.outlook) {
      const turn =
        !offerFor(outlook, lead) && offerFor(news.outlook, lead) ? 'It is your turn.' : 'Your choices have changed.';
      const votes = news.task.request?.votes.join(', ');
      print([para(visibleLine(votes ? `${turn} Approved so far by ${votes}.` : turn))]);
      outlook = news.outlook;
      continue;
    }
    const later = news?.task;
    if (later !== undefined) tellSettled(await client.request(request.id));
    if (later !== undefined || decision === undefined) return later;
    try {
      if (decision.leave_out) {
        const keys = decision.leave_out.map(String);
        const shown = await lookups.items();
        return await send(client, request, decision, () => {
          print([leftOutLine(keys)]);
          memory.leftOut = { before: { request, items: shown }, keys };
        });
      }
      const answer = await checked(client, await send(client, request, decision), request, decision, interrupted);
      if (decision.action !== 'edit' || answer?.request?.id !== request.id) return answer;
      // A worker has refused the edit, too late for the server to answer with the cause.
      print([para(yellow(prose(whyEditRefused(answer) ?? 'The edit was refused.')))]);
    } catch (error) {
      if (!(error instanceof BelayerError) || !ASK_AGAIN.includes(error.code)) throw error;
      print(refusalLines(error.refusal));
    }
  }
}
