import type { EventFilter } from '../../core/api/inputs.ts';
import { periodOf, type TaskSearch } from '../../core/api/search.ts';
import type { TaskSummary } from '../../core/api/summaries.ts';
import type { Page, TaskView } from '../../core/api/views.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import { traceOf } from '../../core/errors/trace.ts';
import { createTask } from '../../core/task/intake/create.ts';
import { glanceAt, type Glance } from '../../core/task/outline.ts';
import type { Task } from '../../core/task/types.ts';
import { termsOfQuery } from '../../core/values/search-terms.ts';
import { taskSummary } from '../../core/view/summary.ts';
import { taskView } from '../../core/view/task.ts';
import type { Visible } from '../access/visible.ts';
import type { Db } from '../drivers/database.ts';
import { fillPage, PAGE_BYTES, type Paging } from '../drivers/page.ts';
import type { Ledger } from '../ledger.ts';
import { findRows, type Filter as RowFilter } from '../search/find.ts';
import { wordOf } from '../search/index-task.ts';
import type { Tables } from '../tables.ts';
import { sizeOf } from './cache.ts';
import { loadGlance, showGlance, showTask } from './show.ts';
import { loadTask, unlessDamaged } from './store.ts';

type Row = Pick<
  Tables['tasks'],
  'id' | 'version' | 'status' | 'user_id' | 'session_id' | 'requested_by' | 'updated_at'
>;

type Filter = EventFilter & TaskSearch & Paging & Visible;

/** How a list loads a task, roughly how many bytes that takes, and how it shows it. */
interface Form<Loaded, Item> {
  load(db: Db, id: string): Promise<Loaded | undefined>;
  bytesOf(loaded: Loaded): number;
  show(loaded: Loaded, now: number): Promise<Item>;
  /** For a task that is in memory whole. */
  showBlank(task: Task, now: number): Item;
}

export function listTasks(ledger: Ledger, filter: Filter): Promise<Page<TaskView>> {
  return list<Task, TaskView>(ledger, filter, {
    load: (db, id) => loadTask(ledger, db, id),
    bytesOf: (task) => sizeOf(task, () => true),
    show: (task, now) => showTask(ledger, { task, now }),
    showBlank: taskView,
  });
}

export function listSummaries(ledger: Ledger, filter: Filter): Promise<Page<TaskSummary>> {
  return list<Glance, TaskSummary>(ledger, filter, {
    load: (db, id) => loadGlance(ledger, db, id),
    bytesOf: ({ head }) => head.description.length,
    show: (glance) => showGlance(ledger, glance),
    showBlank: (task) => taskSummary(glanceAt(task)),
  });
}

function filtersOf(ledger: Ledger, { task, user, session, status, tool, q = '' }: Filter): RowFilter[] {
  return [
    { columns: ['id'], value: task },
    { columns: ['user_id'], value: user },
    { columns: ['session_id'], value: session },
    { columns: ['status'], value: status },
    { table: 'task_tools', columns: ['tool'], value: tool },
    ...termsOfQuery(q).map((term) => ({
      table: 'task_words' as const,
      columns: ['word'],
      value: wordOf(ledger, term),
    })),
  ];
}

/** The rows of a page, newest first, and one more if there is a further page. */
export async function findTasks(ledger: Ledger, db: Db, filter: Filter): Promise<(Row & { seq: number })[]> {
  const search = { ...filter, filters: filtersOf(ledger, filter), period: periodOf(filter), order: 'desc' } as const;
  const found = await findRows(db, 'tasks', search);
  const query = db
    .selectFrom('tasks')
    .select(['seq', 'id', 'version', 'status', 'user_id', 'session_id', 'requested_by', 'updated_at'])
    .orderBy('seq', 'desc');
  return found.length === 0 ? [] : query.where('seq', 'in', found).execute();
}

async function list<Loaded, Item>(ledger: Ledger, filter: Filter, form: Form<Loaded, Item>): Promise<Page<Item>> {
  const { limit } = filter;
  const read = await ledger.database.read(async (snapshot) => {
    const { db } = snapshot;
    const rows = await findTasks(ledger, db, filter);
    const found: { row: Row; loaded: Loaded | undefined }[] = [];
    let bytes = 0;
    for (const row of rows.slice(0, limit)) {
      const loaded = await form.load(db, row.id).catch((error: unknown) => unlessDamaged(ledger, row.id, error));
      bytes += loaded ? form.bytesOf(loaded) : 0;
      if (bytes > PAGE_BYTES && found.length > 0) break;
      found.push({ row, loaded });
    }
    return { rows, found, now: await snapshot.now() };
  });
  // Masking reads every byte, so it waits until the snapshot has been let go.
  return fillPage(read.rows, read.found, async ({ row, loaded }) => {
    const item = loaded && (await form.show(loaded, read.now).catch((error: unknown) => unshown(ledger, row, error)));
    return item ?? { ...form.showBlank(standIn(row), read.now), version: row.version, status: row.status };
  });
}

function unshown({ log }: Ledger, { id }: Row, error: unknown): undefined {
  if (error instanceof BelayerError && error.code === 'unavailable') throw error;
  log.error({ task: id, ...traceOf(error) }, 'A task cannot be shown.');
}

/** A task that cannot be read or shown keeps its place in the list, with what its row tells. */
function standIn(row: Row): Task {
  const owners = { user: row.user_id, session: row.session_id, requestedBy: row.requested_by, agent: null };
  const description = "This task cannot be shown. The server's log says why.";
  const plan = { description, onFailure: 'keep', onStop: 'keep', apply: false, level: null } as const;
  const blank = { id: row.id, fingerprint: '', follows: null, startAt: null, steps: [], ...owners, ...plan };
  return createTask(blank, '', row.updated_at);
}
