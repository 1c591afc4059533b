import { setImmediate as breathe } from 'node:timers/promises';
import type { AuditVerification } from '../../core/api/audit.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import type { Entry } from '../../core/stored/audit.ts';
import { NO_TASK } from '../../core/task/transition.ts';
import type { Db } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';
import { linkHash, POLICY_CHAIN, sealOf, startSealOf } from './chain.ts';

const CHAINS_AT_ONCE = 100;
const MOST_BREAKS = 1000;

/** Goes by the tasks, so that a chain which was removed whole is missed too. */
export async function verifyAudit(ledger: Ledger, only: string | undefined): Promise<AuditVerification> {
  const found: AuditVerification = { intact: true, chains: 0, records: 0, breaks: [] };
  if (only === undefined) await ledger.database.read(({ db }) => verifyChain(ledger, db, POLICY_CHAIN, found));
  for (let after: number | undefined = 0; after !== undefined; await breathe()) {
    const from: number = after;
    after = await ledger.database.read(async ({ db }) => {
      const query = db
        .selectFrom('tasks')
        .select(['seq', 'id'])
        .where((where) => where.and({ id: only }));
      const tasks = await query.where('seq', '>', from).orderBy('seq').limit(CHAINS_AT_ONCE).execute();
      for (const { id } of tasks) await verifyChain(ledger, db, id, found);
      return tasks.at(-1)?.seq;
    });
  }
  if (found.chains === 0) throw new BelayerError(NO_TASK);
  return found;
}

export async function verifyChain(ledger: Ledger, db: Db, chain: string, found: AuditVerification): Promise<void> {
  const end = await db.selectFrom('chains').selectAll().where('id', '=', chain).executeTakeFirst();
  const rows = await db.selectFrom('audit').selectAll().where('chain', '=', chain).orderBy('sequence').execute();
  found.chains += 1;
  found.records += rows.length;
  const broken = (sequence: number, message: string): void => {
    found.intact = false;
    if (found.breaks.length < MOST_BREAKS)
      found.breaks.push({ task: chain === POLICY_CHAIN ? null : chain, sequence, message });
  };
  const dropped = end?.dropped ?? 0;
  let hash = end?.dropped_hash ?? '';
  if (dropped !== 0 && end?.dropped_seal !== startSealOf(ledger, chain, dropped, hash)) {
    return broken(1, 'This record was removed.');
  }
  for (const [index, row] of rows.entries()) {
    if (row.sequence !== dropped + index + 1) return broken(dropped + index + 1, 'This record was removed.');
    hash = linkHash(ledger, chain, row.sequence, hash, row.record);
    if (hash !== row.hash) return broken(row.sequence, 'This record was changed.');
    // A record with other columns would be hidden from the filters.
    const { user_id, session_id, actor, on_behalf_of, tool_name, timestamp } = JSON.parse(row.record) as Entry;
    if (
      row.user_id !== user_id ||
      row.session_id !== session_id ||
      row.actor !== actor ||
      row.on_behalf_of !== on_behalf_of ||
      row.tool !== tool_name ||
      row.at !== Date.parse(timestamp)
    ) {
      return broken(row.sequence, 'The columns by which this record is found were changed.');
    }
  }
  const length = dropped + rows.length;
  if (end?.seal !== sealOf(ledger, chain, length, hash)) broken(length + 1, 'The chain is cut off here.');
}
