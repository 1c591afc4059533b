// Tells this process which tasks have changed: its own changes at once, and other processes' by relay and by looking.
import { sql } from 'kysely';
import { aside } from '../../core/errors/aside.ts';
import { statusOf } from '../../core/task/focus.ts';
import type { Task } from '../../core/task/types.ts';
import type { Database, Transaction } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';

export interface Change {
  id: string;
  version: number;
  status: string;
  user_id: string;
  session_id: string;
  requested_by: string;
  updated_at: number;
}

export interface Changes {
  publish(change: Change): void;
  /** Gives the function that ends it. A change from just before may be told too. */
  subscribe(listener: (change: Change) => void): () => void;
}

const POLL_MS = 100;
/** With a relay, looking only makes up for lost messages. */
const POLL_BESIDE_RELAY_MS = 1000;
/** A change carries the time at which it was decided, and becomes visible only at its commit. */
const LOOK_BACK_MS = 3000;
const SLOW_WRITE_MS = LOOK_BACK_MS / 3;

export function changeOf(task: Task, now: number): Change {
  const { id, version, user, session, requestedBy } = task;
  return {
    id,
    version,
    status: statusOf(task),
    user_id: user,
    session_id: session,
    requested_by: requestedBy,
    updated_at: now,
  };
}

const TOOK_MS = sql<number>`(extract(epoch from clock_timestamp() - transaction_timestamp()) * 1000)::bigint`;
const redateInPostgres = prepared((db, { id }: { id: string }) =>
  db
    .updateTable('tasks')
    .set({ updated_at: sql`updated_at + ${TOOK_MS}` })
    .where('id', '=', id)
    .where(TOOK_MS, '>=', sql.lit(SLOW_WRITE_MS)),
);

/** At the end of a slow transaction, gives its change a later time. No look would go back far enough to find it. */
export async function redateIfSlow(
  { changes, database }: { changes: Changes; database: Database },
  transaction: Transaction,
  { task, now }: { task: Task; now: number },
  tookMs: number,
): Promise<void> {
  if (task.changedAt !== now) return;
  // Its writes may still be on their way, so only PostgreSQL can tell how long they take.
  if (database.dialect === 'postgres') await redateInPostgres(transaction.db, { id: task.id });
  if (database.dialect === 'postgres' || tookMs < SLOW_WRITE_MS) return;
  const change = changeOf(task, now + Math.round(tookMs));
  await transaction.db.updateTable('tasks').set({ updated_at: change.updated_at }).where('id', '=', task.id).execute();
  transaction.afterCommit(() => changes.publish(change));
}

export function createChanges(database: Database): Changes {
  const listeners = new Set<(change: Change) => void>();
  const told = new Map<string, Change>();
  let lookedAt: number | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isListening = false;
  const { relay } = database;
  const pollMs = relay ? POLL_BESIDE_RELAY_MS : POLL_MS;

  function tell(change: Change): void {
    const last = told.get(change.id);
    const isNews = !last || (change.version - last.version || change.updated_at - last.updated_at) > 0;
    if (listeners.size === 0 || !isNews) return;
    told.set(change.id, change);
    for (const listener of listeners) aside(() => listener(change));
  }

  async function look(): Promise<void> {
    const rows = await database.read(async (snapshot) => {
      const now = await snapshot.now();
      const since = (lookedAt ?? now) - LOOK_BACK_MS;
      for (const [id, { updated_at }] of told) if (updated_at <= since) told.delete(id);
      const found = await snapshot.db
        .selectFrom('tasks')
        .select(['id', 'version', 'status', 'user_id', 'session_id', 'requested_by', 'updated_at'])
        .where('updated_at', '>', since)
        .execute();
      lookedAt = now;
      return found;
    });
    for (const row of rows) tell(row);
  }

  function hear(message: string): void {
    try {
      const change = JSON.parse(message) as Change;
      if (typeof change.id === 'string' && typeof change.version === 'number') tell(change);
    } catch {
      // Something else uses the channel's name.
    }
  }

  function lookSoon(): void {
    if (listeners.size === 0) {
      timer = lookedAt = undefined;
      return told.clear();
    }
    // While the ledger is away the look fails, and the next one covers the gap.
    timer = setTimeout(() => void look().then(lookSoon, lookSoon), pollMs).unref();
  }

  return {
    publish(change) {
      tell(change);
      relay?.send(JSON.stringify(change));
    },
    subscribe(listener) {
      listeners.add(listener);
      if (!isListening) relay?.listen(hear);
      isListening = true;
      if (!timer) lookSoon();
      return () => listeners.delete(listener);
    },
  };
}
