// Each task has a chain of records, and changes to policy share one more. A record's hash covers the one before it.
import type { Insertable } from 'kysely';
import type { AuditRecord } from '../../core/api/audit.ts';
import type { AuditFilter } from '../../core/api/inputs.ts';
import { periodOf } from '../../core/api/search.ts';
import type { Page } from '../../core/api/views.ts';
import type { Entry } from '../../core/stored/audit.ts';
import type { Visible } from '../access/visible.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import { pageOf, type Paging } from '../drivers/page.ts';
import { inBatches, prepared } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';
import { findRows } from '../search/find.ts';
import type { Tables } from '../tables.ts';

/** No task can have this id. */
export const POLICY_CHAIN = '#policy';

type End = Pick<Tables['chains'], 'id' | 'length' | 'hash' | 'seal'>;

const selectEnd = prepared((db, { id }: { id: string }) =>
  db.selectFrom('chains').select(['length', 'hash', 'seal']).where('id', '=', id),
);
const insertEnd = prepared((db, end: End) => db.insertInto('chains').values(end));
const updateEnd = prepared((db, { id, ...end }: End) => db.updateTable('chains').set(end).where('id', '=', id));
const insertRecords = prepared((db, _, rows: Insertable<Tables['audit']>[]) => db.insertInto('audit').values(rows));

export function linkHash({ keyed }: Ledger, chain: string, sequence: number, before: string, record: string): string {
  return keyed(`${chain}\n${sequence}\n${before}\n${record}`);
}

/** Marks where a chain ends, so that its last records cannot be dropped unnoticed. */
export function sealOf({ keyed }: Ledger, chain: string, length: number, hash: string): string {
  return keyed(`end\n${chain}\n${length}\n${hash}`);
}

/** Marks where a chain begins once its oldest records have gone, so that no more than those can go unnoticed. */
export function startSealOf({ keyed }: Ledger, chain: string, dropped: number, hash: string): string {
  return keyed(`start\n${chain}\n${dropped}\n${hash}`);
}

/** A chain and its end, which it lacks until its first record. It holds for as long as the chain's lock does. */
export interface Chain {
  id: string;
  end: Omit<End, 'id'> | undefined;
}

export async function readChain(db: Db, id: string): Promise<Chain> {
  return { id, end: (await selectEnd(db, { id }))[0] };
}

export async function appendToChain(
  ledger: Ledger,
  db: Db,
  { id: chain, end }: Chain,
  entries: readonly Entry[],
  requested_by: string | null,
): Promise<void> {
  if (entries.length === 0) return;
  let { length, hash } = end ?? { length: 0, hash: '' };
  const rows = entries.map((entry) => {
    const record = JSON.stringify(entry);
    length += 1;
    hash = linkHash(ledger, chain, length, hash, record);
    const { user_id, session_id, actor, on_behalf_of, tool_name: tool } = entry;
    return {
      chain,
      sequence: length,
      at: Date.parse(entry.timestamp),
      user_id,
      session_id,
      requested_by,
      actor,
      on_behalf_of,
      tool,
      record,
      hash,
    };
  });
  for (const batch of inBatches(rows)) await insertRecords(db, ...batch);
  // A new seal on a chain that was cut would hide the cut.
  const wasCut = end && end.seal !== sealOf(ledger, chain, end.length, end.hash);
  const seal = wasCut ? '' : sealOf(ledger, chain, length, hash);
  await (end ? updateEnd : insertEnd)(db, { id: chain, length, hash, seal });
}

/** Its lock comes after all others. */
export async function appendToPolicyChain(ledger: Ledger, transaction: Transaction, entry: Entry): Promise<void> {
  await transaction.lock([POLICY_CHAIN]);
  await appendToChain(ledger, transaction.db, await readChain(transaction.db, POLICY_CHAIN), [entry], null);
  transaction.afterCommit(() =>
    ledger.log.info({ subject: entry.subject ?? undefined, actor: entry.actor }, entry.event),
  );
}

export async function listAudit(
  ledger: Ledger,
  filter: Omit<AuditFilter, keyof Paging> & Paging & Visible,
): Promise<Page<AuditRecord>> {
  const order = filter.order === 'newest' ? 'desc' : 'asc';
  const period = periodOf(filter);
  const filters = [
    { columns: ['chain'], value: filter.task },
    { columns: ['user_id'], value: filter.user },
    { columns: ['session_id'], value: filter.session },
    { columns: ['actor', 'on_behalf_of'], value: filter.actor },
    { columns: ['tool'], value: filter.tool },
  ];
  const rows = await ledger.database.read(async ({ db }) => {
    const found = await findRows(db, 'audit', { ...filter, filters, period, order });
    const query = db.selectFrom('audit').select(['seq', 'sequence', 'record', 'hash']).orderBy('seq', order);
    return found.length === 0 ? [] : query.where('seq', 'in', found).execute();
  });
  const page = pageOf(rows, filter.limit);
  return {
    ...page,
    items: page.items.map(({ record, sequence, hash }) => ({ ...(JSON.parse(record) as Entry), sequence, hash })),
  };
}
