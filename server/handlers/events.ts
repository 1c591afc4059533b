// Tasks as they change. Each change is read and rendered once, however many listen.
import type { z } from 'zod';
import { isOwner } from '../../core/actor.ts';
import type { EventFilter, eventQuerySchema } from '../../core/api/inputs.ts';
import type { TaskSummary } from '../../core/api/summaries.ts';
import type { TaskView } from '../../core/api/views.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Change } from '../../ledger/tasks/changes.ts';
import { loadGlance, showGlance, showTask } from '../../ledger/tasks/show.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { maySee, viewerOf, type Caller } from './caller.ts';
import { Feed } from './feed.ts';

type View = 'full' | 'summary';

interface Rendered {
  task: TaskView | TaskSummary | undefined;
  /** How far the ledger's clock is ahead of `performance.now()`, at least. */
  aheadMs: number;
}

/** Every listener is told of a change by the same object. */
const rendered: Record<View, WeakMap<Change, Promise<Rendered>>> = { full: new WeakMap(), summary: new WeakMap() };

async function render(ledger: Ledger, id: string, view: View): Promise<Rendered> {
  if (view === 'full') {
    const { task, now } = await readTask(ledger, id);
    return { aheadMs: now - performance.now(), task: task && (await showTask(ledger, { task, now })) };
  }
  const { glance, now } = await ledger.database.read(async (snapshot) => ({
    glance: await loadGlance(ledger, snapshot.db, id),
    now: await snapshot.now(),
  }));
  return { aheadMs: now - performance.now(), task: glance && (await showGlance(ledger, glance)) };
}

function renderOnce(ledger: Ledger, change: Change, view: View): Promise<Rendered> {
  const rendering = rendered[view].get(change) ?? render(ledger, change.id, view);
  rendered[view].set(change, rendering);
  return rendering;
}

/** Listens from the moment it is called, not from when it is first read. */
export function changedTasks(
  caller: Caller,
  { view = 'full', ...filter }: z.output<typeof eventQuerySchema>,
  signal?: AbortSignal,
): AsyncIterable<TaskView | TaskSummary> {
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
        const { task, aheadMs } = await renderOnce(caller.ledger, change, view);
        // From before the call, by the ledger's clock, which need not agree with this machine's.
        if (!task || change.updated_at < Math.floor(began + aheadMs)) continue;
        if ((filter.status ?? task.status) === task.status) yield task;
      }
    } finally {
      feed.close();
    }
  })();
}
