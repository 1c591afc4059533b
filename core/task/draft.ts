import { SYSTEM, type Actor } from '../actor.ts';
import { sha256 } from '../hash.ts';
import type { Refusal } from '../refusal.ts';
import type { Decided, EventName, Situation, TaskEvent } from './commands.ts';
import { stepAt } from './focus.ts';
import { canMove, type State } from './moves.ts';
import type { Step, Task } from './types.ts';

type Place = Pick<Step, 'index'>;

/** The next version of a task while one command works on it. The task that it started from is left as it was. */
export class Draft {
  readonly situation: Situation;
  readonly now: number;
  readonly events: TaskEvent[] = [];
  task: Task;
  /** Whom events are put down to. */
  actor: Actor = SYSTEM;
  readonly #before: Task;
  #steps: Step[] | undefined;
  #revoked = false;
  #ids = 0;

  constructor(task: Task, situation: Situation) {
    this.task = this.#before = task;
    this.situation = situation;
    this.now = situation.now;
  }

  /** Whether work under this number may still be done. */
  isCurrent(dispatch: number): boolean {
    return !this.#revoked && dispatch === this.task.dispatch;
  }

  /** Voids whatever work has been handed out. */
  revoke(): void {
    this.#revoked = true;
    this.set({});
  }

  set(patch: Partial<Omit<Task, 'steps' | 'version' | 'dispatch'>>): void {
    this.task = { ...this.task, ...patch, version: this.#before.version + 1 };
    if (patch.stage !== undefined) this.#revoked = true;
  }

  append(step: Step): void {
    this.#put(step);
  }

  update({ index }: Place, patch: Partial<Omit<Step, 'state'>>): Step {
    return this.#put({ ...stepAt(this.task, index), ...patch });
  }

  move({ index }: Place, state: State, patch: Partial<Omit<Step, 'state'>> = {}): Step {
    const from = stepAt(this.task, index).state;
    if (!canMove(from, state)) throw new Error(`A step cannot go from ${from} to ${state}.`);
    return this.force({ index }, state, patch);
  }

  /** A move outside the table, for a late result that overturns what was known. */
  force({ index }: Place, state: State, patch: Partial<Omit<Step, 'state'>>): Step {
    this.#revoked = true;
    return this.#put({ ...stepAt(this.task, index), ...patch, state });
  }

  emit(name: EventName, details: Omit<TaskEvent, 'name' | 'actor'> = {}): void {
    this.events.push({ name, actor: this.actor, ...details });
  }

  newId(): string {
    this.#ids += 1;
    return sha256(`${this.situation.entropy}/${this.#ids}`).slice(0, 24);
  }

  finish(refusal: Refusal | undefined): Decided {
    const task = this.#revoked ? { ...this.task, dispatch: this.task.dispatch + 1 } : this.task;
    return { task, events: this.events, refusal };
  }

  #put(changed: Step): Step {
    const version = this.#before.version + 1;
    const step = { ...changed, version };
    this.#steps ??= [...this.task.steps];
    this.#steps[step.index] = step;
    this.task = { ...this.task, steps: this.#steps, version };
    return step;
  }
}
