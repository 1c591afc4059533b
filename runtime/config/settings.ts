import { readFileSync } from 'node:fs';
import { TimedOut, withinTime } from '../../activities/tool-call.ts';
import { checkConfig, type Config, type Settings } from '../../core/config/settings.ts';
import { parseDocument, type Document } from '../../core/document/parse.ts';
import { BelayerError, invalid, refuse } from '../../core/errors/refusal.ts';
import type { User } from '../../core/policy/user.ts';
import { isPackAbsent, type AbsentPack } from '../../core/tool/absent.ts';
import { messageOf } from '../../core/tool/describe.ts';
import { isObject } from '../../core/values/json.ts';

const LOOK_UP_MS = 10_000;

/** Awaits the config's packs, reads its policy file, and checks all of it. */
export async function loadSettings(config: Config): Promise<Settings> {
  const settings = await checked(config);
  if (typeof config.users !== 'function') return settings;
  const user = (id: string): Promise<User> =>
    withinTime(LOOK_UP_MS, () => settings.user(id)).catch((error: unknown) => {
      if (!(error instanceof TimedOut)) throw error;
      return refuse(
        'unavailable',
        `The config's users function was asked about ${id}. ${error.message}`,
        'Check the service that it asks.',
      );
    });
  return { ...settings, user };
}

async function checked(config: Config): Promise<Settings> {
  if (!isObject(config as unknown)) return checkConfig(config);
  const absent: AbsentPack[] = [];
  const without = (error: unknown): [] => {
    absent.push(isPackAbsent(error) ? error.absentPack : refusePack(error));
    return [];
  };
  const packs: unknown = config.tools;
  const tools = Array.isArray(packs)
    ? await Promise.all(packs.map((pack) => Promise.resolve(pack).catch(without)))
    : packs;
  if (typeof config.policy !== 'string') return checkConfig({ ...config, tools }, absent);
  const file = config.policy;
  const document = readPolicy(file);
  try {
    return checkConfig({ ...config, tools, policy: document.value }, absent);
  } catch (error) {
    if (!(error instanceof BelayerError)) throw error;
    const problems = error.problems.map((problem) => {
      if (!/^policy(\.|$)/.test(problem.path)) return problem;
      const path = problem.path.slice('policy.'.length);
      const { line, column } = document.locate(path);
      return { ...problem, path: `${file}:${line}:${column}${path === '' ? '' : `: ${path}`}` };
    });
    throw new BelayerError({ ...error.refusal, problems });
  }
}

function refusePack(error: unknown): never {
  if (error instanceof BelayerError) throw error;
  return refuse('invalid_config', `A tool pack did not load: ${messageOf(error)}`, 'Check its options.');
}

function readPolicy(file: string): Document {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const state = code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`;
    return refuse('invalid_config', `The policy file ${file} ${state}.`, 'Correct `policy` in the config.');
  }
  const parsed = parseDocument(bytes);
  // A failed export or a bad mount would otherwise drop every rule without a word.
  if (parsed.ok && parsed.document.value === null) {
    refuse('invalid_config', `The policy file ${file} is empty.`, 'Restore it, or write {} for the defaults.');
  }
  if (parsed.ok) return parsed.document;
  const problems = parsed.problems.map(({ line, column, ...rest }) => ({ path: `${file}:${line}:${column}`, ...rest }));
  throw new BelayerError(invalid('invalid_config', 'The policy file', problems));
}
