import { z } from 'zod';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { sameJson } from '../../../core/values/json.ts';
import { count } from '../../../core/values/prose.ts';
import { requireUnchanged } from '../precondition.ts';
import type { Settings } from './options.ts';
import { changeRows, currentRows, formatImage, restoreRows, type Edit, type Image, type RowChange } from './rows.ts';
import { describeTable, type Table } from './table.ts';
import { fateOf, transaction, transactionId, type Database } from './transaction.ts';
import type { Where } from './where.ts';

const output = z.object({
  count: z.int(),
  keys: z.array(z.record(z.string(), z.string().nullable())).describe('The primary key of each row, as text'),
});
export type Result = z.output<typeof output>;

type Saved = { transaction: string; rows: RowChange[] };

interface Kind<Call> {
  verb: string;
  edit(call: Call, table: Table): Edit;
  /** The new values, as the preview shows them. */
  format(after: Image): string;
}

function resultOf(rows: RowChange[]): Result {
  return { count: rows.length, keys: rows.map(({ key }) => key) };
}

/** Rows written so far in this transaction, by table, which takes in the work of triggers and cascades. */
async function writes(database: Database): Promise<Map<string, number>> {
  const { rows } = await database.query<{ name: string; total: number }>(
    `SELECT relid::regclass::text AS name, (n_tup_ins + n_tup_upd + n_tup_del)::int AS total
     FROM pg_stat_xact_user_tables WHERE n_tup_ins + n_tup_upd + n_tup_del > 0 ORDER BY 1`,
  );
  return new Map(rows.map(({ name, total }) => [name, total]));
}

/** All that an update and a soft delete have in common: the dry run is the real change, rolled back. */
export function rowChange<Call extends { table: string; where: Where }>(
  settings: Settings,
  kind: Kind<Call>,
): Omit<Tool<Call, Result>, 'name' | 'description' | 'input'> {
  async function change(database: Database, call: Call) {
    const table = await describeTable(database, call.table);
    const names = [...(settings.tables[call.table]?.show ?? []), ...Object.keys(call.where)];
    const limits = { maxRows: settings.maxRows, shown: names.map((name) => table.column(name)) };
    // Behind a pooler, the counts can start above zero.
    const earlier = await writes(database);
    const rows = await changeRows(database, table, kind.edit(call, table), limits);
    await database.query('SET CONSTRAINTS ALL IMMEDIATE');
    const written = [...(await writes(database))]
      .map(([name, total]) => ({ name, total: total - (earlier.get(name) ?? 0) }))
      .filter(({ total }) => total > 0);
    const indirect = written.reduce((sum, { total }) => sum + total, 0) - rows.length;
    const hash = hashJson([rows.map(({ key, before }) => [key, before]), indirect]);
    return { rows, written, indirect, precondition: { rows: rows.length, hash } };
  }

  return {
    effect: 'write',
    tier: 3,
    service: 'postgres',
    timeout: settings.timeout,
    output,
    facts: ({ table }) => ({ shared: true, subject: table }),
    async preview(call, { signal }) {
      const { rows, written, indirect, precondition } = await transaction(settings, 'dry-run', signal, (database) =>
        change(database, call),
      );
      const lines = rows.flatMap(({ key, context, before, after }) => [
        `@@ ${formatImage({ ...key, ...context })} @@`,
        `-${formatImage(before)}`,
        `+${kind.format(after)}`,
      ]);
      const tables = written.map(({ name, total }) => `${name}: ${total}`).join(', ');
      return {
        summary: `${kind.verb} ${count(rows.length, 'row')} of ${call.table}`,
        details: {
          Where: JSON.stringify(call.where),
          ...(indirect > 0 && { 'Triggers and cascades': `write ${count(indirect, 'row')} more. In all, ${tables}` }),
        },
        diff: [`--- ${call.table}`, `+++ ${call.table}`, ...lines, ''].join('\n'),
        undo: `The old values are put back, unless someone has changed them since${indirect > 0 ? '. What triggers wrote stays' : ''}`,
        flags:
          indirect > settings.maxRows
            ? [{ code: 'cascade', message: `Triggers and cascades write ${count(indirect, 'row')} more` }]
            : [],
        precondition,
      };
    },
    apply: (call, context) =>
      transaction(settings, 'commit', context.signal, async (database) => {
        const { rows, precondition } = await change(database, call);
        requireUnchanged(context, precondition, `What matches in ${call.table}`);
        const saved: Saved = {
          transaction: await transactionId(database),
          rows: rows.map(({ key, before, after }) => ({ key, before, after })),
        };
        await context.save(saved);
        return resultOf(rows);
      }),
    async reconcile(call, context) {
      const saved = context.saved as Saved | undefined;
      if (!saved) return { outcome: 'absent' };
      return transaction(settings, 'read', context.signal, async (database) => {
        const fate = await fateOf(database, saved.transaction);
        if (fate !== 'committed') return { outcome: fate === 'aborted' ? 'absent' : 'unsure' };
        const current = await currentRows(database, await describeTable(database, call.table), saved.rows);
        const stands = saved.rows.every(({ after }, i) => sameJson(current[i], after));
        return stands ? { outcome: 'applied', result: resultOf(saved.rows) } : { outcome: 'unsure' };
      });
    },
    async undo(call, _result, context) {
      const saved = context.saved as Saved | undefined;
      if (!saved) throw new NotApplied('This step stored no old values, so there are none to put back.');
      await transaction(settings, 'commit', context.signal, async (database) =>
        restoreRows(database, await describeTable(database, call.table), saved.rows),
      );
    },
  };
}
