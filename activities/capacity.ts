// Shares a worker's slots among its tools, so that one that hangs cannot keep the others from running.

export const DEFAULT_SLOTS = 200;
/** A task that was told of room may have ended, or gone to another worker. The next is told after this. */
const OFFER_EVERY_MS = 250;

interface Line {
  limit: number;
  /** By task, how many of its calls are under way. A task takes one slot, even for a plan's many dry runs. */
  inside: Map<string, number>;
  /** Wakes each task that found no room, the earliest first. */
  waiting: Map<string, () => void>;
}

export class Capacity {
  readonly slots: number;
  readonly #lines = new Map<string, Line>();
  #taken = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(slots: number) {
    this.slots = slots;
  }

  /** Gives the function that frees the slot, once. If there is no room it gives nothing, and calls `wake` once there is. */
  enter(name: string, limit: number | undefined, task: string, wake: () => void): (() => void) | undefined {
    const line = this.#lines.get(name) ?? {
      limit: limit ?? Math.ceil(this.slots / 4),
      inside: new Map<string, number>(),
      waiting: new Map(),
    };
    this.#lines.set(name, line);
    const had = line.inside.get(task) ?? 0;
    // A plan or a batch needs several tools at once. With few slots its task would otherwise wait for itself, for ever.
    const isOnlyUser = line.inside.size === 0 && [...this.#lines.values()].some(({ inside }) => inside.has(task));
    if (had === 0 && !isOnlyUser && !this.#hasRoom(line)) return void line.waiting.set(task, wake);
    line.waiting.delete(task);
    line.inside.set(task, had + 1);
    if (had === 0) this.#taken += 1;
    let isInside = true;
    return () => {
      if (isInside) this.#leave(line, task);
      isInside = false;
    };
  }

  /** A tool never holds more slots than are still free, so there is room for another however many hang. */
  #hasRoom({ limit, inside }: Line): boolean {
    return inside.size < Math.min(limit, this.slots - this.#taken);
  }

  #leave({ inside }: Line, task: string): void {
    const left = (inside.get(task) ?? 1) - 1;
    if (left > 0) return void inside.set(task, left);
    inside.delete(task);
    this.#taken -= 1;
    this.#offer();
  }

  #offer(): void {
    clearTimeout(this.#timer);
    const open = [...this.#lines.values()].filter((line) => line.waiting.size > 0 && this.#hasRoom(line));
    for (const { waiting } of open) {
      const [[task, wake] = []] = waiting;
      waiting.delete(task ?? '');
      wake?.();
    }
    if (open.length > 0) this.#timer = setTimeout(() => this.#offer(), OFFER_EVERY_MS).unref();
  }
}
