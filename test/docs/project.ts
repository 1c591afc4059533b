import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder.ts';
import { ROOT } from './markdown.ts';

/** A user's project, with the build installed in it. */
export function projectWith(files: Record<string, string>): string {
  const folder = folderWith({ 'package.json': '{ "type": "module" }', ...files });
  const modules = join(folder, 'node_modules');
  mkdirSync(modules);
  for (const name of readdirSync(join(ROOT, 'node_modules'))) {
    symlinkSync(join(ROOT, 'node_modules', name), join(modules, name));
  }
  symlinkSync(ROOT, join(modules, 'belayer'));
  return folder;
}
