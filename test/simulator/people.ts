// What comes from outside, through the real routes and signals. The model is told only what each caller was told.
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import type { Task } from '../../core/task/types.ts';
import { unavailable } from '../../ledger/drivers/database.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { callbackHandler } from '../../server/handlers/callbacks.ts';
import { handlersFor } from '../../server/handlers/index.ts';
import { unfolded, type Asked } from './asked.ts';
import { submissionOf } from './config.ts';
import type { Driver } from './driver.ts';
import { MINUTE, PEOPLE, rollerOf, type Roll } from './history.ts';
import { machine } from './machine.ts';
import type { Answer, Sent } from './model/decisions.ts';
import type { Call } from './model/facts.ts';
import type { Model } from './model/index.ts';

type Routes = ReturnType<typeof handlersFor>;

const EVERYONE = Object.keys(PEOPLE);
const LIKELY: Record<string, string[]> = {
  confirm: ['approve', 'approve', 'approve', 'approve', 'approve'],
  plan: ['approve', 'approve', 'approve'],
  failure: ['retry'],
  stalled: ['retry', 'retry'],
};
const CAREFUL = {
  plan: 'approve',
  confirm: 'approve',
  question: 'answer',
  failure: 'keep',
  undo_failed: 'retry',
  stalled: 'retry',
};
/** The refusals that are about who asks, and not about what they bring. */
const BARRED = ['forbidden', 'already_decided', 'not_found'];
const stopping = AbortSignal.abort();

export class People {
  /** The next command finds that the ledger cannot be written. */
  isCutOff = false;
  /** Sends the last message once more. */
  repeat: () => Promise<unknown> = async () => {};
  readonly #ledger: Ledger;
  readonly #model: Model;
  readonly #drivers: Map<string, Driver>;
  #signals = 0;

  constructor(ledger: Ledger, model: Model, drivers: Map<string, Driver>) {
    const write: Ledger['database']['write'] = (work) =>
      ledger.database.write(async (transaction) => {
        const result = await work(transaction);
        if (!this.isCutOff) return result;
        this.isCutOff = false;
        throw unavailable('cut off');
      });
    this.#ledger = Object.create(ledger, { database: { value: { ...ledger.database, write } } });
    [this.#model, this.#drivers] = [model, drivers];
  }

  as(id: string, authenticatedAt?: number): Routes {
    const actor = { id, ...PEOPLE[id]!, via: 'direct', verified: true, authenticatedAt };
    return handlersFor({ ...this.#server(), actor });
  }

  #server() {
    const wakeSoon = (task: Task) => this.#drivers.get(task.id)?.wake(task);
    return { ledger: this.#ledger, workflows: { wakeSoon, startSoon: wakeSoon } as never, stopping };
  }

  /** The provider posts to the address that it was given with a call. */
  callBack({ task, step, callbackUrl, later, recorded }: Call): Promise<void> {
    const when = recorded ? 'after' : later ? 'before' : 'with no';
    return this.#send(`callback ${when} acceptance`, `${task}.${step}`, () =>
      callbackHandler(this.#server())(callbackUrl!.split('/').at(-1)!, async () => ({ headers: {}, body: 'News.' })),
    );
  }

  sendEvent(task: string, by: string, event: { name: string; id?: string }): Promise<void> {
    return this.#send('event', `${task} by ${by} ${JSON.stringify(event)}`, async () => {
      const sent = machine.when();
      const answer = await this.as(by)
        .sendEvent(task, event)
        .then(() => null, refusalOf);
      machine.note(`event ${answer?.code ?? 'taken'}`);
      this.#model.eventSent(task, { ...event, by, ...sent }, answer);
    });
  }

  async submit(id: string): Promise<void> {
    const { spec, follows } = this.#model.facts.task(id);
    if (follows) return;
    await this.#send('submit', id, async () =>
      this.#model.submitted(await this.as(spec.by).submit(submissionOf(id, spec))),
    );
  }

  async look(id: string): Promise<Asked | null> {
    const { request } = await this.as('ann').task(id);
    const asked = request && (await this.unfold(request));
    if (asked) this.#model.shown(asked);
    return asked;
  }

  /** Reads the items of a request about a set. */
  async unfold(request: RequestView): Promise<Asked> {
    const known = this.#model.facts.requests.get(request.id)?.view;
    if (request.set && known) return { ...request, items: known.items, rows: known.rows };
    return unfolded(request, request.set ? (await this.as('ann').requestItems(request.id, {})).items : []);
  }

  /** Mostly a fitting answer to the open request; at times an old request, the wrong person or a wrong proof. */
  async decideSomehow(id: string, roll: Roll): Promise<void> {
    const open = await this.look(id);
    const seen = [...this.#model.facts.requests.values()].map(({ view }) => view).filter(({ task }) => task === id);
    if (seen.length === 0 || (!open && roll(true, true, false))) return;
    const request = roll(open, open, open, open, open, open, null) ?? roll(...seen.toReversed());
    const named = this.#someOf(request, roll);
    const truth = this.#truthOf(named);
    const action = roll(
      ...(truth ? [truth, truth] : (LIKELY[request.kind] ?? [])),
      ...request.actions,
      ...(request.set ? request.actions.slice(-1) : []),
    );
    const decision = {
      action: action as Decision['action'],
      digest: roll(undefined, request.digest, request.digest, request.digest, undefined, seen[0]!.digest, 'another'),
      phrase: roll(true, true, true, true, false) ? (request.phrase ?? undefined) : 'yes',
      ...(action === 'reject' && {
        rollback: roll(undefined, undefined, true, false),
        reason: roll('No.', 'No.', 'No.', undefined),
      }),
      ...(action === 'applied' && roll(true, true, true, false) && resultOf(named)),
      ...(takesItems(request, action) && roll(true, true, true, true, false) && { items: keysOf(named) }),
      ...(action === 'answer' && { choice: roll('x', 'y') }),
      ...(action === 'edit' && editOf(request, roll)),
    };
    const fit = deciderOf(request);
    const by = roll(fit, fit, fit, 'ann', 'cat', 'bob', 'uma', 'max', roll(...EVERYONE), roll(...EVERYONE));
    const authenticatedAt = machine.now - roll(0, 0, 0, 6 * MINUTE);
    await this.decide({ request, decision, by, authenticatedAt, isSignal: roll(false, false, false, false, true) });
  }

  /** By the right person and with the right proof. Unless an action is chosen, with one that lets the task end. */
  async decideWell(request: Asked, chosen?: string, roll: Roll = rollerOf(0)): Promise<void> {
    const { facts } = this.#model;
    const { kind, task } = request;
    // A follow-up is tried once more before it is given up.
    const isWorthRetry =
      kind === 'failure' && facts.task(task).follows && facts.requestsOn(task, 'step_1', kind).length < 2;
    const named = this.#someOf(request, roll);
    const action = (chosen ??
      this.#truthOf(named) ??
      (request.set?.must_leave_out ? 'edit' : undefined) ??
      (isWorthRetry ? 'retry' : CAREFUL[kind as 'plan'])) as Decision['action'];
    const decision = {
      action,
      phrase: request.phrase ?? undefined,
      choice: 'x',
      ...(action === 'applied' && resultOf(named)),
      ...(action === 'edit' && (request.set?.must_leave_out ? withoutFailed(request) : editOf(request, roll))),
      ...(takesItems(request, action) && { items: keysOf(named) }),
    };
    this.#model.shown(request);
    await this.decide({ request, decision, by: deciderOf(request), authenticatedAt: machine.now, isSignal: false });
  }

  async decide(sent: Sent): Promise<void> {
    const { request, decision, by, authenticatedAt, isSignal } = sent;
    const raw = {
      name: 'decide',
      payload: { ...decision, by, request: request.id },
      run: 'run',
      number: ++this.#signals,
    };
    const byRoute = async (): Promise<Answer> => {
      const routes = this.as(by, authenticatedAt);
      // What a page reads before and after a decision. Any error but a refusal ends the history.
      await routes.requests({ task: request.task, view: 'summary' }).catch(refusalOf);
      const outlook = await routes.outlook(request.task, {}).catch((error: unknown) => void refusalOf(error));
      const answer = await routes.decide(request.id, decision).then(() => null, refusalOf);
      await routes.request(request.id).catch(refusalOf);
      const isOffered =
        outlook?.request === request.id && outlook.open.some(({ action }) => action === decision.action);
      if (isOffered ? BARRED.includes(answer?.code ?? '') : answer === null)
        throw new Error(
          `${decision.action} by ${by} was ${isOffered ? `offered, and refused as ${answer?.code}` : 'taken, though not offered'}.`,
        );
      return answer;
    };
    const bySignal = async (): Promise<Answer> => {
      const { refused } = await this.#drivers.get(request.task)!.signal(raw, this.#ledger);
      return refused;
    };
    let isHeard = false;
    const detail = `${request.task} ${request.kind} by ${by} ${JSON.stringify(decision)}`;
    await this.#send(`${isSignal ? 'signal' : 'decide'} ${decision.action}`, detail, async () => {
      const answer = await (isSignal ? bySignal() : byRoute());
      // A signal that is delivered again has the same number, and must change nothing.
      if (isSignal && isHeard) return;
      isHeard = true;
      if (answer) machine.note(`refused ${answer.code}`);
      this.#model.decided(sent, answer);
    });
  }

  /** Any other command. `then` runs only if it was accepted. */
  command<T>(kind: string, id: string, by: string, send: (routes: Routes) => Promise<T>, then: (answer: T) => void) {
    return this.#send(kind, `${id} by ${by}`, async () => then(await send(this.as(by))));
  }

  async #send(kind: string, detail: string, message: () => Promise<unknown>): Promise<void> {
    this.repeat = () => this.#send(kind, detail, message);
    machine.note(kind, detail);
    await message().catch((error: unknown) => machine.note(`refused ${refusalOf(error).code}`));
    await machine.as(undefined, () => {});
  }

  /** The part of a request that one answer is for: one of a set's items, or all those that fared like it. */
  #someOf(request: Asked, roll: Roll): Asked {
    if (!request.set || !takesItems(request, 'applied')) return request;
    const only = (item: Asked['items'][0]) => ({ ...request, items: [item] });
    const one = only(roll(...request.items));
    const alike = request.items.filter((item) => this.#truthOf(only(item)) === this.#truthOf(one));
    return roll(one, { ...request, items: alike });
  }

  #truthOf({ kind, task, items, phase }: RequestView): string | undefined {
    if (kind !== 'unknown_outcome') return undefined;
    const { applies, undos } = this.#model.facts.effectsOf(task, items[0]!.step);
    return (phase === 'apply' ? applies > 0 : undos >= applies) ? 'applied' : 'not_applied';
  }
}

/** Someone whom the request still needs. */
function deciderOf({ approvers, votes }: RequestView): string {
  const staged = approvers.find(({ stage, is_due }) => stage && is_due);
  if (staged) return staged.owners?.[0] ?? 'lex';
  const wanted = approvers.filter(({ stage }) => !stage).map(({ role }) => role ?? 'approver');
  const isWanted = (id: string) => !votes.includes(id) && PEOPLE[id]!.roles.some((role) => wanted.includes(role));
  return ['ann', 'lex', 'fin', 'cat'].find(isWanted) ?? 'ann';
}

function resultOf({ items }: RequestView): Partial<Decision> {
  if (items.length > 1) return {};
  return { result: { name: items[0]?.parameters.name ?? 'x' } };
}

function takesItems({ set, kind }: Asked, action: string): boolean {
  return Boolean(set) && ['unknown_outcome', 'undo_failed'].includes(kind) && action !== 'keep';
}

const withoutFailed = ({ rows }: Asked) => ({
  leave_out: rows.flatMap(({ key, status }) => (status === 'failed' ? key : [])),
});
const keysOf = ({ items }: Asked) => items.map(({ key }) => key!);

function editOf({ items, rows }: Asked, roll: Roll): Partial<Decision> {
  if (rows.length > 0) return { leave_out: [roll(...rows).key, roll(...rows).key] };
  const change = ({ step, tool }: Asked['items'][number]) => ({
    step,
    parameters: tool === 'pay' ? { cents: roll(900, 7000, 90_000) } : { name: roll('y', 'x', 'z') },
  });
  return items.length > 1 && roll(true, false) ? { edits: items.map(change) } : change(roll(...items));
}

function refusalOf(error: unknown): NonNullable<Answer> {
  if (error instanceof BelayerError && error.code !== 'internal') return error.refusal;
  throw error;
}
