import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createJiti } from 'jiti';
import * as zod from 'zod';
import type { Config } from '../../core/config/settings.ts';
import { decode } from '../../core/document/decode.ts';
import { Fault } from '../../core/document/fault.ts';
import { refuse, type Refusal } from '../../core/errors/refusal.ts';
import { isObject } from '../../core/values/json.ts';
import { CONFIG_NAMES, findConfig } from './find.ts';

const SELF = fileURLToPath(import.meta.url);
const ROOT = resolve(SELF, '../../..');

/** Runs the config file and gives its default export, which `start` goes on to check. With no file, `{}`. */
export async function loadConfig(file: string | undefined = findConfig()): Promise<Config> {
  if (file === undefined) return {};
  const source = readSource(file);
  const path = realpathSync(file);
  const jiti = createJiti(path, {
    alias: ownModules(),
    virtualModules: { zod },
    // A config may hold secrets, and the cache would be a copy of it in a shared folder.
    fsCache: false,
  });
  let config: unknown;
  try {
    const exports = (await jiti.evalModule(source, { filename: path, async: true, forceTranspile: true })) as {
      default?: unknown;
    };
    // With no default export, jiti would offer the module itself as one.
    config = await (Object.hasOwn(exports, 'default') ? exports.default : undefined);
  } catch (error) {
    explain(error, path);
  }
  if (!isObject(config)) {
    const fault = config === undefined ? 'There is no default export.' : 'The default export is not an object.';
    refuse('invalid_config', `${file}: ${fault}`, 'End the file with: export default defineConfig({ … })');
  }
  const policy = typeof config.policy === 'string' && { policy: resolve(dirname(file), config.policy) };
  return { ...config, ...policy } as Config;
}

function readSource(file: string): string {
  if (!/\.[cm]?[jt]s$/.test(file)) {
    refuse('invalid_config', `${file} is not TypeScript or JavaScript.`, `Name a file such as ${CONFIG_NAMES[0]}.`);
  }
  try {
    return decode(readFileSync(file));
  } catch (error) {
    if (error instanceof Fault) refuse('invalid_config', `${file}: ${error.message}`, error.remedy);
    const { code } = error as NodeJS.ErrnoException;
    const state = code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`;
    return refuse('invalid_config', `The config ${file} ${state}.`, 'Check the path given to --config.');
  }
}

/** The public imports, pointed at the running copy of this package, be it the build or the source. */
function ownModules(): Record<string, string> {
  const { exports } = createRequire(SELF)('belayer/package.json') as {
    exports: Record<string, { default?: string }>;
  };
  const aliases = Object.entries(exports).flatMap(([name, { default: target }]): [string, string][] => {
    if (target === undefined) return [];
    const file = target.replace('./dist/', '').replace(/\.js$/, extname(SELF));
    return [[`belayer${name.slice(1).replace('/*', '')}`, join(ROOT, file.replace(/\/\*.*/, ''))]];
  });
  return Object.fromEntries(aliases);
}

function explain(error: unknown, path: string): never {
  const { message = String(error), stack = '', code, refusal } = Object(error) as Partial<Thrown>;
  const syntax = /^ParseError: (?:\w+: )?(.+?)\.?\s*\n\s*(.+):(\d+):\d+/.exec(message);
  if (syntax) {
    refuse('invalid_config', `${shown(syntax[2] ?? path)}:${syntax[3]}: ${syntax[1]}.`, 'Correct the syntax there.');
  }
  const place = placeIn(stack, path);
  if (refusal) refuse('invalid_config', `${place}: ${refusal.message}`, refusal.remedy, refusal.problems);
  const missing = code?.endsWith('MODULE_NOT_FOUND') && /'([^']+)'/.exec(message)?.[1];
  if (missing) {
    const name = Object.entries(ownModules())
      .toSorted(([, a], [, b]) => b.length - a.length)
      .reduce((text, [alias, target]) => text.replace(target, alias), missing);
    refuse('invalid_config', `${place}: The import ${name} was not found.`, 'Correct its name, or install it.');
  }
  const cause = (message.split('\n')[0] ?? '').slice(0, 300).replace(/\.?$/, '.');
  return refuse('invalid_config', `${place}: ${cause}`, 'Correct the config and try again.');
}

/** Read by shape, since the config may throw anything, and may have a copy of `BelayerError` of its own. */
interface Thrown {
  message: string;
  stack: string;
  code: string;
  refusal: Refusal;
}

/** The innermost frame in the user's own files. Transpiling keeps lines, but not columns. */
function placeIn(stack: string, path: string): string {
  const frames = [...stack.matchAll(/^\s+at (?:.*? \(|async )?(.+):(\d+):\d+\)?$/gm)].map(([, where = '', line]) => ({
    file: where.startsWith('file:') ? fileURLToPath(where) : where,
    line,
  }));
  const frame = frames.find(
    ({ file }) => file === path || !(file.startsWith(ROOT + sep) || /^node:|[\\/]node_modules[\\/]/.test(file)),
  );
  return frame ? `${shown(frame.file)}:${frame.line}` : shown(path);
}

function shown(path: string): string {
  const near = relative('', path);
  return near.startsWith('..') ? path : near;
}
