// Times the filters of tasks and of the audit in ledgers of 10,000 and 100,000 tasks, which take turns. The tables are
// filled in bulk, with no content, so a task's time is that of finding a page's rows, without opening them.
import { join } from 'node:path';
import { sql } from 'kysely';
import { pino } from 'pino';
import type { AuditFilter, TaskFilter } from '../core/api/inputs.ts';
import { checkConfig } from '../core/config/settings.ts';
import { termsOfTexts } from '../core/values/search-terms.ts';
import { iso } from '../core/values/time.ts';
import type { Viewer } from '../ledger/access/visible.ts';
import { listAudit } from '../ledger/audit/chain.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { openLedger } from '../ledger/open.ts';
import { wordOf } from '../ledger/search/index-task.ts';
import { findTasks } from '../ledger/tasks/list.ts';
import type { Defer } from '../runtime/process/unwind.ts';
import { keysFor, openDatabase } from '../runtime/storage/location.ts';
import { sql as query } from '../test/support/postgres.ts';
import { KEY } from '../test/support/principals.ts';

const SIZES = [10_000, 100_000];
const START = Date.parse('2026-01-01');
const MINUTE = 60_000;
const OLD = { since: iso(START + 1000 * MINUTE), until: iso(START + 2000 * MINUTE) };
/** 20 of the oldest 2,000 tasks, in either ledger. */
const IS_RARE = 'seq <= 2000 and seq % 100 = 0';

type Case<Filter> = [name: string, filter: Filter & { viewer?: Viewer }, rows: number];

const TASKS: Case<TaskFilter>[] = [
  ['No filter', {}, 50],
  ['A word in every task', { q: 'refund' }, 50],
  ['That word and an order number', { q: 'refund O-500' }, 1],
  ['That word in an old period', { q: 'refund', ...OLD }, 50],
  ['That word, for a user who sees 20 tasks', { q: 'refund', viewer: { id: 'rare', roles: [] } }, 20],
  ['That word, for a service that sent every task', { q: 'refund', viewer: { id: 'shop', roles: [] } }, 50],
  ['That word, for a role that sees a tenth', { q: 'refund', viewer: { id: 'fay', roles: ['finance'] } }, 50],
  ['A rare tool', { tool: 'rare' }, 20],
  ['A rare tool, a common word and a status', { tool: 'rare', q: 'refund', status: 'completed' }, 20],
  ['An old period', OLD, 50],
  ['Two words that alternate, and never meet', { q: 'odd even' }, 0],
];
const AUDIT: Case<AuditFilter>[] = [
  ['Audit: a rare actor', { actor: 'rare', order: 'newest' }, 20],
  ['Audit: a common actor and a rare tool', { actor: 'belayer', tool: 'rare', order: 'newest' }, 50],
  ['Audit: a session', { session: 's500', order: 'newest' }, 4],
  ['Audit: an old period, newest first', { ...OLD, order: 'newest' }, 50],
  ['Audit: since the 9,000th task, oldest first', { since: iso(START + 9000 * MINUTE) }, 50],
];

/** A task a minute, each with 4 audit records. */
async function fill(ledger: Ledger, size: number): Promise<void> {
  const rare = (otherwise: string): string => `case when ${IS_RARE} then 'rare' else ${otherwise} end`;
  const word = (term: string): number => wordOf(ledger, term);
  const statements = [
    `insert into tasks (seq, id, user_id, session_id, requested_by, version, status, created_at, updated_at, head)
      with recursive n(seq) as (select cast(1 as bigint) union all select seq + 1 from n where seq < ${size})
      select seq, 't' || seq, ${rare(`'u' || seq % 50`)}, 's' || seq, 'shop', 1, 'completed', ${START} + seq * ${MINUTE}, 0, '' from n`,
    `insert into task_tools select ${rare(`'pay'`)}, seq from tasks`,
    `insert into task_roles (task, role) select id, 'finance' from tasks where seq % 10 = 0`,
    `insert into task_words select ${word('refund')}, seq from tasks`,
    `insert into task_words select case when seq % 2 = 1 then ${word('odd')} else ${word('even')} end, seq from tasks`,
    // These stand for the words that only one task has.
    ...[1, 2, 3].map((n) => `insert into task_words select seq * 4 + ${n}, seq from tasks`),
    ...Array.from(termsOfTexts(['O-500'], 2), (term) => `insert into task_words values (${word(term)}, 500)`),
    `insert into audit (chain, sequence, at, user_id, session_id, requested_by, actor, tool, record, hash)
      with n(i) as (values (1), (2), (3), (4))
      select id, i, created_at, user_id, session_id, 'shop', case when i = 1 then user_id else 'belayer' end,
        ${rare(`'pay'`)}, '{}', '' from tasks cross join n order by seq, i`,
  ];
  for (const statement of statements) await ledger.database.write(({ db }) => sql.raw(statement).execute(db));
}

interface Place {
  folder: string;
  /** A server's URL, or false for SQLite. */
  postgres: string | false;
  defer: Defer;
}

async function filled({ folder, postgres, defer }: Place, size: number): Promise<Ledger> {
  const name = `search_${size}`;
  if (postgres) await query(postgres, `create database ${name}`);
  const place = { data: join(folder, name), database: postgres && new URL(name, postgres).href, key: KEY };
  const database = await openDatabase(place);
  defer(() => database.close());
  const ledger = await openLedger(database, checkConfig({}), pino({ level: 'silent' }), keysFor(place));
  await fill(ledger, size);
  // Autovacuum would have done so while the tables grew.
  if (place.database) await query(place.database, 'vacuum analyze');
  return ledger;
}

/** For each case, its times in the smaller ledger and in the larger one. */
export async function searchTimes(place: Place, rounds: number): Promise<Map<string, number[][]>> {
  const ledgers: Ledger[] = [];
  for (const size of SIZES) ledgers.push(await filled(place, size));
  const page = { limit: 50, cursor: undefined, viewer: undefined };
  const cases = [
    ...TASKS.map(([name, filter, rows]) => {
      const find = (ledger: Ledger): Promise<unknown[]> =>
        ledger.database.read(({ db }) => findTasks(ledger, db, { viewer: undefined, ...filter, limit: page.limit }));
      return { name, rows, find };
    }),
    ...AUDIT.map(([name, filter, rows]) => {
      const find = async (ledger: Ledger): Promise<unknown[]> =>
        (await listAudit(ledger, { ...page, ...filter, limit: page.limit })).items;
      return { name, rows, find };
    }),
  ];
  const times = new Map(cases.map(({ name }) => [name, SIZES.map((): number[] => [])]));
  for (const { name, rows, find } of cases) {
    for (let round = 0; round < rounds; round += 1) {
      for (const [index, ledger] of ledgers.entries()) {
        const began = performance.now();
        const found = Math.min(page.limit, (await find(ledger)).length);
        times.get(name)?.[index]?.push(performance.now() - began);
        if (found !== rows) throw new Error(`"${name}" found ${found} rows, where there are ${rows}.`);
      }
    }
  }
  return times;
}
