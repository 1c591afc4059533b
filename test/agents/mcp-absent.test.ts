// An imported server that is down when Belayer starts.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { defineRecipe, type Config } from 'belayer';
import { mcp } from 'belayer/tools/mcp';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { awaitAbsentPacks } from '../../runtime/config/absent-packs.ts';
import { loadSettings } from '../../runtime/config/settings.ts';
import { folderWith } from '../support/folder.ts';
import { startStack } from '../support/stack.ts';
import { linesOf, notesServer, running } from './servers.ts';
import { requestOf } from './shop.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

test('other work goes on, its steps wait, and once it is back they run under its limits', async () => {
  const folder = folderWith();
  const config = (): Config => ({
    tools: [
      { name: 'clock.read', description: 'The time', effect: 'read', input: z.object({}), apply: () => 'noon' },
      mcp({ ...notesServer(folder), tools: { add: { rateLimit: { max: 1, per: '1h' } } } }),
    ],
    policy: { agents: { bot: { tools: ['notes.add', 'no*'], user: 'ann' } } },
  });
  const stack = await startStack(config());
  onTestFinished(() => stack.stop());
  const ann = stack.as('ann');
  const add = (text: string) => ann.call({ tool: 'notes.add', parameters: { text }, wait: '0s' });
  const { task } = await add('waited');
  const request = await requestOf(ann, task.id, 'confirm');

  writeFileSync(join(folder, 'broken'), '');
  await stack.restart(config());
  const host = new Client(
    { name: 'test', version: '1' },
    { versionNegotiation: { mode: 'auto' }, listChanged: { tools: { onChanged } } },
  );
  let listed: string[] = [];
  function onChanged(_error: unknown, tools: { name: string }[] | null) {
    listed = (tools ?? []).map(({ name }) => name);
  }
  const env = { BELAYER_URL: stack.url, BELAYER_TOKEN: 'token-of-ann' };
  await host.connect(new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp'], env }));
  onTestFinished(() => host.close());
  expect((await host.listTools()).tools.map(({ name }) => name)).not.toContain('notes_add');
  expect(await host.callTool({ name: 'clock_read' })).toMatchObject({
    structuredContent: { status: 'done' },
  });
  await expect(add('new')).rejects.toThrow('The MCP server notes is not available.');
  await ann.decide(request.id, { action: 'approve' });
  await expect.poll(async () => (await ann.task(task.id)).held_up?.message).toContain('notes is not available');
  await expect.poll(() => stack.logs.join('')).toContain('The notebook is locked.');

  rmSync(join(folder, 'broken'));
  expect((await ann.waitForEnd(task.id)).status).toBe('completed');
  expect((await ann.waitForEnd((await add('second')).task.id)).report?.reason).toBe('denied');
  expect(linesOf(folder, 'notes')).toEqual(['waited']);
  await expect.poll(() => listed).toContain('notes_add');
});

test('a recipe whose plan names one of its tools waits for it', async () => {
  const folder = folderWith({ broken: '' });
  const plan = () => ({ steps: [{ tool: 'notes.add', parameters: { text: 'planned' } }] });
  const stack = await startStack({
    tools: [mcp(notesServer(folder))],
    recipes: [defineRecipe({ name: 'note', input: z.object({}), plan })],
  });
  onTestFinished(() => stack.stop());
  const ann = stack.as('ann');
  await ann.submit({ id: 'noted', recipe: 'note', apply: true });
  await expect.poll(async () => (await ann.task('noted')).held_up?.message).toContain('notes is not available');

  rmSync(join(folder, 'broken'));
  await ann.decide((await requestOf(ann, 'noted', 'confirm')).id, { action: 'approve' });
  await expect.poll(() => linesOf(folder, 'notes')).toEqual(['planned']);
});

test('a rule that misspells one of its tools keeps them all out when it arrives', async () => {
  const folder = folderWith({ broken: '' });
  const load = (name: string) =>
    loadSettings({
      tools: [mcp(notesServer(folder))],
      policy: { rules: [{ id: 'never', match: { tools: [name] }, action: 'deny' }] },
    });
  await expect(load('ntoes.add')).rejects.toThrow('No tool matches "ntoes.add"');
  const settings = await load('notes.ad');
  rmSync(join(folder, 'broken'));
  const lines: string[] = [];
  onTestFinished(awaitAbsentPacks(settings, pino({}, { write: (line) => void lines.push(line) })));
  await expect.poll(() => lines.join('')).toMatch(/No tool matches.*notes\.ad.*do not fit the config/);
  expect(settings.catalogue.size).toBe(0);
});

test('a mistake in a classification stops the start although the server is absent', async () => {
  const pack = mcp({ ...notesServer(folderWith({ broken: '' })), tools: { add: { effect: 'write' } } });
  await expect(loadSettings({ tools: [pack] })).rejects.toThrow('A write needs an undo');
});

test('a server that starts and says nothing holds up neither the start nor the stop', async () => {
  const folder = folderWith({ silent: '' });
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const pack = mcp(notesServer(folder));
  vi.advanceTimersByTime(20_000);
  vi.useRealTimers();
  const settings = await loadSettings({ tools: [pack] });
  const stop = awaitAbsentPacks(settings, pino({ level: 'silent' }));
  await expect.poll(() => running(folder)).toHaveLength(1);
  await stop();
  await expect.poll(() => running(folder)).toEqual([]);
  expect(linesOf(folder, 'pids')).toHaveLength(1);
});
