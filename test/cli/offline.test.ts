import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { program } from '../../cli/program.ts';
import { folderWith } from '../support/folder.ts';
import { belayer } from './process.ts';
import { shopConfig } from './shop.ts';

const FOUR_PROBLEMS = `steps:
  - id: a
    tool: orders.gett
  - id: b
    tool: orders.refund
    parameters:
      order: O1
      cents: twelve
  - id: c
    tool: orders.refund
    parameters: { order: O1, cents: { $ref: d.cents } }
  - { id: d, tool: orders.get, parameters: { order: O1 } }
  - { id: b, tool: orders.get, parameters: { order: O1 } }
`;

test('every command has an example in its help, and a place in the manual', () => {
  const manual = readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8');
  const visit = (command: Command, path: string): void => {
    let help = '';
    command.configureOutput({ writeOut: (text) => void (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`Examples?:\\n  ${path}`));
    expect(manual).toContain(`\`${path.replace('belayer ', '')}`);
    for (const inner of command.commands) visit(inner, `${path} ${inner.name()}`);
  };
  visit(program(), 'belayer');
});

test('bad usage exits 2 with the nearest name, as JSON too', async () => {
  const { code, stderr, json } = await belayer(['aprove', '--json']);
  expect(code).toBe(2);
  expect(stderr).toBe("Error: Unknown command 'aprove'.\nDid you mean approve? See belayer --help.\n");
  expect(json()).toMatchObject({ code: 'bad_request' });
});

test('init writes a plan that is valid, and overwrites nothing', async () => {
  const cwd = folderWith();
  expect((await belayer(['init', '--json'], { cwd })).json().created).toEqual(['belayer.config.ts', 'plan.yaml']);
  expect(await belayer(['validate', 'plan.yaml'], { cwd })).toMatchObject({ code: 0, stderr: '' });
  expect(existsSync(join(cwd, '.belayer'))).toBe(false);

  const used = folderWith({ 'belayer.config.mjs': '// mine', 'plan.yaml': '# mine' });
  expect((await belayer(['init', '--json'], { cwd: used })).json().created).toEqual([]);
  expect(readFileSync(join(used, 'plan.yaml'), 'utf8')).toBe('# mine');
});

test('all the problems of a plan come at once, each with its line and column', async () => {
  const asWindowsSavesIt = Buffer.from(`\ufeff${FOUR_PROBLEMS.replaceAll('\n', '\r\n')}`, 'utf16le');
  const cwd = folderWith({ 'belayer.config.ts': shopConfig(), 'plan.yaml': asWindowsSavesIt });
  const { code, stderr } = await belayer(['validate', 'plan.yaml'], { cwd });
  expect(code).toBe(2);
  expect(stderr.match(/^plan\.yaml:\d+(?=:\d+: )/gm)).toEqual([3, 8, 11, 13].map((line) => `plan.yaml:${line}`));
  expect(stderr).toContain('Did you mean "orders.get"?');
});

test('a plan that is missing or does not parse is bad usage', async () => {
  const cwd = folderWith();
  const [missing, broken] = await Promise.all([
    belayer(['run', 'nope.yaml'], { cwd }),
    belayer(['run', '-'], { cwd, input: 'steps:\n  - a: [\n' }),
  ]);
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining('there is no such file') });
  expect(broken).toMatchObject({ code: 2, stderr: expect.stringMatching(/^<stdin>:\d+:\d+: /) });
  expect(existsSync(join(cwd, '.belayer'))).toBe(false);
});

test('a plan file with nothing in it is called empty', async () => {
  const { code, stderr } = await belayer(['validate', '-'], { cwd: folderWith(), input: '# To do\n' });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining('<stdin> is empty.') });
});

test('with no dev running, a client command says how to start one', async () => {
  const { code, stderr } = await belayer(['tasks', '--data', 'elsewhere'], { cwd: folderWith() });
  expect(code).toBe(1);
  expect(stderr).toContain('Start one with "belayer dev --data elsewhere"');
});
