import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const FILESYSTEM = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
export const NOTES = fileURLToPath(new URL('notes-server.mjs', import.meta.url));

export const filesystemServer = (folder: string) => ({
  name: 'fs',
  command: process.execPath,
  args: [FILESYSTEM, folder],
});
export const notesServer = (folder: string) => ({ name: 'notes', command: process.execPath, args: [NOTES, folder] });

export function linesOf(folder: string, name: string): string[] {
  const file = join(folder, name);
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}

/** The notes servers of this folder that are still running. */
export function running(folder: string): string[] {
  return linesOf(folder, 'pids').filter((pid) => {
    try {
      process.kill(Number(pid), 0);
      // An orphan that has ended stays a zombie in a container with no init.
      return !existsSync(`/proc/${pid}/stat`) || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    } catch {
      return false;
    }
  });
}
