// A data folder remembers its config. Under another, its waiting steps would meet other tools and another policy.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { refuse } from '../../core/errors/refusal.ts';
import { readState, writeState } from '../process/state-file.ts';
import { sqliteFile } from '../storage/location.ts';
import { findConfig } from './find.ts';

export interface ConfigLocation {
  /** Null if there is no config file. */
  file: string | null;
  /** The working folder, from which the config's relative paths, such as a pack's `root`, are read. */
  folder: string;
}

const MEMORY_FILE = 'config-place.json';

/** Paths are stored relative to the data folder, so a project that is moved or copied whole uses its own config. */
export function rememberConfig(data: string, { file, folder }: ConfigLocation): void {
  const from = (path: string): string => relative(realpathSync(data), path);
  writeState(join(data, MEMORY_FILE), { file: file && from(file), folder: from(folder) } satisfies ConfigLocation);
}

export function rememberedConfig(data: string): ConfigLocation | undefined {
  const stored = readState<ConfigLocation>(join(data, MEMORY_FILE));
  const at = (path: string): string => resolve(realpathSync(data), path);
  return stored && { file: stored.file && at(stored.file), folder: at(stored.folder) };
}

function foundIn(folder: string): ConfigLocation {
  const name = findConfig(folder);
  return { file: name === undefined ? null : join(folder, name), folder };
}

/** The config to run the data folder with: the one that is `given`, or else its own. */
export function configFor(data: string, given?: string): ConfigLocation {
  const here = foundIn(process.cwd());
  const kept = rememberedConfig(data);
  const named = given === undefined ? kept?.file : resolve(given);
  if (given === undefined && named && !existsSync(named)) {
    const remedy = 'Put the file back, or name its successor with --config.';
    refuse('invalid_config', `The data folder ${data} is run with the config ${named}, which does not exist.`, remedy);
  }
  if (named) {
    // An agent's host starts commands in a folder of its own choosing, which says nothing about the project.
    const staysPut = kept?.file === named && named !== here.file && existsSync(kept.folder);
    return { file: named, folder: staysPut ? kept.folder : here.folder };
  }
  if (kept) return existsSync(kept.folder) ? foundIn(kept.folder) : here;

  const project = basename(resolve(data)) === '.belayer' ? dirname(resolve(data)) : undefined;
  const beside = project !== undefined && existsSync(project) ? foundIn(realpathSync(project)) : undefined;
  if (beside?.file) return beside;
  if (here.file === null && beside?.folder !== here.folder && existsSync(sqliteFile({ data }))) {
    const cause = `The data folder ${data} has a ledger, but does not say which config it is run with.`;
    refuse('invalid_config', cause, 'Name the config once with --config.');
  }
  return here;
}

/** Makes the config's folder the working folder, until the function that it returns is called. */
export function enter({ folder }: ConfigLocation): () => void {
  const before = process.cwd();
  if (folder === before) return () => {};
  process.chdir(folder);
  return () => process.chdir(before);
}

/** The file as a person would name it from the working folder, which is how messages show it. */
export function pathOf({ file }: ConfigLocation): string | undefined {
  if (file === null) return undefined;
  const near = relative('', file);
  return near.startsWith('..') ? file : near;
}
