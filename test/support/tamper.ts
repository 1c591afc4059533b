import { join } from 'node:path';
import Libsql from 'libsql';
import { sql } from './postgres.ts';

/** Runs SQL on a ledger behind Belayer's back. */
export async function tamper(
  { data, postgres }: { data: string; postgres: { url: string } | undefined },
  statements: string,
): Promise<void> {
  if (postgres) {
    await sql(postgres.url, `set search_path to belayer; ${statements}`);
    return;
  }
  const ledger = new Libsql(join(data, 'ledger.db'), { timeout: 10_000 });
  try {
    ledger.exec(statements);
  } finally {
    ledger.close();
  }
}
