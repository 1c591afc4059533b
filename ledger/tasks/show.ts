// Views of tasks and requests, each of which loads what it shows and no more.
import type { TaskSummary } from '../../core/api/summaries.ts';
import type { RequestView, TaskStatus, TaskView } from '../../core/api/views.ts';
import type { Request } from '../../core/stored/request.ts';
import { withContext } from '../../core/task/approval/context.ts';
import { glanceAt, type Glance } from '../../core/task/outline.ts';
import type { Task } from '../../core/task/types.ts';
import { taskSummary } from '../../core/view/summary.ts';
import { requestView, taskView } from '../../core/view/task.ts';
import type { Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import { loadLarge, rowsOf, withLarge } from '../large/load.ts';
import { openRow } from '../large/rows.ts';
import type { Ledger } from '../ledger.ts';
import { loadStep, loadTask, readTask, type Head } from './store.ts';

const selectHead = prepared((db, { id }: { id: string }) =>
  db.selectFrom('tasks').select(['status', 'head']).where('id', '=', id),
);

export async function showTask(ledger: Ledger, { task, now }: { task: Task; now: number }): Promise<TaskView> {
  await loadLarge(ledger, rowsOf(task));
  return taskView(task, now);
}

export async function showRequest(ledger: Ledger, request: Request, now: number): Promise<RequestView> {
  const { shown, kind, status } = request;
  await loadLarge(ledger, [request]);
  // Format 1 stored no context. A closed request about a call gets none, since an edit may have changed that call.
  const lacksContext = !shown.context && (kind === 'plan' || status === 'open');
  const { task } = lacksContext ? await readTask(ledger, shown.task) : {};
  if (!task || task.erasure) return requestView(request, now);
  await loadLarge(ledger, task.steps);
  return requestView({ ...request, shown: withContext(task, kind, shown) }, now);
}

/** However many steps the task has, this reads the rows of two at most. */
export async function loadGlance(ledger: Ledger, db: Db, id: string): Promise<Glance | undefined> {
  const [row] = await selectHead(db, { id });
  if (!row) return undefined;
  const { outline, stepCount, ...head } = openRow(ledger, { task: id, place: id }, row.head) as Head;
  if (!outline) {
    const task = await loadTask(ledger, db, id);
    return task && glanceAt(task);
  }
  return {
    head,
    status: row.status as TaskStatus,
    outline,
    current: outline.current === null ? undefined : await loadStep(ledger, db, id, outline.current),
    last: head.description === '' ? await loadStep(ledger, db, id, stepCount - 1) : undefined,
  };
}

/** Masking a step's summary takes its secrets, for which its result may have to be loaded. */
export function showGlance(ledger: Ledger, glance: Glance): Promise<TaskSummary> {
  return withLarge(
    ledger,
    () => [],
    () => taskSummary(glance),
  );
}
