// The judge. It is told of events as they happen, and notes each breach of a guarantee.
import type { AuditRecord } from '../../../core/api/audit.ts';
import type { BreakerView, GrantView } from '../../../core/api/policy-views.ts';
import type { RequestView } from '../../../core/api/requests.ts';
import type { ItemView } from '../../../core/api/sets.ts';
import type { TaskView } from '../../../core/api/views.ts';
import type { Entry } from '../../../core/stored/audit.ts';
import type { Asked } from '../asked.ts';
import { PEOPLE, userOf, type History } from '../history.ts';
import { machine, type When } from '../machine.ts';
import { isInItem } from '../sets.ts';
import { judgeAcceptance } from './accepted.ts';
import { judgeCall } from './calls.ts';
import { judgeCancel, judgeLanding, type Cancel } from './cancels.ts';
import { judgeDecision, type Answer, type Sent } from './decisions.ts';
import { judgeEnd } from './end.ts';
import { Facts, nameOf, taskFacts, type Call, type SentEvent, type TaskFacts, type Word } from './facts.ts';
import { judgeLine, judgeLocking } from './locks.ts';
import { areMet, demandsOf, isInvolved } from './policy.ts';
import { judgeEvent, noteWait } from './waits.ts';

export class Model {
  readonly facts: Facts;
  /** By request, for those that the audit has told of. */
  readonly #spans = new Map<string, { opened: When; closed?: When }>();

  constructor(history: History) {
    this.facts = new Facts(history);
  }

  /** Throws the first breach. Within a tool it would only be taken for the tool's own error. */
  verdict(): void {
    if (this.facts.breaches.length > 0) throw new Error(this.facts.breaches[0]);
  }

  broke(error: unknown): void {
    this.facts.demand(false, 'G9', error instanceof Error ? `${error.stack}` : String(error));
  }

  submitted({ id, plan }: TaskView): void {
    const task = this.facts.task(id);
    this.facts.demand((task.planId ??= plan.plan_id) === plan.plan_id, 'G9', `a repeated submission replaced ${id}`);
  }

  followedUp(id: string, follows: { task: string; step: string }): void {
    machine.note('follow-up stored', `${id} for ${follows.task}.${follows.step}`);
    this.facts.tasks.set(id, { ...taskFacts(this.facts.task(follows.task).spec), follows });
  }

  planning(id: string, from: number): void {
    machine.note(from === 0 ? 'planner asked' : 'planner asked again', id);
    this.facts.task(id).plannings.push({ from, ...machine.when() });
  }

  /** An audit record, at its commit. It gives the moment of what no caller is told. */
  audited(entry: Entry): void {
    const { event, task_id, step_id, request_id, action, actor, error_message, subject } = entry;
    const [id, now] = [request_id ?? '', machine.when()];
    const known = this.facts.requests.get(id);
    const task = this.facts.task(task_id!);
    // A follow-up can be cancelled before anyone has looked at it.
    if (event === 'task_ended' && task) task.isComplete = action === 'completed';
    // A late result makes a follow-up due again, whatever was said of it while it was thought to be over.
    if (event === 'task_reopened' && task.follows && task.isComplete) task.stopped = undefined;
    if (event === 'breaker_tripped' && subject === 'fuse') this.facts.fuse.push({ isTripped: true, ...now });
    if (task && !task.follows) {
      judgeLocking(this.facts, entry, now);
      noteWait(task, entry, now);
    }
    judgeAcceptance(this.facts, entry, now);
    if (event === 'call_claimed') task.claims.push({ step: step_id!, ...now });
    if (event === 'undo_claimed') task.undoClaims.push({ step: step_id!, ...now });
    if (isInItem(step_id ?? '')) this.#auditedInSet(task, event, step_id!, now);
    if (event === 'request_opened') this.#spans.set(id, { opened: now });
    if (/^request_(decided|withdrawn|expired)$/.test(event)) (known ?? this.#spans.get(id)!).closed ??= now;
    if (!known || known.settled || action !== 'edit' || known.view.set) return;
    if (event === 'request_decided') {
      machine.note('edit taken');
      this.facts.demand(known.editor === actor, 'G1', `an edit that ${actor} had not made replaced a request`);
      known.settled = { by: actor, action, ...now };
    } else if (known.editor && error_message === 'Refused: invalid_parameters.') {
      machine.note('edit refused');
      known.editor = undefined;
    }
  }

  #auditedInSet({ turns }: TaskFacts, event: string, step: string, now: When): void {
    const job = machine.running;
    if (/^(call|undo)_claimed$/.test(event)) turns.push({ step, job, ends: [], resumed: [], ...now });
    if (event === 'call_accepted') turns.findLast((turn) => turn.step === step)?.resumed.push(now);
    if (/^(call|undo)_ended$/.test(event))
      for (const turn of turns) if (turn.step === step) turn.ends.push({ job, ...now });
  }

  shown(view: Asked): void {
    const known = this.facts.requests.get(view.id);
    if (!known)
      machine.note(
        `request ${view.kind}`,
        `${view.task} ${view.items.map(({ step }) => step).join()} ${view.why.join(' ')}`,
      );
    if (!known) this.facts.requests.set(view.id, { view, votes: [], ...this.#spans.get(view.id)! });
    else this.facts.demand(known.view.digest === view.digest, 'G1', 'a request changed after it was shown');
  }

  decided(sent: Sent, answer: Answer): void {
    judgeDecision(this.facts, sent, answer, machine.when());
  }

  cancelled(cancel: Cancel): void {
    machine.note(
      `stopped ${cancel.step ? 'step ' : ''}${cancel.answer.outcome}`,
      `${cancel.task} ${cancel.step ?? ''}`,
    );
    judgeCancel(this.facts, cancel, machine.when());
  }

  eventSent(task: string, event: SentEvent, answer: Answer): void {
    judgeEvent(this.facts, task, event, answer);
  }

  linedUp(tasks: string[]): void {
    judgeLine(this.facts, tasks);
  }

  switched(isTripped: boolean): void {
    this.facts.fuse.push({ isTripped, ...machine.when() });
  }

  terminated(id: string): void {
    const task = this.facts.task(id);
    task.stopped ??= machine.when();
    task.stoppers.push(null);
  }

  released(id: string, by: string): void {
    const task = this.facts.task(id);
    this.facts.demand(isInvolved(this.facts, id, by), 'G1', `${by} released a step without authority`);
    task.releases.push(machine.when());
  }

  undoAsked(id: string, by: string): void {
    const task = this.facts.task(id);
    const may = PEOPLE[by]!.kind !== 'agent' && (by === task.spec.by || isInvolved(this.facts, id, by));
    this.facts.demand(may, 'G1', `${by} asked for an undo without authority`);
    task.undosAsked.push(machine.when());
  }

  granted(view: GrantView, name: string): void {
    const { granted_by: by, tool, user } = view;
    const [id, { spec }] = [...this.facts.tasks].find(([, task]) => userOf(task.spec) === user)!;
    const least = { task: id, step: '', tool, parameters: { name, cents: 1 } };
    const may = areMet([{ by, isSignal: false }], demandsOf(least, this.facts.rulesAt(machine.when())), spec);
    this.facts.demand(may, 'G1', `${by} made a grant without authority`);
    if (this.facts.grants.some((grant) => grant.view.id === view.id)) return;
    this.facts.grants.push({ view, name, made: machine.when() });
  }

  called(seen: Omit<Call, 'claim' | 'ends' | 'resumed'>, audit: AuditRecord[]): Call {
    const turn = this.facts.task(seen.task).turns.findLast(({ step, job }) => step === seen.step && job === seen.job);
    const { tick, at } = turn ?? seen.job.commits.at(-1) ?? machine.when();
    const call = { ...seen, claim: { tick, at }, ends: turn?.ends ?? [], resumed: turn?.resumed ?? [] };
    judgeCall(this.facts, call, audit);
    this.facts.calls.push(call);
    return call;
  }

  landed(call: Call): void {
    if (call.tool === 'put' && this.hasLanded(call.key)) return;
    call.landed = machine.when();
    machine.note('effect', nameOf(call));
    judgeLanding(this.facts, call);
  }

  hasLanded(key: string): boolean {
    return this.facts.calls.some((call) => call.key === key && call.landed);
  }

  reconciled(word: Omit<Word, 'byPerson' | keyof When>): void {
    this.facts.words.push({ ...word, byPerson: false, ...machine.when() });
  }

  ended(tasks: TaskView[], items: Map<string, ItemView[]>, requests: RequestView[], breakers: BreakerView[]): void {
    const isAlarmed = breakers.some(({ id }) => id === 'ledger-restored');
    this.facts.demand(!isAlarmed, 'G9', 'the breaker ledger-restored tripped, though no commit was lost');
    for (const { report } of tasks) machine.note(`ended ${report?.reason ?? 'never'}`);
    judgeEnd(this.facts, tasks, items, requests, machine.when());
  }
}
