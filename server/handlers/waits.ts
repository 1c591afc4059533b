import { isOwner } from '../../core/actor.ts';
import type { EventFilter } from '../../core/api/inputs.ts';
import type { TaskView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { Task } from '../../core/task/types.ts';
import { taskView } from '../../core/view/task.ts';
import type { Change } from '../../ledger/tasks/changes.ts';
import { maySee, viewerOf, visibleTask, type Caller } from './caller.ts';

const LONGEST_WAIT_MS = 5 * 60_000;

/** Collects each task's latest change until it is closed or a signal aborts. */
class Feed {
  readonly #changed = new Map<string, Change>();
  readonly #signals: AbortSignal[];
  readonly #unsubscribe: () => void;
  #resume: (() => void) | undefined;
  #isClosed = false;

  constructor({ ledger, stopping }: Caller, signal: AbortSignal | undefined, isWanted: (change: Change) => boolean) {
    this.#unsubscribe = ledger.changes.subscribe((change) => {
      if (!isWanted(change)) return;
      this.#changed.set(change.id, change);
      this.#resume?.();
    });
    this.#signals = signal ? [stopping, signal] : [stopping];
    for (const each of this.#signals) each.addEventListener('abort', this.close);
    if (this.#signals.some(({ aborted }) => aborted)) this.close();
  }

  readonly close = (): void => {
    this.#isClosed = true;
    this.#unsubscribe();
    for (const each of this.#signals) each.removeEventListener('abort', this.close);
    this.#resume?.();
  };

  /** Nothing once it is closed. */
  async next(): Promise<Change | undefined> {
    if (this.#changed.size === 0 && !this.#isClosed) await new Promise<void>((resolve) => (this.#resume = resolve));
    const [change] = this.#isClosed ? [] : this.#changed.values();
    if (change) this.#changed.delete(change.id);
    return change;
  }
}

/** The task once it is ready, or as it is when the time is up. */
export async function waitUntil(
  caller: Caller,
  id: string,
  isReady: (task: Task) => boolean,
  ms: number,
  signal?: AbortSignal,
  mayBeReady: (change: Change) => boolean = () => true,
): Promise<TaskView> {
  const feed = new Feed(caller, signal, (change) => change.id === id && mayBeReady(change));
  const timer = setTimeout(feed.close, Math.min(ms, LONGEST_WAIT_MS));
  try {
    let found = await visibleTask(caller, id);
    while (!isReady(found.task) && (await feed.next()) !== undefined) found = await visibleTask(caller, id);
    signal?.throwIfAborted();
    // The time is up, and changes may have been passed over.
    if (!isReady(found.task) && !caller.stopping.aborted) found = await visibleTask(caller, id);
    if (!isReady(found.task) && caller.stopping.aborted)
      refuse('unavailable', 'This Belayer is stopping.', 'The task is kept: ask again.');
    return taskView(found.task, found.now);
  } finally {
    clearTimeout(timer);
    feed.close();
  }
}

/** Listens from the moment it is called, not from when it is first read. */
export function changedTasks(caller: Caller, filter: EventFilter, signal?: AbortSignal): AsyncIterable<TaskView> {
  const began = performance.now();
  const viewer = viewerOf(caller);
  const feed = new Feed(caller, signal, ({ id, user_id, session_id, requested_by, status }) => {
    const found = { task: id, user: user_id, session: session_id, status };
    const isMatch = Object.entries(found).every(
      ([key, value]) => (filter[key as keyof EventFilter] ?? value) === value,
    );
    // Whether a task was put to one of the viewer's roles takes a query, which is made when its turn comes.
    return (
      isMatch && (!viewer || viewer.roles.length > 0 || isOwner(viewer, { user: user_id, requestedBy: requested_by }))
    );
  });
  return (async function* () {
    try {
      for (let change = await feed.next(); change; change = await feed.next()) {
        if (!(await maySee(caller, { id: change.id, user: change.user_id, requestedBy: change.requested_by })))
          continue;
        const { task, now } = await visibleTask(caller, change.id);
        // From before the call, by the ledger's clock, which need not agree with this machine's.
        if (change.updated_at < now - Math.ceil(performance.now() - began)) continue;
        const view = taskView(task, now);
        if ((filter.status ?? view.status) === view.status) yield view;
      }
    } finally {
      feed.close();
    }
  })();
}
