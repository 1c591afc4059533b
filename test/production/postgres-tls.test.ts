// A PostgreSQL set up as managed ones are: only TLS, with a certificate from an authority of the provider's own.
import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openDatabase } from '../../runtime/storage/location.ts';
import { sql, startPostgres } from '../support/postgres.ts';
import { program, unprivileged } from '../support/programs.ts';

let authority = '';
const postgres = await startPostgres({
  async prepare(folder) {
    const openssl = await program('openssl');
    const signed = ' -CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE';
    for (const name of ['ca', 'server']) {
      const own = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`;
      const args = (name === 'ca' ? own : own + signed).split(' ');
      execFileSync(openssl, args, { ...unprivileged(), cwd: folder, stdio: 'ignore' });
    }
    authority = join(folder, 'ca.crt');
    appendFileSync(join(folder, 'postgresql.conf'), 'ssl = on\n');
    writeFileSync(join(folder, 'pg_hba.conf'), 'host all postgres all trust\nhostssl all all all trust\n');
  },
});
afterAll(() => postgres.stop());
await sql(postgres.url, 'create role belayer login superuser');

const open = (host: string, query: string) =>
  openDatabase({
    database: `postgres://belayer@${host}:${new URL(postgres.url).port}/postgres?${query.replace('CA', authority)}`,
  });

test.each([
  ['localhost', '', /login is refused.*sslmode=verify-full/],
  ['localhost', 'sslmode=verify-full', /authority that is not trusted.*sslrootcert=/],
  ['localhost', 'sslmode=require', /authority that is not trusted.*sslrootcert=/],
  ['localhost', 'sslmode=verify-full&sslrootcert=system', /file system, which cannot be read.*leave sslrootcert out/],
  ['127.0.0.1', 'sslmode=verify-full&sslrootcert=CA', /another host name.*sslmode=verify-ca/],
])('%s with "%s" is refused with the remedy', async (host, query, message) => {
  await expect(open(host, query)).rejects.toThrow(message);
});

test.each([
  ['localhost', 'sslmode=verify-full&sslrootcert=CA'],
  ['127.0.0.1', 'uselibpqcompat=true&sslmode=verify-ca&sslrootcert=CA'],
])('the remedy works: %s with "%s"', async (host, query) => {
  const database = await open(host, query);
  expect(await database.write((transaction) => transaction.now())).toBeGreaterThan(0);
  await database.close();
});
