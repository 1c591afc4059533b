// One-time codes: each is good once, and guesses are rationed across all servers.
import type { Actor } from '../../core/actor.ts';
import { entry } from '../../core/audit/records.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { appendToPolicyChain } from '../audit/chain.ts';
import type { Transaction } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';

const MOST_TRIES = 5;
const PAUSE_MS = 5 * 60_000;

const codeLock = (principal: string): string => `code/${principal}`;

/** `find` gives the counter of the code at the ledger's time, or nothing if it is wrong. */
export async function tryCode(
  ledger: Ledger,
  actor: Actor,
  find: (now: number) => number | undefined,
): Promise<{ counter: number; now: number }> {
  const principal = actor.id;
  const tried = await ledger.database.write(async (transaction) => {
    await transaction.lock([codeLock(principal)]);
    const now = await transaction.now();
    const was = await transaction.db
      .selectFrom('codes')
      .selectAll()
      .where('principal', '=', principal)
      .executeTakeFirst();
    const tries = was && now - was.tried_at < PAUSE_MS ? was.tries : 0;
    if (tries >= MOST_TRIES) refuse('reauth_required', 'Too many wrong codes were sent.', 'Wait 5 minutes.');
    const counter = find(now);
    const row = { principal, counter: was?.counter ?? 0, tries: counter === undefined ? tries + 1 : 0, tried_at: now };
    await transaction.db
      .insertInto('codes')
      .values(row)
      .onConflict((conflict) => conflict.column('principal').doUpdateSet(row))
      .execute();
    if (counter !== undefined) return { counter, now };
    await appendToPolicyChain(ledger, transaction, entry('code_refused', actor, now, { user_id: principal }));
    return undefined;
  });
  return (
    tried ??
    refuse('reauth_required', 'The one-time code is wrong.', 'Send the code that your authenticator shows now.')
  );
}

/** Within the decision's transaction, so that a refused decision does not use the code up. */
export async function spendCode({ db }: Transaction, principal: string, counter: number): Promise<void> {
  const query = db
    .updateTable('codes')
    .set({ counter })
    .where('principal', '=', principal)
    .where('counter', '<', counter);
  if ((await query.executeTakeFirst()).numUpdatedRows > 0) return;
  refuse('reauth_required', 'That one-time code has been used.', 'Wait for the next one.');
}
