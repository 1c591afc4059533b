// The ledger's upkeep: content and audit records are removed with time, and an earlier release's tasks are indexed.
import { pruneAudit } from '../ledger/audit/prune.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { indexEarlierTasks } from '../ledger/search/earlier-tasks.ts';
import { eraseDue } from '../ledger/tasks/erase.ts';
import { repeat } from './repeat.ts';

const ERASE_EVERY_MS = 10_000;
const AT_ONCE = 20;
const INDEX_EVERY_MS = 60_000;
const PRUNE_EVERY_MS = 3_600_000;

export async function tidy(ledger: Ledger, signal: AbortSignal): Promise<void> {
  const { log } = ledger;
  await Promise.all([
    repeat({ name: 'Erasure', log, signal }, ERASE_EVERY_MS, async () => (await eraseDue(ledger, AT_ONCE)) === AT_ONCE),
    repeat({ name: 'Indexing earlier tasks', log, signal }, INDEX_EVERY_MS, () => indexEarlierTasks(ledger)),
    repeat({ name: 'Pruning the audit', log, signal }, PRUNE_EVERY_MS, async () => {
      const records = await pruneAudit(ledger, signal);
      if (records > 0) log.info({ records }, 'audit_pruned');
      return false;
    }),
  ]);
}
