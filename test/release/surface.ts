// The names that users write against, as text that shows a break in a diff.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { format } from 'oxfmt';
import { program } from '../../cli/program.ts';
import { cliDocs, commandsOf } from '../../scripts/cli-docs.ts';
import { openApiDocument } from '../../server/http/openapi.ts';

export const ROOT = new URL('../../', import.meta.url);
const read = (path: string) => readFileSync(new URL(path, ROOT), 'utf8');

/** Each import path, with its source or, for data, its file. */
function entryPoints(): [string, string][] {
  const { exports } = JSON.parse(read('package.json')) as { exports: Record<string, string | { default: string }> };
  return Object.entries(exports).flatMap(([key, target]): [string, string][] => {
    const name = `belayer${key.slice(1)}`;
    const file = typeof target === 'string' ? target : target.default.replace('dist/', '').replace(/js$/, 'ts');
    if (!file.includes('*')) return [[name, file]];
    return readdirSync(new URL(file.replace(/\*.*/, ''), ROOT))
      .toSorted()
      .filter((each) => existsSync(new URL(file.replace('*', each), ROOT)))
      .map((each) => [name.replace('*', each), file.replace('*', each)]);
  });
}

function typesIn(file: string): string[] {
  const source = read(file);
  if (/^export (type )?\*/m.test(source)) throw new Error(`${file} must name each of its exports.`);
  const declared = [...source.matchAll(/^export (?:type|interface) (\w+)/gm)].map(([, name]) => name!);
  const listed = [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, all, list]) =>
    list!
      .split(',')
      .map((item) => item.trim().split(/\s+/))
      .filter(([first]) => first && (all || first === 'type'))
      .map((words) => words.at(-1)!),
  );
  return [...declared, ...listed];
}

async function exportsText(): Promise<string> {
  const lines: string[] = [];
  for (const [name, file] of entryPoints()) {
    lines.push(name);
    if (!file.endsWith('.ts')) continue;
    const values = Object.entries(await import(new URL(file, ROOT).href));
    const names = [...values.map(([key, value]) => `${typeof value} ${key}`), ...typesIn(file).map((t) => `type ${t}`)];
    lines.push(...names.toSorted().map((each) => `  ${each}`));
  }
  return `${lines.join('\n')}\n`;
}

function flagsText(): string {
  const lines = commandsOf(program()).flatMap(([path, command]) => [
    `${path} ${command.usage()}`,
    ...command.options.map(({ flags, mandatory, envVar, argChoices, defaultValue }) => {
      const traits = { required: mandatory || undefined, env: envVar, choices: argChoices, default: defaultValue };
      return `  ${flags} ${JSON.stringify(traits)}`.replace(/ \{\}$/, '');
    }),
  ]);
  return `${lines.join('\n')}\n`;
}

async function openApiText(): Promise<string> {
  const document = openApiDocument() as { info: object };
  // The package's version is no part of the surface.
  const text = JSON.stringify({ ...document, info: { ...document.info, version: 'any' } });
  return (await format('openapi.json', text, { printWidth: 120 })).code;
}

/** By file. */
export const SURFACE: Record<string, () => string | Promise<string>> = {
  'test/release/surface/exports.txt': exportsText,
  'test/release/surface/flags.txt': flagsText,
  'test/release/surface/openapi.json': openApiText,
  'docs/commands.md': () => cliDocs(program()),
};
