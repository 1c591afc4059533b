import { NotApplied } from '../../../core/tool/not-applied.ts';
import { sameJson } from '../../../core/values/json.ts';
import { bind, type Column, type Table } from './table.ts';
import type { Database } from './transaction.ts';
import { whereSql, type Where } from './where.ts';

/** Values by column, as PostgreSQL's own text, which it reads back without loss. */
export type Image = Record<string, string | null>;

export type RowChange = { key: Image; before: Image; after: Image };

export interface Edit {
  where: Where;
  /** SQL that narrows `where`. */
  only?: string;
  /** A value to bind, or SQL of our own. */
  set: ({ column: Column } & ({ value: unknown } | { sql: string }))[];
}

const AS_TEXT = { getTypeParser: (): StringConstructor => String };

async function images(database: Database, text: string, values: unknown[]): Promise<Image[]> {
  return (await database.query<Image>({ text, values, types: AS_TEXT })).rows;
}

function listOf(columns: Column[]): string {
  return [...new Set(columns.map(({ sql }) => sql))].join(', ');
}

function pick(row: Image, columns: Column[]): Image {
  return Object.fromEntries(columns.map(({ name }) => [name, row[name] ?? null]));
}

function keysSql(table: Table, keys: Image[], values: unknown[]): string {
  const tuples = keys.map((key) => `(${table.key.map(({ name }) => `$${values.push(key[name])}`).join(', ')})`);
  return `(${listOf(table.key)}) IN (${tuples.join(', ')})`;
}

function byKey(table: Table, rows: Image[]): (key: Image) => Image | undefined {
  const idOf = (row: Image): string => JSON.stringify(pick(row, table.key));
  const index = new Map(rows.map((row) => [idOf(row), row]));
  return (key) => index.get(idOf(key));
}

export function formatImage(image: Image): string {
  return Object.entries(image)
    .map(([name, text]) => `${name} = ${text === null ? 'NULL' : JSON.stringify(text)}`)
    .join(', ');
}

/** Locks the matching rows and changes exactly those. `context` holds the `shown` columns as they were. */
export async function changeRows(
  database: Database,
  table: Table,
  edit: Edit,
  { maxRows, shown }: { maxRows: number; shown: Column[] },
): Promise<(RowChange & { context: Image })[]> {
  const changed = edit.set.map(({ column }) => column);
  const filterValues: unknown[] = [];
  const filter = [whereSql(table, edit.where, filterValues), edit.only].filter(Boolean).join(' AND ');
  const found = await images(
    database,
    `SELECT ${listOf([...table.key, ...changed, ...shown])} FROM ${table.sql} WHERE ${filter}
     ORDER BY ${listOf(table.key)} LIMIT ${maxRows + 1} FOR NO KEY UPDATE`,
    filterValues,
  );
  if (found.length === 0) throw new NotApplied(`No row of ${table.name} matches. Check \`where\`.`);
  if (found.length > maxRows) {
    throw new NotApplied(`More than ${maxRows} rows of ${table.name} match, which is the ceiling. Narrow \`where\`.`);
  }
  const values: unknown[] = [];
  const assignments = edit.set.map(
    (each) => `${each.column.sql} = ${'sql' in each ? each.sql : bind(values, each.column, each.value)}`,
  );
  const updated = await images(
    database,
    `UPDATE ${table.sql} SET ${assignments.join(', ')} WHERE ${keysSql(table, found, values)}
     RETURNING ${listOf([...table.key, ...changed])}`,
    values,
  );
  const updatedRow = byKey(table, updated);
  const extra = shown.filter((column) => !table.key.includes(column) && !changed.includes(column));
  return found.map((row) => {
    const after = updatedRow(row);
    if (!after || updated.length !== found.length) {
      throw new NotApplied(`A trigger, a policy or a child table changes which rows of ${table.name} are updated.`);
    }
    return {
      key: pick(row, table.key),
      before: pick(row, changed),
      after: pick(after, changed),
      context: pick(row, extra),
    };
  });
}

/** The changed columns of each row as they are now; undefined for a row that is gone. */
export async function currentRows(
  database: Database,
  table: Table,
  rows: RowChange[],
  lock: '' | 'FOR NO KEY UPDATE' = '',
): Promise<(Image | undefined)[]> {
  const changed = Object.keys(rows[0]?.after ?? {}).map((name) => table.column(name));
  const values: unknown[] = [];
  const filter = keysSql(
    table,
    rows.map(({ key }) => key),
    values,
  );
  const text = `SELECT ${listOf([...table.key, ...changed])} FROM ${table.sql} WHERE ${filter} ORDER BY ${listOf(table.key)} ${lock}`;
  const currentRow = byKey(table, await images(database, text, values));
  return rows.map(({ key }) => currentRow(key)).map((row) => row && pick(row, changed));
}

/** Puts the before-image back in every row, or in none. Other columns are left as they are now. */
export async function restoreRows(database: Database, table: Table, rows: RowChange[]): Promise<void> {
  const current = await currentRows(database, table, rows, 'FOR NO KEY UPDATE');
  const due = rows.filter(({ key, before, after }, i) => {
    const now = current[i];
    if (sameJson(now, before)) return false;
    if (sameJson(now, after)) return true;
    const since = now ? `changed, to ${formatImage(now)}` : 'deleted';
    throw new NotApplied(
      `The row of ${table.name} with ${formatImage(key)} has since been ${since}. No row was restored.`,
    );
  });
  for (const { key, before } of due) {
    const values: unknown[] = [];
    const assignments = Object.entries(before).map(
      ([name, text]) => `${table.column(name).sql} = $${values.push(text)}`,
    );
    await database.query(
      `UPDATE ${table.sql} SET ${assignments.join(', ')} WHERE ${keysSql(table, [key], values)}`,
      values,
    );
  }
  const restored = await currentRows(database, table, rows);
  if (rows.some(({ before }, i) => !sameJson(restored[i], before))) {
    throw new NotApplied(`A trigger or a policy on ${table.name} keeps the old values from coming back.`);
  }
}
