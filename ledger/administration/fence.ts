// Every write begins by asking whether this process may still write: the ledger may have been upgraded, rekeyed or moved.
import { sql } from 'kysely';
import { refuse } from '../../core/errors/refusal.ts';
import type { Codec } from '../crypto/codec.ts';
import type { Database, Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';

const selectFence = prepared((db) =>
  db.selectFrom('meta').selectAll().where('name', 'in', ['format', 'keys', 'moved']),
);

export function fenced(database: Database, codec: Codec, format: number): Database {
  return {
    ...database,
    write: (work) =>
      database.write(async (transaction) => {
        const rows = await selectFence(transaction.db);
        const meta = new Map(rows.map(({ name, value }) => [name, value]));
        if (Number(meta.get('format')) !== format) {
          refuse('unavailable', 'Another release has changed the format of the ledger.', 'Upgrade this process.');
        }
        refuseIfMoved(meta.get('moved'), 'unavailable');
        codec.use(meta.get('keys')?.split(',')[0] ?? '');
        return work(transaction);
      }),
  };
}

export function refuseIfMoved(place: string | undefined, code: 'unavailable' | 'cannot_start'): void {
  if (place === undefined) return;
  const remedy = 'Set DATABASE_URL to it, and run "belayer worker" and "belayer serve".';
  refuse(code, `This ledger has moved to PostgreSQL at ${place}.`, remedy);
}

/** Waits for every write that is past the fence, and holds back new ones until this transaction ends. */
export async function closeFence({ dialect }: Database, db: Db): Promise<void> {
  // SQLite has one writer at a time anyway.
  if (dialect === 'postgres') await sql`lock table meta in access exclusive mode`.execute(db);
}
