// Rewrites the pins: `npm run pin`. The fixtures of a format version that has them are rewritten only with --force.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { FORMAT_VERSION } from '../../ledger/administration/migrate.ts';
import { record } from './record.ts';
import { ROOT, SURFACE } from './surface.ts';

const { force } = parseArgs({ options: { force: { type: 'boolean' } } }).values;

function write(file: string, text: string): void {
  const url = new URL(file, ROOT);
  mkdirSync(new URL('.', url), { recursive: true });
  writeFileSync(url, text);
}

for (const [file, make] of Object.entries(SURFACE)) {
  write(file, await make());
  console.log(`Wrote ${file}`);
}

const folder = `test/release/format-${FORMAT_VERSION}/`;
if (existsSync(new URL(folder, ROOT)) && !force) {
  console.log(`Refused to overwrite ${folder}: it stands for data that users already hold.`);
  console.log('If that format has not been released, run: npm run pin -- --force');
} else {
  const files = await record();
  rmSync(new URL(folder, ROOT), { recursive: true, force: true });
  for (const [name, text] of Object.entries(files)) write(folder + name, text);
  console.log(`Wrote ${folder}`);
}
