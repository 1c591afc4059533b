// Views of tasks and requests, each of which loads what it shows and no more.
import type { RequestView } from '../../core/api/requests.ts';
import type { ItemStatus, ItemView } from '../../core/api/sets.ts';
import type { TaskSummary } from '../../core/api/summaries.ts';
import type { Page, TaskStatus, TaskView } from '../../core/api/views.ts';
import type { Request, ShownRow } from '../../core/stored/request.ts';
import { withContext } from '../../core/task/approval/context.ts';
import { rowOf } from '../../core/task/items/rows.ts';
import { glanceAt, type Glance } from '../../core/task/outline.ts';
import { itemsOf } from '../../core/task/pages.ts';
import { keyOf, statusOfItem } from '../../core/task/standing.ts';
import type { Step, Task } from '../../core/task/types.ts';
import { itemView } from '../../core/view/item.ts';
import { taskSummary } from '../../core/view/summary.ts';
import { requestView, taskView } from '../../core/view/task.ts';
import type { Db } from '../drivers/database.ts';
import { fillPage, positionOf, type Paging } from '../drivers/page.ts';
import { prepared } from '../drivers/queries.ts';
import { loadLarge, rowsOf, withLarge } from '../large/load.ts';
import { openRow } from '../large/rows.ts';
import type { Ledger } from '../ledger.ts';
import { loadStep, loadTask, readTask, readUnlessDamaged, type Head } from './store.ts';

const selectHead = prepared((db, { id }: { id: string }) =>
  db.selectFrom('tasks').select(['status', 'head']).where('id', '=', id),
);

export async function showTask(ledger: Ledger, { task, now }: { task: Task; now: number }): Promise<TaskView> {
  await loadLarge(ledger, [task, ...task.steps]);
  // Of a set's items it shows only a few.
  return withLarge(
    ledger,
    () => rowsOf(task),
    () => taskView(task, now),
  );
}

type ItemQuery = Paging & { status?: ItemStatus | undefined; key?: string | undefined };

export function showItems(ledger: Ledger, task: Task, set: Step, query: ItemQuery): Promise<Page<ItemView>> {
  const listed = itemsOf(task, set).map((item, index) => ({
    item,
    position: index + 1,
    key: keyOf(item),
    status: statusOfItem(item),
  }));
  return pageOfItems(listed, query, async ({ item }) => {
    await loadLarge(ledger, item);
    return rowOf(task, item);
  });
}

export async function showRequestItems(ledger: Ledger, request: Request, query: ItemQuery): Promise<Page<ItemView>> {
  await loadLarge(ledger, [request]);
  return pageOfItems(request.shown.rows ?? [], query, async (row) => row);
}

function pageOfItems<Listed extends Pick<ShownRow, 'key' | 'position' | 'status'>>(
  all: readonly Listed[],
  { status, key, cursor, limit }: ItemQuery,
  load: (each: Listed) => Promise<ShownRow>,
): Promise<Page<ItemView>> {
  const after = positionOf(cursor, 0);
  const found = all.filter(
    (each) => each.position > after && (status ?? each.status) === each.status && (key ?? each.key) === each.key,
  );
  const rows = found.slice(0, limit + 1).map(({ position }) => ({ seq: position }));
  return fillPage(rows, found.slice(0, limit), async (each) => itemView(await load(each)));
}

/** Format 1 stored no context. A closed request about a call gets none, since an edit may have changed that call. */
async function completed(ledger: Ledger, request: Request): Promise<Request> {
  const { shown, kind, status } = request;
  await loadLarge(ledger, [request]);
  const lacksContext = !shown.context && (kind === 'plan' || status === 'open');
  const { task } = lacksContext ? await readTask(ledger, shown.task) : {};
  if (!task || task.erasure) return request;
  await loadLarge(ledger, task.steps);
  return { ...request, shown: withContext(task, kind, shown) };
}

export async function showRequest(ledger: Ledger, request: Request, now: number): Promise<RequestView> {
  return requestView(await completed(ledger, request), now);
}

/** For one that is read by itself. If it is closed, its task is read too, to say what followed. */
export async function showOneRequest(ledger: Ledger, request: Request, now: number): Promise<RequestView> {
  const whole = await completed(ledger, request);
  const task = request.status === 'open' ? undefined : (await readUnlessDamaged(ledger, request.shown.task))?.task;
  return withLarge(
    ledger,
    () => (task ? rowsOf(task) : []),
    () => requestView(whole, now, task),
  );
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
    main: head.description === '' ? await loadStep(ledger, db, id, outline.main ?? stepCount - 1) : undefined,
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
