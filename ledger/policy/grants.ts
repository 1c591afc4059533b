import { randomUUID } from 'node:crypto';
import type { Actor } from '../../core/actor.ts';
import type { Page } from '../../core/api/views.ts';
import { entry } from '../../core/audit/records.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { mayRevoke } from '../../core/policy/authority.ts';
import type { Grant } from '../../core/stored/verdict.ts';
import { grantIdSchema } from '../../core/values/ids.ts';
import { sameJson } from '../../core/values/json.ts';
import type { Visible } from '../access/visible.ts';
import { appendToPolicyChain } from '../audit/chain.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import { NEWEST, pageOf, positionOf, type Paging } from '../drivers/page.ts';
import { prepared } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';

export const grantsLock = (user: string, tool: string): string => `grants/${user}/${tool}`;

export type NewGrant = Pick<Grant, 'tool' | 'user' | 'scope' | 'masked' | 'maxUses'> & {
  id?: string | undefined;
  lastsMs: number;
};

/** For this long, a grant with no id is taken for a repeat of one with the same terms. */
const REPEAT_MS = 10 * 60_000;

const selectActive = prepared((db, { user, tool, now }: { user: string; tool: string; now: number }) =>
  db
    .selectFrom('grants')
    .select(['id', 'body'])
    .where('user_id', '=', user)
    .where('tool', '=', tool)
    .where('active_until', '>', now)
    .orderBy('seq'),
);

export async function activeGrants(
  { codec }: Ledger,
  db: Db,
  user: string,
  tool: string,
  now: number,
): Promise<Grant[]> {
  const rows = await selectActive(db, { user, tool, now });
  return rows.map(({ id, body }) => codec.open(body, id) as Grant);
}

async function loadGrant({ codec }: Ledger, db: Db, id: string): Promise<Grant | undefined> {
  if (!grantIdSchema.safeParse(id).success) return undefined;
  const row = await db.selectFrom('grants').select('body').where('id', '=', id).executeTakeFirst();
  return row && (codec.open(row.body, id) as Grant);
}

/** A repeat is answered with the grant that it repeats. Two grants would double `max_uses`, and need two revocations. */
export function makeGrant(ledger: Ledger, given: NewGrant, actor: Actor): Promise<Grant> {
  const { id, tool, user } = given;
  const isSame = (grant: Grant): boolean =>
    grant.by.id === actor.id &&
    grant.expiresAt - grant.createdAt === given.lastsMs &&
    sameJson([grant.tool, grant.user, grant.scope, grant.maxUses], [tool, user, given.scope, given.maxUses]);
  return ledger.database.write(async (transaction) => {
    const { db } = transaction;
    await transaction.lock([grantsLock(user, tool), ...(id === undefined ? [] : [`grant-id/${id}`])]);
    const now = await transaction.now();
    const earlier =
      id === undefined
        ? (await activeGrants(ledger, db, user, tool, now)).findLast(
            (each) => isSame(each) && now - each.createdAt < REPEAT_MS,
          )
        : await loadGrant(ledger, db, id);
    if (!earlier) return insertGrant(ledger, transaction, given, actor);
    if (isSame(earlier)) return earlier;
    return refuse('id_conflict', `The id ${earlier.id} belongs to a different grant.`, 'Give this one another id.');
  });
}

export async function insertGrant(
  ledger: Ledger,
  transaction: Transaction,
  { id = randomUUID(), lastsMs, ...terms }: NewGrant,
  actor: Actor,
): Promise<Grant> {
  const now = await transaction.now();
  const maker = { by: { id: actor.id, roles: [...actor.roles] }, delegated: actor.delegate !== undefined };
  const grant: Grant = { ...terms, id, ...maker, createdAt: now, expiresAt: now + lastsMs, revokedBy: null };
  const { user: user_id, tool, expiresAt: active_until } = grant;
  const body = ledger.codec.seal(grant, id);
  await transaction.db
    .insertInto('grants')
    .values({ id, user_id, granted_by: actor.id, tool, active_until, body })
    .execute();
  await note(ledger, transaction, 'grant_made', grant, actor, now);
  return grant;
}

export function revokeGrant(ledger: Ledger, id: string, actor: Actor): Promise<Grant> {
  return ledger.database.write(async (transaction) => {
    const { db } = transaction;
    const load = async (): Promise<Grant> => {
      const found = await loadGrant(ledger, db, id);
      if (found && mayRevoke(actor, found)) return found;
      return refuse('not_found', 'There is no such grant that you may revoke.', 'List the grants for their ids.');
    };
    const { user, tool } = await load();
    await transaction.lock([grantsLock(user, tool)]);
    const [was, now] = [await load(), await transaction.now()];
    if (was.revokedBy !== null) return was;
    const grant = { ...was, revokedBy: actor.id };
    await db
      .updateTable('grants')
      .set({ active_until: 0, body: ledger.codec.seal(grant, id) })
      .where('id', '=', id)
      .execute();
    await note(ledger, transaction, 'grant_revoked', grant, actor, now);
    return grant;
  });
}

export function listGrants(
  ledger: Ledger,
  filter: { user?: string | undefined; tool?: string | undefined } & Paging & Visible,
): Promise<Page<Grant>> {
  const { user, tool, viewer, limit, cursor } = filter;
  return ledger.database.read(async (snapshot) => {
    const rows = await snapshot.db
      .selectFrom('grants')
      .select(['seq', 'id', 'body'])
      .where((where) => where.and({ user_id: user, tool }))
      .$if(viewer !== undefined, (query) => query.where((eb) => eb.or({ user_id: viewer?.id, granted_by: viewer?.id })))
      .where('seq', '<', positionOf(cursor, NEWEST))
      .orderBy('seq', 'desc')
      .limit(limit + 1)
      .execute();
    const page = pageOf(rows, limit);
    return { ...page, items: page.items.map(({ id, body }) => ledger.codec.open(body, id) as Grant) };
  });
}

function note(
  ledger: Ledger,
  transaction: Transaction,
  event: string,
  grant: Grant,
  actor: Actor,
  now: number,
): Promise<void> {
  const digest = ledger.keyed([grant.scope, grant.maxUses, grant.expiresAt, ...(grant.masked ? [grant.masked] : [])]);
  return appendToPolicyChain(
    ledger,
    transaction,
    entry(event, actor, now, { subject: grant.id, user_id: grant.user, tool_name: grant.tool, digest }),
  );
}
