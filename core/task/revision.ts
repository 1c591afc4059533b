import { SYSTEM, type Actor } from '../actor.ts';
import type { Refusal } from '../errors/refusal.ts';
import { sha256 } from '../values/hash.ts';
import type { Transition, EventName, Prefetched, TaskEvent } from './commands.ts';
import { stepAt } from './focus.ts';
import { canMove, type State } from './moves.ts';
import { everyStep, isInItem, itemAround, withStep } from './pages.ts';
import { milestonesOf, restamped, stampsOf } from './stamps.ts';
import type { Step, Task } from './types.ts';

type AtPosition = Pick<Step, 'index'>;

/** The next version of a task while one command works on it. The task that it started from is left as it was. */
export class Revision {
  readonly prefetched: Prefetched;
  readonly now: number;
  readonly events: TaskEvent[] = [];
  /** Whom events are put down to. */
  actor: Actor = SYSTEM;
  readonly #before: Task;
  #task: Task;
  /** The steps, if any has changed since `task` was last read. Nobody else has this array, so it is changed in place. */
  #unread: Step[] | undefined;
  /** By its first step's index, each item that has changed since `takeTouched`. */
  #touched = new Set<number>();
  #version: number;
  #revoked = false;
  #ids = 0;

  constructor(task: Task, prefetched: Prefetched) {
    this.#task = this.#before = task;
    this.prefetched = prefetched;
    this.now = prefetched.now;
    this.#version = task.version + 1;
  }

  /** The task with every change so far. It is a snapshot, which later changes leave as it is. */
  get task(): Task {
    if (this.#unread) this.#task = { ...this.#task, steps: this.#unread, version: this.#version };
    this.#unread = undefined;
    return this.#task;
  }

  /** Whether work under this number may still be done. */
  isCurrent(dispatch: number): boolean {
    return !this.#revoked && dispatch === this.#task.dispatch;
  }

  /** Voids whatever work has been handed out. */
  revoke(): void {
    this.#revoked = true;
    this.set({});
  }

  set(patch: Partial<Omit<Task, 'steps' | 'items' | 'version' | 'dispatch'>>): void {
    this.#task = { ...this.#task, ...patch, version: this.#version };
    if (patch.stage === undefined) return;
    this.#revoked = true;
    this.unstall();
  }

  /** The task has made progress, so whatever kept its work from being done is over. */
  unstall(): void {
    if (this.#task.stall || this.#task.starts !== undefined) this.set({ stall: undefined, starts: undefined });
  }

  /** Numbers this change after a version that the ledger has lost, so that whoever saw that one takes this for news. */
  overtake(version: number): void {
    this.#version = Math.max(this.#version, version + 1);
    for (const step of everyStep(this.task)) this.#put(step);
    this.revoke();
  }

  append(step: Step): void {
    this.#put(step);
  }

  update({ index }: AtPosition, patch: Partial<Omit<Step, 'state'>>): Step {
    return this.#put(this.#stepAt(index), patch);
  }

  move({ index }: AtPosition, state: State, patch: Partial<Omit<Step, 'state'>> = {}): Step {
    const from = this.#stepAt(index).state;
    if (!canMove(from, state)) throw new Error(`A step cannot go from ${from} to ${state}.`);
    return this.force({ index }, state, patch);
  }

  /** A move outside the table, for a late result that overturns what was known. */
  force({ index }: AtPosition, state: State, patch: Partial<Omit<Step, 'state'>>): Step {
    this.#revoked = true;
    this.unstall();
    return this.#put(this.#stepAt(index), { ...patch, state });
  }

  /** The first step of each item that has changed since this was last called. */
  takeTouched(): AtPosition[] {
    const touched = [...this.#touched].map((index) => ({ index }));
    this.#touched.clear();
    return touched;
  }

  emit(name: EventName, details: Omit<TaskEvent, 'name' | 'actor'> = {}): void {
    this.events.push({ name, actor: this.actor, ...details });
  }

  newId(): string {
    this.#ids += 1;
    return sha256(`${this.prefetched.entropy}/${this.#ids}`).slice(0, 24);
  }

  finish(refusal: Refusal | undefined): Transition {
    const { task, events } = this;
    if (task === this.#before) return { task, events, refusal };
    const dispatch = task.dispatch + Number(this.#revoked);
    const stamps = restamped(stampsOf(this.#before), task.version, this.prefetched.entropy);
    return { task: { ...task, dispatch, stamps, ...milestonesOf(task, stamps), changedAt: this.now }, events, refusal };
  }

  #put(was: Step, patch?: Partial<Step>): Step {
    const step = { ...was, ...patch, version: this.#version };
    if (isInItem(step)) {
      this.#task = { ...this.#task, items: withStep(this.#task.items, step), version: this.#version };
      this.#touched.add(itemAround(this.#task, step)?.[0].index ?? step.index);
      return step;
    }
    this.#unread ??= [...this.#task.steps];
    this.#unread[step.index] = step;
    return step;
  }

  #stepAt(index: number): Step {
    return stepAt({ steps: this.#unread ?? this.#task.steps, items: this.#task.items }, index);
  }
}
