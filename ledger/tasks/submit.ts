import { randomUUID } from 'node:crypto';
import type { Actor } from '../../core/actor.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { agentOf, assign } from '../../core/task/intake/assign.ts';
import { isRepeat } from '../../core/task/intake/fingerprint.ts';
import { type Submitted } from '../../core/task/intake/submission.ts';
import type { Task } from '../../core/task/types.ts';
import type { Ledger } from '../ledger.ts';
import { powersIn } from '../policy/agents.ts';
import { insertTask, taskLock } from '../run.ts';
import { loadTask } from './store.ts';

export interface Stored {
  task: Task;
  created: boolean;
  now: number;
}

/** An id is never freed, so the same submission is the same task for good. */
export function submit(ledger: Ledger, submitted: Submitted, actor: Actor): Promise<Stored> {
  const id = submitted.claims.id ?? randomUUID();
  const agentId = agentOf(actor, submitted.claims);
  return ledger.database.write(async (transaction) => {
    await transaction.lock([taskLock(id)]);
    const now = await transaction.now();
    const agent = agentId === null ? null : await powersIn(ledger, transaction.db, agentId);
    const terms = { id, agent, now, keyed: ledger.keyed, trustsTemporal: ledger.settings.policy.direct_signals };
    const { task: given, fingerprints } = assign(submitted, actor, terms);
    const task = await loadTask(ledger, transaction.db, id);
    if (!task) return { task: await insertTask(ledger, transaction, given, actor, now, now), created: true, now };
    if (isRepeat(task.fingerprint, fingerprints)) return { task, created: false, now };
    return refuse('id_conflict', `The id ${id} belongs to a different task.`, 'Give this one another id.');
  });
}
