// Ledgers and histories as text.
import { execFile } from 'node:child_process';
import { hostname } from 'node:os';
import { promisify } from 'node:util';
import type { WorkflowHandle } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import Libsql from 'libsql';
import { program } from '../support/programs.ts';

const literal = (value: unknown) => (typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : String(value));

export function dumpSqlite(file: string): string {
  const db = new Libsql(file);
  const all = (text: string) => db.prepare(text).all() as Record<string, string>[];
  db.exec('begin');
  const lines = all("select type, name, sql from sqlite_master where name not like 'sqlite%'").flatMap((entry) => [
    entry.sql,
    ...(entry.type === 'table' ? all(`select * from ${entry.name}`) : []).map(
      (row) => `INSERT INTO ${entry.name} VALUES (${Object.values(row).map(literal).join(', ')})`,
    ),
  ]);
  db.exec('commit');
  db.close();
  return ['BEGIN', ...lines, 'COMMIT', ''].join(';\n');
}

export function loadSqlite(file: string, dump: string): void {
  const db = new Libsql(file);
  db.exec(dump);
  db.close();
}

/** Without comments, psql's commands, and the settings that differ between versions of PostgreSQL. */
export async function dumpPostgres(url: string): Promise<string> {
  const flags = ['--schema=belayer', '--inserts', '--no-owner', '--no-privileges', url];
  const { stdout } = await promisify(execFile)(await program('pg_dump'), flags, { maxBuffer: 1 << 26 });
  return stdout.replaceAll(/^(--.*|\\.*|SET .*|)\n/gm, '');
}

/** An event a line, with nothing that names the machine. */
export function dumpHistory(history: Awaited<ReturnType<WorkflowHandle['fetchHistory']>>): string {
  const scrub = (key: string, value: unknown) => {
    if (key === 'stackTrace') return undefined;
    return typeof value === 'string' ? value.replaceAll(`${process.pid}@${hostname()}`, 'worker') : value;
  };
  const { events } = JSON.parse(historyToJSON(history)) as { events: unknown[] };
  return events.map((event) => `${JSON.stringify(event, scrub)}\n`).join('');
}
