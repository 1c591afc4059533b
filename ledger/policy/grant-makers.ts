// Fetches what is known today of those who made grants.
import { makerToday, restsOnUsers } from '../../core/config/grant-maker.ts';
import type { Grant, Voter } from '../../core/stored/verdict.ts';
import type { Command } from '../../core/task/commands.ts';
import { groupsOf } from '../access/people.ts';
import type { Db } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';
import { activeGrants } from './grants.ts';

const LOOK_UP_MS = 3000;

/** By id, the roles that a `users` function gave. It is the deployment's own code, so no transaction waits for it. */
export type LookedUp = ReadonlyMap<string, readonly string[]>;

/** A look-up that fails or takes too long gives no roles, so a person is asked. */
export async function lookUpMakers({ settings, log }: Ledger, grants: readonly Grant[]): Promise<LookedUp> {
  const ids = settings.users ? [] : [...new Set(grants.filter(restsOnUsers).map(({ by }) => by.id))];
  const rolesOf = async (id: string): Promise<[string, string[]]> => {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), LOOK_UP_MS)));
    const user = await Promise.race([settings.user(id).catch(() => undefined), late]);
    clearTimeout(timer);
    if (!user) log.warn({ user: id }, '`users` gave no answer for the maker of a grant, so its roles do not count.');
    return [id, user?.roles ?? []];
  };
  return new Map(await Promise.all(ids.map(rolesOf)));
}

/** For the grants that might cover the calls which a command brings. */
export async function lookUpMakersFor(ledger: Ledger, task: string, command: Command): Promise<LookedUp> {
  const dryRuns = 'dryRuns' in command && !ledger.settings.users ? command.dryRuns : [];
  const tools = new Set(dryRuns.flatMap((found) => (found.outcome === 'described' ? [found.traits.name] : [])));
  if (tools.size === 0) return new Map();
  const grants = await ledger.database.read(async (snapshot) => {
    const [{ db }, now] = [snapshot, await snapshot.now()];
    const row = await db.selectFrom('tasks').select('user_id').where('id', '=', task).executeTakeFirst();
    const found: Grant[] = [];
    if (row) for (const tool of tools) found.push(...(await activeGrants(ledger, db, row.user_id, tool, now)));
    return found;
  });
  return lookUpMakers(ledger, grants);
}

export async function makerOf(
  { settings }: Ledger,
  db: Db,
  grant: Grant,
  { now, lookedUp }: { now: number; lookedUp: LookedUp },
): Promise<Voter | undefined> {
  const { id } = grant.by;
  return makerToday(settings, grant, {
    provider: settings.oidc ? await groupsOf(db, id, settings.oidc.issuer, now) : undefined,
    userRoles: settings.users?.get(id)?.roles ?? lookedUp.get(id) ?? [],
  });
}
