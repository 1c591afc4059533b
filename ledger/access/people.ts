// The groups that the identity provider last gave each person. A worker never sees a sign-in, and goes by these to
// tell whether the maker of a grant still has their role.
import type { Sources } from '../../core/config/grant-maker.ts';
import { LONGEST_GRANT_MS } from '../../core/policy/grants.ts';
import type { Database, Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';

export interface Statement {
  id: string;
  issuer: string;
  groups: readonly string[];
  /** When the provider issued the token. */
  saidAt: number;
  /** Until when it is believed. */
  goodUntil: number;
}

const selectPerson = prepared((db, { id, issuer }: { id: string; issuer: string }) =>
  db.selectFrom('people').select(['group_names', 'good_until']).where('id', '=', id).where('issuer', '=', issuer),
);

/** An older token does not replace what a newer one said. */
export async function noteGroups(
  database: Database,
  { id, issuer, groups, saidAt, goodUntil }: Statement,
): Promise<void> {
  const row = { id, issuer, group_names: JSON.stringify(groups), said_at: saidAt, good_until: goodUntil };
  await database.write(async (transaction) => {
    const { db } = transaction;
    await transaction.lock(['people']);
    const forgetBefore = (await transaction.now()) - LONGEST_GRANT_MS;
    await db.deleteFrom('people').where('good_until', '<', forgetBefore).execute();
    await db
      .insertInto('people')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row).where('people.said_at', '<=', saidAt))
      .execute();
  });
}

export async function groupsOf(db: Db, id: string, issuer: string, now: number): Promise<Sources['provider']> {
  const [row] = await selectPerson(db, { id, issuer });
  return row && { groups: JSON.parse(row.group_names) as string[], isCurrent: now < row.good_until };
}
