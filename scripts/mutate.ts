// npm run mutate -- [guard…]
// Shows that the checks can fail: removes each guard in turn, in a temporary copy, and names what notices.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Guard } from './guards/guard.ts';
import { GUARDS, isSimulated } from './guards/index.ts';

const MOST_HISTORIES = 5000;
const root = fileURLToPath(new URL('..', import.meta.url));
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GUARDS);
const stranger = names.find((name) => !Object.hasOwn(GUARDS, name));
if (stranger !== undefined) {
  console.error(`There is no guard ${stranger}. The guards are ${Object.keys(GUARDS).join(', ')}.`);
  process.exit(2);
}

const copy = mkdtempSync(join(tmpdir(), 'belayer-mutant-'));
process.once('exit', () => rmSync(copy, { recursive: true, force: true }));
process.once('SIGINT', () => process.exit(130));
cpSync(root, copy, {
  recursive: true,
  filter: (path) => !/^(node_modules|dist|\.git|\.belayer)$/.test(relative(root, path)),
});
symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'), 'junction');

function node(...args: string[]): { passed: boolean; output: string } {
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: copy,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (signal) process.exit(130);
  return { passed: status === 0, output: stdout + stderr };
}

const simulate = (...args: string[]) => node('--import', 'tsx', 'test/simulator/main.ts', '--no-shrink', ...args);

interface Report {
  testResults: { assertionResults: { title: string; status: string }[] }[];
}

/** The titles of the tests that ended so. */
function vitest([file, words]: [string, string], ending: 'passed' | 'failed'): string[] {
  const report = join(copy, 'report.json');
  rmSync(report, { force: true });
  node('node_modules/vitest/vitest.mjs', 'run', file, '-t', words, '--reporter=json', `--outputFile=${report}`);
  const { testResults } = JSON.parse(readFileSync(report, 'utf8')) as Report;
  return testResults
    .flatMap(({ assertionResults }) => assertionResults)
    .flatMap(({ title, status }) => (status === ending ? title : []));
}

/** Gives what `check` found while the guard was gone. */
function without<T>({ file, cut: [text, replacement] }: Guard, check: () => T): T {
  const path = join(copy, file);
  const source = readFileSync(path, 'utf8');
  if (source.split(text).length !== 2) throw new Error(`${file} does not hold ${text} once. Update scripts/guards/.`);
  writeFileSync(path, source.replace(text, replacement));
  const found = check();
  writeFileSync(path, source);
  return found;
}

// A failure counts only if the same history or test passes with the guard in place.
function breachWithout(guard: Guard): string | undefined {
  const { output } = without(guard, () => simulate('--histories', String(MOST_HISTORIES)));
  const [, seed, breach] = /^Seed (\d+),.*?Error: (.*)$/m.exec(output) ?? [];
  return seed && simulate('--seed', seed, '--histories', '1').passed ? `seed ${seed}: ${breach}` : undefined;
}

function failureWithout(guard: Guard, test: [string, string]): string | undefined {
  const [failed] = without(guard, () => vitest(test, 'failed'));
  return failed && vitest(test, 'passed').includes(failed) ? failed : undefined;
}

function tell(catcher: string, how: string | undefined): void {
  console.log(how ? `  caught by ${catcher}, ${how}` : `  NOT caught by ${catcher}`);
  if (!how) process.exitCode = 1;
}

for (const [name, guard] of Object.entries(GUARDS).filter(([each]) => names.includes(each))) {
  console.log(`${name}: ${guard.without}`);
  if (isSimulated(name)) tell('the simulator', breachWithout(guard));
  if (guard.test) tell(guard.test[0], failureWithout(guard, guard.test));
}
