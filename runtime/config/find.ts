import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const CONFIG_NAMES: string[] = ['ts', 'mts', 'js', 'mjs'].map((extension) => `belayer.config.${extension}`);

/** The name of the config file in a folder, if there is one. */
export function findConfig(folder: string = '.'): string | undefined {
  return CONFIG_NAMES.find((name) => existsSync(join(folder, name)));
}
