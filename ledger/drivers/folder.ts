import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Makes a folder for a ledger, its key and local tokens, which neither other users nor `git add` take up. One that is
 * there already is left as it is, since it may hold the user's own files.
 */
export function makeDataFolder(folder: string): void {
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
}
