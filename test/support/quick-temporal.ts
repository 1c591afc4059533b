// Temporal hashes its own program file at every start. The file has up to 600 MB, so that is three quarters of the
// start's cost. When Linux's dynamic loader is asked to run Temporal, the program file is the loader, which is small.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { presentTemporal } from '../../runtime/temporal/binary.ts';

const quoted = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
const versionOf = (program: string) => spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout;

/** A program names its loader just after its headers. A static one has none. */
function loaderOf(program: string): string | undefined {
  const head = Buffer.alloc(8192);
  const file = openSync(program, 'r');
  readSync(file, head);
  closeSync(file);
  return /\/lib[\w/-]*\/ld-[\w-]+\.so\.\d/.exec(head.toString('latin1'))?.[0];
}

/** Vitest's global setup. Where there is no such way to run Temporal, it changes nothing. */
export function setup(): (() => void) | undefined {
  const temporal = presentTemporal();
  const loader = temporal && loaderOf(temporal);
  if (!temporal || !loader) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'belayer-'));
  const script = join(folder, 'temporal');
  writeFileSync(script, `#!/bin/sh\nexec ${loader} ${quoted(temporal)} "$@"\n`, { mode: 0o755 });
  if (versionOf(script) === versionOf(temporal)) {
    Object.assign(process.env, { BELAYER_TEMPORAL_CLI: script, BELAYER_TEST_PLAIN_TEMPORAL: temporal });
  }
  return () => rmSync(folder, { recursive: true, force: true });
}
