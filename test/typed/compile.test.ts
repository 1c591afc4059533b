import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../docs/markdown.ts';
import { projectWith } from '../docs/project.ts';

const FOLDER = join(ROOT, 'test/typed/project');
const FILES = Object.fromEntries(readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name), 'utf8')]));
const MARK = '@ts-expect-error ';

/** By file and line, the words that the message there must have. */
const EXPECTED = Object.fromEntries(
  Object.entries(FILES).flatMap(([name, text]) =>
    text
      .split('\n')
      .flatMap((line, index) =>
        line.includes(MARK) ? [[`${name}(${index + 2}`, expect.stringContaining(line.split(MARK)[1]!)]] : [],
      ),
  ),
);

function messagesWith(options: object): Record<string, string> {
  const compilerOptions = {
    target: 'es2023',
    lib: ['es2023', 'esnext.disposable'],
    module: 'nodenext',
    types: ['node'],
    strict: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    declaration: true,
    noEmit: true,
    ...options,
  };
  const cwd = projectWith({
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    ...Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, text.replaceAll(MARK, '')])),
  });
  // Installed and not linked, so that declarations can name only what the package exports.
  const installed = join(cwd, 'node_modules/belayer');
  rmSync(installed);
  for (const name of ['package.json', 'dist']) {
    cpSync(join(ROOT, name), join(installed, name), { recursive: true, filter: (path) => !path.endsWith('.js') });
  }
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [tsc], { cwd, encoding: 'utf8' });
  return Object.fromEntries(stdout.split(/\n(?=\S)/).map((message) => [message.split(',')[0], message]));
}

const { paths } = JSON.parse(readFileSync(join(ROOT, 'tsconfig.json'), 'utf8')).compilerOptions;
const sources = Object.fromEntries(Object.keys(paths).map((name) => [name, [join(ROOT, paths[name][0])]]));

test.each([
  ['the build', {}],
  ['the build, with the strictest options', { noUncheckedIndexedAccess: true, exactOptionalPropertyTypes: true }],
  ['the source', { paths: sources, noUncheckedIndexedAccess: true }],
])('against %s, each mistake has its message, and all else compiles', (_, options) => {
  expect(Object.keys(EXPECTED).length).toBeGreaterThan(50);
  expect(messagesWith(options)).toEqual(EXPECTED);
});
