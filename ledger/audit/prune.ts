// Drops audit records that are older than the policy's `audit_retention`, from the front of each chain.
import { setImmediate as breathe } from 'node:timers/promises';
import type { AuditVerification } from '../../core/api/audit.ts';
import type { Transaction } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';
import { taskLock } from '../run.ts';
import { POLICY_CHAIN, startSealOf } from './chain.ts';
import { verifyChain } from './verify.ts';

const ROWS_AT_ONCE = 500;

/** Gives how many records went. */
export async function pruneAudit(ledger: Ledger, signal?: AbortSignal): Promise<number> {
  const { database } = ledger;
  const retentionMs = ledger.settings.policy.audit_retention;
  if (retentionMs === undefined) return 0;
  const before = (await database.read((snapshot) => snapshot.now())) - retentionMs;
  const seen = new Set<string>();
  let dropped = 0;
  for (let after: number | undefined = 0; after !== undefined && !signal?.aborted;) {
    const from: number = after;
    const rows = await database.read(({ db }) => {
      const query = db.selectFrom('audit').select(['seq', 'chain']).where('at', '<', before);
      return query.where('seq', '>', from).orderBy('seq').limit(ROWS_AT_ONCE).execute();
    });
    for (const { chain } of rows) {
      if (seen.has(chain)) continue;
      seen.add(chain);
      dropped += await database.write((transaction) => pruneChain(ledger, transaction, chain, before));
      await breathe();
    }
    after = rows.at(-1)?.seq;
  }
  return dropped;
}

async function pruneChain(ledger: Ledger, transaction: Transaction, chain: string, before: number): Promise<number> {
  const { db } = transaction;
  await transaction.lock([chain === POLICY_CHAIN ? chain : taskLock(chain)]);
  const task = await db.selectFrom('tasks').select('ended_at').where('id', '=', chain).executeTakeFirst();
  if (task?.ended_at === null) return 0;
  // Otherwise a record could be got rid of by backdating it.
  const found: AuditVerification = { intact: true, chains: 0, records: 0, breaks: [] };
  await verifyChain(ledger, db, chain, found);
  if (!found.intact) {
    ledger.log.error({ task: chain }, 'An audit chain is broken, and is kept past its retention.');
    return 0;
  }
  const query = db.selectFrom('audit').select(['sequence', 'at', 'hash']).where('chain', '=', chain);
  const rows = await query.orderBy('sequence').execute();
  const young = rows.findIndex(({ at }) => at >= before);
  const count = young === -1 ? rows.length : young;
  const last = rows[count - 1];
  if (!last) return 0;
  const { sequence: dropped, hash: dropped_hash } = last;
  await db.deleteFrom('audit').where('chain', '=', chain).where('sequence', '<=', dropped).execute();
  await db
    .updateTable('chains')
    .set({ dropped, dropped_hash, dropped_seal: startSealOf(ledger, chain, dropped, dropped_hash) })
    .where('id', '=', chain)
    .execute();
  const requests = db.selectFrom('requests').select('id').where('task', '=', chain);
  await db.deleteFrom('decisions').where('request', 'in', requests).where('at', '<', before).execute();
  return count;
}
