import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { z } from 'zod';
import { quote, strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { isNotApplied, NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { durationTextSchema, formatDuration, parseDuration } from '../../../core/values/duration.ts';
import { reasonOf } from '../reason.ts';
import type { Settings } from './options.ts';
import { fateOf, transaction, transactionId, type Database } from './transaction.ts';

const output = z.object({ role: z.string(), member: z.string() });
type Membership = z.output<typeof output>;

const REVOKE_PATIENCE_MS = 90_000;

/** The transactions that made the membership's catalogue rows, which tell our grant from a later one. */
async function makersOf(database: Database, { role, member }: Membership): Promise<string[]> {
  const { rows } = await database.query<{ maker: string }>(
    `SELECT m.xmin::text AS maker FROM pg_auth_members m
     WHERE pg_get_userbyid(roleid)::text = $1 AND pg_get_userbyid(member)::text = $2`,
    [role, member],
  );
  return rows.map(({ maker }) => maker);
}

function madeOnlyBy(makers: string[], id: string | undefined): boolean {
  return id !== undefined && makers.join() === String(BigInt.asUintN(32, BigInt(id)));
}

async function grant(database: Database, { role, member }: Membership, endSessions: boolean): Promise<string> {
  // Compared as text, because PostgreSQL would cut a long name down to some other role's.
  const { rows } = await database.query<{ signals: boolean }>(
    "SELECT pg_has_role('pg_signal_backend', 'usage') AS signals FROM pg_roles WHERE rolname::text = $1",
    [member],
  );
  if (!rows[0]) throw new NotApplied(`PostgreSQL has no role ${quote(member)}. Check the spelling and the case.`);
  if (endSessions && !rows[0].signals) {
    throw new NotApplied("endSessions needs the role pg_signal_backend. Grant it to the pack's own role.");
  }
  const held = (await makersOf(database, { role, member })).length > 0;
  if (!held) await database.query(`GRANT ${pg.escapeIdentifier(role)} TO ${pg.escapeIdentifier(member)}`);
  const id = await transactionId(database);
  if (!madeOnlyBy(await makersOf(database, { role, member }), id)) {
    throw new NotApplied(`${quote(member)} already has ${role}, and would lose it when this grant ended.`);
  }
  return id;
}

async function revoke(database: Database, { role, member }: Membership): Promise<void> {
  if ((await makersOf(database, { role, member })).length === 0) return;
  await database.query(`REVOKE ${pg.escapeIdentifier(role)} FROM ${pg.escapeIdentifier(member)}`);
  if ((await makersOf(database, { role, member })).length > 0) {
    throw new NotApplied(`Another role has also granted ${role} to ${quote(member)}. Revoke it as that role.`);
  }
}

/** An outage must not prolong a grant. Only tries that certainly changed nothing are followed by another. */
async function patiently(attempt: () => Promise<void>, signal: AbortSignal): Promise<void> {
  const until = Date.now() + REVOKE_PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isNotApplied(error) || !error.retryable || signal.aborted || Date.now() > until) throw error;
      await sleep(500);
    }
  }
}

type Grants = NonNullable<Settings['grants']>;

function inputsFor({ roles, longest }: Grants) {
  const membership = {
    role: z.enum(roles),
    member: z.string().min(1).describe('The role that holds it, such as a login'),
  };
  const duration = durationTextSchema.refine(
    (text) => (parseDuration(text) ?? 0) <= longest,
    `This is not a duration of up to ${formatDuration(longest)}.\nWrite one such as ${formatDuration(Math.min(longest, 1_800_000)).split(' ')[0]}.`,
  );
  return { granting: strictObject({ ...membership, duration }), revoking: strictObject(membership) };
}
type Inputs = ReturnType<typeof inputsFor>;

export function grantTools<Name extends string>(
  settings: Settings<Name>,
  grants: Grants,
): (
  | ToolOf<`${Name}.grant`, Inputs['granting'], Membership>
  | ToolOf<`${Name}.revoke`, Inputs['revoking'], Membership>
)[] {
  const { endSessions } = grants;
  const { granting, revoking } = inputsFor(grants);
  const sessions = endSessions ? ', and its sessions are ended' : '';

  async function disconnect({ member }: Membership, signal: AbortSignal): Promise<void> {
    if (!endSessions) return;
    const text =
      'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename::text = $1 AND pid <> pg_backend_pid()';
    await transaction(settings, 'read', signal, (database) => database.query(text, [member])).catch(
      (cause: unknown) => {
        throw new Error(`The role was revoked, but the member's sessions were not ended: ${reasonOf(cause)}`, {
          cause,
        });
      },
    );
  }

  const grantTool = defineTool({
    name: `${settings.name}.grant`,
    description: 'Give someone a PostgreSQL role for a limited time',
    effect: 'write',
    tier: 3,
    service: 'postgres',
    timeout: settings.timeout,
    input: granting,
    output,
    facts: ({ member }) => ({ shared: true, subject: member }),
    followUp: ({ role, member, duration: after }) => ({
      after,
      tool: `${settings.name}.revoke`,
      parameters: { role, member },
    }),
    async preview(call, { signal }) {
      await transaction(settings, 'dry-run', signal, (database) => grant(database, call, endSessions));
      return {
        summary: `Give ${call.member} the role ${call.role} for ${call.duration}`,
        consequence: `Until it is revoked, ${call.member} can do all that ${call.role} can`,
        details: { SQL: `GRANT ${pg.escapeIdentifier(call.role)} TO ${pg.escapeIdentifier(call.member)}` },
        undo: `The role is revoked at once${sessions}`,
      };
    },
    apply: ({ role, member }, context) =>
      transaction(settings, 'commit', context.signal, async (database) => {
        await context.save(await grant(database, { role, member }, endSessions));
        return { role, member };
      }),
    async reconcile({ role, member }, { saved, signal }) {
      if (typeof saved !== 'string') return { outcome: 'absent' };
      return transaction(settings, 'read', signal, async (database) => {
        if (madeOnlyBy(await makersOf(database, { role, member }), saved)) {
          return { outcome: 'applied', result: { role, member } };
        }
        return { outcome: (await fateOf(database, saved)) === 'aborted' ? 'absent' : 'unsure' };
      });
    },
    async undo(call, _result, { saved, signal }) {
      await transaction(settings, 'commit', signal, async (database) => {
        const makers = await makersOf(database, call);
        if (makers.length > 0 && !madeOnlyBy(makers, saved as string | undefined)) {
          throw new NotApplied(
            `Someone has since granted ${call.role} to ${quote(call.member)} anew, or changed the grant.`,
          );
        }
        await revoke(database, call);
      });
      await disconnect(call, signal);
    },
  });

  const revokeTool = defineTool({
    name: `${settings.name}.revoke`,
    description: 'Take a PostgreSQL role away from someone',
    // An undo would give the role back with no time limit, and a cancel window would make the end late.
    effect: 'irreversible',
    cancelWindow: '0s',
    service: 'postgres',
    timeout: '2m',
    input: revoking,
    output,
    facts: ({ member }) => ({ shared: true, subject: member }),
    preview: ({ role, member }) => ({
      summary: `Take the role ${role} from ${member}`,
      consequence: `${member} loses what ${role} allows${sessions}`,
      details: { SQL: `REVOKE ${pg.escapeIdentifier(role)} FROM ${pg.escapeIdentifier(member)}` },
    }),
    async apply(call, { signal }) {
      await patiently(() => transaction(settings, 'commit', signal, (database) => revoke(database, call)), signal);
      await disconnect(call, signal);
      return call;
    },
    async reconcile(call, { signal }) {
      const makers = await transaction(settings, 'read', signal, (database) => makersOf(database, call));
      if (makers.length > 0) return { outcome: 'absent' };
      // The catalogue does not say whether the sessions were ended too.
      return endSessions ? { outcome: 'unsure' } : { outcome: 'applied', result: call };
    },
  });
  return [grantTool, revokeTool];
}
