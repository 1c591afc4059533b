import type { EventFilter } from '../../core/api/inputs.ts';
import type { Page, TaskStatus, TaskView } from '../../core/api/views.ts';
import { traceOf } from '../../core/errors/trace.ts';
import { createTask } from '../../core/task/intake/create.ts';
import type { Task } from '../../core/task/types.ts';
import { taskView } from '../../core/view/task.ts';
import { visibleRows, type Visible } from '../access/visible.ts';
import { NEWEST, PAGE_BYTES, pageOf, positionOf, type Paging } from '../drivers/page.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';
import { loadTask, sizeOf, unlessDamaged } from './store.ts';

type Row = Pick<
  Tables['tasks'],
  'id' | 'version' | 'status' | 'user_id' | 'session_id' | 'requested_by' | 'updated_at'
>;

export async function listTasks(ledger: Ledger, filter: EventFilter & Paging & Visible): Promise<Page<TaskView>> {
  const { task, user, session, status, viewer, limit, cursor } = filter;
  const { loaded, next, now } = await ledger.database.read(async (snapshot) => {
    const { db } = snapshot;
    const wanted = db
      .selectFrom('tasks')
      .select(['seq', 'id', 'version', 'status', 'user_id', 'session_id', 'requested_by', 'updated_at'])
      .where((where) => where.and({ id: task, user_id: user, session_id: session, status }))
      .where('seq', '<', positionOf(cursor, NEWEST))
      .orderBy('seq', 'desc')
      .limit(limit + 1);
    const rows = await visibleRows(wanted, viewer, { task: 'id', order: 'desc' });
    const found: { row: Row; task: Task | undefined }[] = [];
    let bytes = 0;
    for (const row of rows.slice(0, limit)) {
      if (bytes >= PAGE_BYTES) break;
      const each = await loadTask(ledger, db, row.id).catch((error: unknown) => unlessDamaged(ledger, row.id, error));
      found.push({ row, task: each });
      bytes += each ? sizeOf(each) : 0;
    }
    return { loaded: found, next: pageOf(rows, found.length).next, now: await snapshot.now() };
  });
  // Masking reads every byte, so it waits until the snapshot has been let go.
  const items = loaded.map(({ row, task: each }) => {
    try {
      return each ? taskView(each, now) : standIn(row, now);
    } catch (error) {
      ledger.log.error({ task: row.id, ...traceOf(error) }, 'A task cannot be shown.');
      return standIn(row, now);
    }
  });
  return { items, next };
}

/** A task that cannot be read or shown keeps its place in the list, with what its row tells. */
function standIn(row: Row, now: number): TaskView {
  const owners = { user: row.user_id, session: row.session_id, requestedBy: row.requested_by, agent: null };
  const description = "This task cannot be shown. The server's log says why.";
  const plan = { description, onFailure: 'keep', onStop: 'keep', apply: false, level: null } as const;
  const blank = { id: row.id, fingerprint: '', follows: null, startAt: null, steps: [], ...owners, ...plan };
  return {
    ...taskView(createTask(blank, '', row.updated_at), now),
    version: row.version,
    status: row.status as TaskStatus,
  };
}
