// Grants, breakers and manifests belong to no task, so `transition` does not record who was refused a change to them.
import { entry } from '../../core/audit/records.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import { appendToPolicyChain } from '../../ledger/audit/chain.ts';
import type { Caller } from './caller.ts';

type Action = 'grant' | 'trip_breaker' | 'reset_breaker' | 'accept_agent';

export async function auditIfForbidden<T>(
  { ledger, actor }: Caller,
  action: Action,
  change: () => T | Promise<T>,
): Promise<T> {
  try {
    return await change();
  } catch (error) {
    if (!(error instanceof BelayerError) || error.code !== 'forbidden') throw error;
    await ledger.database.write(async (transaction) => {
      const fields = { action, user_id: actor.id, error_message: 'Refused: forbidden.' };
      await appendToPolicyChain(ledger, transaction, entry('command_refused', actor, await transaction.now(), fields));
    });
    throw error;
  }
}
