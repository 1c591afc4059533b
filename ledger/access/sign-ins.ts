// The browsers that are signed in. A cookie counts only while its row is here, so a sign-out reaches every server.
import { randomUUID } from 'node:crypto';
import type { Database } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';

const selectSignIn = prepared((db, { id }: { id: string }) =>
  db.selectFrom('sign_ins').select('id').where('id', '=', id),
);

/**
 * Gives the id for the cookie. A browser that signs in again keeps its `earlier` id, unless that has ended, so that
 * one sign-out also ends any copy of the cookies that it held before.
 */
export function beginSignIn(database: Database, lifetimeMs: number, earlier: string | undefined): Promise<string> {
  return database.write(async (transaction) => {
    const { db } = transaction;
    await transaction.lock(['sign-ins']);
    const now = await transaction.now();
    await db.deleteFrom('sign_ins').where('expires_at', '<=', now).execute();
    const expires_at = now + lifetimeMs;
    if (earlier !== undefined) {
      const renewed = await db.updateTable('sign_ins').set({ expires_at }).where('id', '=', earlier).executeTakeFirst();
      if (renewed.numUpdatedRows > 0) return earlier;
    }
    const id = randomUUID();
    await db.insertInto('sign_ins').values({ id, expires_at }).execute();
    return id;
  });
}

/** The cookie's own expiry is checked where it is opened. */
export async function isSignedIn(database: Database, id: string): Promise<boolean> {
  return (await database.read(({ db }) => selectSignIn(db, { id }))).length > 0;
}

export async function endSignIn(database: Database, id: string): Promise<void> {
  await database.write(({ db }) => db.deleteFrom('sign_ins').where('id', '=', id).execute());
}
