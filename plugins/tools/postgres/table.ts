import pg from 'pg';
import { quote, suggest } from '../../../core/errors/problem.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Database } from './transaction.ts';

export interface Column {
  name: string;
  /** Quoted, for SQL. */
  sql: string;
  type: string;
}

export interface Table {
  name: string;
  sql: string;
  key: Column[];
  column(name: string): Column;
}

/** Only names that the catalogue knows ever become part of a statement. */
export async function describeTable(database: Database, name: string): Promise<Table> {
  const sql = name.split('.').map(pg.escapeIdentifier).join('.');
  const { rows } = await database.query<{ name: string; type: string; key: boolean | null }>(
    `SELECT attname AS name, coalesce(nullif(typbasetype, 0), atttypid)::regtype::text AS type, attnum = ANY (conkey) AS key
     FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
     LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
     WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    [sql],
  );
  const columns = rows.map((row) => ({ ...row, sql: pg.escapeIdentifier(row.name) }));
  const key = columns.filter((column) => column.key);
  if (key.length === 0) throw new NotApplied(`${name} has no primary key, so a change could not be undone. Add one.`);
  return {
    name,
    sql,
    key,
    column(wanted) {
      const found = columns.find((column) => column.name === wanted);
      if (found) return found;
      const known = columns.map((column) => column.name);
      throw new NotApplied(`${name} has no column ${quote(wanted)}. ${suggest(wanted, known, 'columns')}`);
    },
  };
}

/** Adds a value to a statement's list, and gives its placeholder. */
export function bind(values: unknown[], column: Column, value: unknown): string {
  const isJson = /^jsonb?$/.test(column.type) && value !== null;
  return `$${values.push(isJson ? JSON.stringify(value) : value)}`;
}
