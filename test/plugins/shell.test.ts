import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { NotApplied } from 'belayer';
import { checkTool, toolCall, toolNamed } from 'belayer/testing';
import { shell, type ShellCommand, type ShellOptions } from 'belayer/tools/shell';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { folderWith } from '../support/folder.ts';
import { program } from '../support/programs.ts';

const bwrap = await program('bwrap');

function setUp(command: Partial<ShellCommand>, options: Partial<ShellOptions> = {}) {
  const root = folderWith({
    'a.txt': 'one\n',
    '-n': 'dash\n',
    '.env': 'hidden',
    '.git/config': 'hidden',
    'node_modules/a/.env': 'hidden',
  });
  const commands = { it: { description: 'Run it', effect: 'read' as const, run: ['true'], ...command } };
  const tool = toolNamed(shell({ root, sandbox: bwrap, commands, ...options }), 'shell.it');
  const tier = () => (tool.tier as (parameters: object) => number)({});
  return { root, tool, tier, run: (parameters = {}) => toolCall(tool, parameters).apply() };
}

const script = (text: string) => ({ run: ['sh', '-c', text] });
const COPY: Partial<ShellCommand> = {
  effect: 'write',
  parameters: { to: 'path' },
  run: ['cp', 'a.txt', '{{to}}'],
  undo: ['rm', '{{to}}'],
  state: ['cat', '{{to}}'],
};

test.each([
  [{ parameters: { to: 'path' }, run: ['echo', '{{to}}'] }, 2],
  [COPY, 7],
  [{ ...COPY, effect: 'irreversible', undo: undefined }, 4],
] as [Partial<ShellCommand>, number][])('a command keeps the tool contract (%#)', async (command, checks) => {
  const passed = await checkTool(() => {
    const { root, tool } = setUp(command);
    const copy = join(root, 'b');
    const observe = () => existsSync(copy) && readFileSync(copy, 'utf8');
    return { tool, parameters: { to: 'b' }, observe, editOutside: () => writeFileSync(copy, 'theirs') };
  });
  expect(passed).toHaveLength(checks);
});

test('a read sees the root, and writes only to a temporary folder', async () => {
  const { root, run, tier } = setUp(
    script('cat a.txt; echo x > new; echo x > a.txt; echo x > /new; echo t > $TMPDIR/t; cat $TMPDIR/t'),
  );
  const { stdout, stderr } = (await run()) as { stdout: string; stderr: string };
  expect([tier(), stdout, stderr.match(/Read-only/g)?.length]).toEqual([1, 'one\nt\n', 3]);
  expect(readdirSync(root)).not.toContain('new');
});

test("a read sees no denied file, no other folder and none of the worker's environment", async () => {
  vi.stubEnv('WORKER_SETTING', 'hidden');
  const [other, tools] = [folderWith({ f: 'hidden' }), folderWith({ f: 'readable' })];
  const command = {
    ...script(`cat .env .git/config node_modules/a/.env ${other}/f ${tools}/f; env`),
    env: { MODE: 'ci' },
  };
  const { stdout } = (await setUp(command, { readable: [tools] }).run()) as { stdout: string };
  expect(stdout).toMatch(/^readable.*MODE=ci/s);
  expect(stdout).not.toContain('hidden');
});

test('a read has no network, and with no sandbox it is tier 3', async () => {
  let connections = 0;
  const server = createServer((socket) => (connections++, socket.end())).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const run = [process.execPath, '-e', `net.connect(${(server.address() as AddressInfo).port}, '127.0.0.1').resume()`];
  await expect(setUp({ run }).run()).rejects.toThrow('ECONNREFUSED');
  expect(connections).toBe(0);

  const bare = setUp({ run }, { sandbox: join(folderWith(), 'bwrap') });
  expect([bare.tier(), setUp({}, { sandbox: false }).tier()]).toEqual([3, 3]);
  expect((await toolCall(bare.tool, {}).preview()).consequence).toContain('no sandbox');
  await bare.run();
  expect(connections).toBe(1);
});

test('a parameter stays one argument, and never becomes an option', async () => {
  const parameters = { text: z.string(), many: z.array(z.int()), left: z.string().optional() };
  const { run } = setUp({ parameters, run: ['printf', '[%s]', '--text={{text}}', '--left={{left}}', '{{many}}'] });
  const text = '--help; $(id) `id` * "{{many}}"\nnext';
  expect(await run({ text, many: [1, 2] })).toMatchObject({ stdout: `[--text=${text}][1][2]` });
  expect(() => run({ text, many: [-1] })).toThrow('would take this for an option');
  expect(() => run({ text: 'a\0', many: [] })).toThrow('cannot be an argument');
  const afterDashes = setUp({ parameters: { text: z.string() }, run: ['cat', '--', '{{text}}'] });
  expect(await afterDashes.run({ text: '-n' })).toMatchObject({ stdout: 'dash\n' });
});

test('a path is confined, and is a fact', async () => {
  const { run, tool } = setUp({ parameters: { file: 'path' }, run: ['cat', '{{file}}'] });
  expect(await run({ file: '-n' })).toMatchObject({ stdout: 'dash\n' });
  expect(toolCall(tool, { file: 'x/../a.txt' }).facts()).toEqual({ paths: ['a.txt'] });
  await expect(run({ file: '../x' })).rejects.toThrow('outside the root');
  await expect(run({ file: '.env' })).rejects.toThrow('denied');
});

test.each([
  [{ run: 'npm test' as never }, 'no shell splits it'],
  [{ run: ['echo', '{{nme}}'], parameters: { name: z.string() } }, 'Did you mean "name"?'],
  [{ run: ['{{name}}'], parameters: { name: z.string() } }, 'cannot choose the program'],
  [{ run: ['/bin/bash', '-ec', 'echo {{name}}'], parameters: { name: z.string() } }, 'run this parameter as code'],
  [{ effect: 'write' as const }, 'A write needs an undo'],
  [{ undo: ['true'] }, 'A read changes nothing'],
])('a bad declaration is refused (%#)', (command, message) => {
  expect(() => setUp(command)).toThrow(message);
});

test('an unexpected exit code fails the step, and is unknown only if work may have been done', async () => {
  const thrown = (command: Partial<ShellCommand>) =>
    setUp(command)
      .run()
      .catch((error: unknown) => error);
  const fails = script('echo why >&2; exit 3');
  const effect = 'irreversible';
  expect(await thrown(fails)).toMatchObject({ name: 'NotApplied', message: expect.stringMatching(/code 3\.\nwhy$/) });
  expect(await thrown({ ...fails, successCodes: [0, 3] })).toMatchObject({ exit_code: 3 });
  expect(await thrown({ ...fails, effect, notAppliedCodes: [3] })).toBeInstanceOf(NotApplied);
  expect(await thrown({ ...fails, effect, state: ['ls'] })).toBeInstanceOf(NotApplied);
  expect(await thrown({ ...fails, effect })).toMatchObject({ name: 'Error' });
  expect(await thrown({ ...script('touch half; exit 3'), effect, state: ['ls'] })).toMatchObject({ name: 'Error' });
  expect(await thrown({ run: ['no-such-program'], effect })).toBeInstanceOf(NotApplied);
  expect(await thrown({ run: ['no-such-program'], successCodes: [0, 1] })).toBeInstanceOf(NotApplied);
});

test('output is bounded, and keeps its start and its end', async () => {
  const { stdout, truncated } = (await setUp({ run: ['seq', '2000000'] }).run()) as {
    stdout: string;
    truncated: boolean;
  };
  expect([truncated, stdout.length < 66_000]).toEqual([true, true]);
  expect(stdout).toMatch(/^1\n2\n.*bytes left out.*\n2000000\n$/s);
});

test.each([bwrap, false as const])('a timeout ends the process tree (sandbox: %s)', async (sandbox) => {
  const seconds = `100.${process.pid}`;
  const sleepers = () =>
    readdirSync('/proc').filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
      } catch {
        return false;
      }
    }).length;
  const { tool } = setUp(script(`(trap '' TERM; sleep ${seconds}) & sleep ${seconds}`), { sandbox });
  const timeout = new AbortController();
  const running = toolCall(tool, {}, { signal: timeout.signal }).apply();
  await expect.poll(sleepers).toBe(2);
  timeout.abort();
  await expect(running).rejects.toThrow('ran out of time');
  await expect.poll(sleepers).toBe(0);
});
