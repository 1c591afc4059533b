import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';

/** What `writeState` last put there, or undefined if the file is missing or damaged. */
export function readState<State>(file: string): State | undefined {
  try {
    return (JSON.parse(readFileSync(file, 'utf8')) as State | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Replaces the file in one step. Only its owner can read it. */
export function writeState(file: string, state: object): void {
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, `${JSON.stringify(state, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(draft, file);
}
