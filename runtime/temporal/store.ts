// Temporal's development server makes its tables only in a new file, and never migrates them. On a file that lacks some
// it starts as usual, and workflows then hang with nothing in its log. So the file is checked whenever the CLI changes.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'libsql';
import { refuse } from '../../core/errors/refusal.ts';
import { readState, writeState } from '../process/state-file.ts';

export const STORE_FILE = 'temporal.db';
const VERSION_FILE = 'temporal-version.json';

const COLUMNS = `select t.name || '.' || c.name from sqlite_master t, pragma_table_xinfo(t.name) c
  where t.type = 'table' and t.sql not like 'create virtual%'`;

/**
 * Refuses a database that lacks a column which `binary` would make. `makeFresh` has it make one in an empty folder.
 * Call the result once the server has started, so that this CLI is not checked again.
 */
export async function checkStore(
  binary: string,
  data: string,
  makeFresh: (folder: string) => Promise<void>,
): Promise<() => void> {
  const [file, versionFile] = [join(data, STORE_FILE), join(data, VERSION_FILE)];
  // A program that cannot be run is reported when the server is started.
  const { stdout: version } = await promisify(execFile)(binary, ['--version']).catch(() => ({ stdout: '' }));
  if (existsSync(file) && readState<{ version: string }>(versionFile)?.version !== version) {
    const has = new Set(columnsOf(file));
    const missing = (await freshColumns(join(data, 'temporal-check'), makeFresh)).find((column) => !has.has(column));
    if (missing !== undefined) {
      refuse(
        'cannot_start',
        `${file} was made by an older Temporal CLI than ${binary}, or is damaged: it lacks ${missing}.`,
        `Delete the files ${file}*. Only Temporal's histories are lost: tasks are in the ledger, and go on. To keep the histories, set BELAYER_TEMPORAL_CLI to the CLI that made them.`,
      );
    }
  }
  return () => writeState(versionFile, { version });
}

async function freshColumns(folder: string, makeFresh: (folder: string) => Promise<void>): Promise<string[]> {
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  remove();
  mkdirSync(folder);
  await makeFresh(folder);
  const columns = columnsOf(join(folder, STORE_FILE));
  remove();
  return columns;
}

function columnsOf(file: string): string[] {
  const database = new Database(file);
  try {
    return database.prepare(COLUMNS).raw().all().flat() as string[];
  } catch (error) {
    if (/NOTADB|CORRUPT/.test(String((error as { code?: string }).code))) return [];
    throw error;
  } finally {
    database.close();
  }
}
