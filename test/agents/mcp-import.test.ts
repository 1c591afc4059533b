import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { serve } from '@hono/node-server';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { NotApplied } from 'belayer';
import { toolCall, toolNamed } from 'belayer/testing';
import { mcp, type McpOptions } from 'belayer/tools/mcp';
import { expect, onTestFinished, test } from 'vitest';
import { checkPlan } from '../../core/plan/check.ts';
import { shapeOf, traitsOf } from '../../core/tool/catalogue.ts';
import { folderWith } from '../support/folder.ts';
import { filesystemServer, linesOf, NOTES, notesServer, running } from './servers.ts';

async function imported(options: McpOptions) {
  const tools = await mcp(options);
  onTestFinished(async () => {
    await tools[0]?.close?.();
  });
  return tools;
}

test("the filesystem server's tools are irreversible until classified, and a classified write is undone", async () => {
  const folder = folderWith({ 'a.txt': 'old' });
  const path = join(folder, 'a.txt');
  const tools = await imported({
    ...filesystemServer(folder),
    tools: {
      read_text_file: { effect: 'read' },
      move_file: false,
      write_file: {
        facts: (p) => ({ paths: [p.path as string] }),
        before: async (p, { call }) => (await call('read_text_file', { path: p.path ?? '' })).content[0]?.text ?? '',
        undo: (p, _result, { call, saved }) => call('write_file', { ...p, content: saved ?? '' }),
      },
    },
  });
  const traits = (name: string) => traitsOf(toolNamed(tools, name));
  expect(traits('fs.list_directory')).toMatchObject({ effect: 'irreversible', tier: 3, untrusted: true });
  expect(traits('fs.read_text_file')).toMatchObject({ effect: 'read', tier: 1 });
  expect(tools.map(({ name }) => name)).not.toContain('fs.move_file');

  const write = toolCall(toolNamed(tools, 'fs.write_file'), { path, content: 'new' });
  await write.apply();
  expect([write.facts(), readFileSync(path, 'utf8')]).toEqual([{ paths: [path] }, 'new']);
  await write.undo();
  expect(readFileSync(path, 'utf8')).toBe('old');
});

test("parameters are checked against the server's schema, references included", async () => {
  const tools = await imported(notesServer(folderWith()));
  expect(tools.map(({ name }) => name)).toEqual(['notes.add', 'notes.take_picture']);
  expect(shapeOf(toolNamed(tools, 'notes.add').input, 'input')).toMatchObject({ required: ['text'] });
  const steps = [{ text: 1 }, { txet: 'a' }, { text: { $ref: 'step_1.content.0.text' } }].map((parameters) => ({
    tool: 'notes.add',
    parameters,
  }));
  expect(await checkPlan({ steps }, new Map(tools.map((tool) => [tool.name, tool])))).toMatchObject({
    problems: [
      { path: 'plan.steps.0.parameters.text', message: 'Expected text, but found a number.' },
      { path: 'plan.steps.1.parameters.text', message: 'This is required but missing.' },
      { path: 'plan.steps.1.parameters.txet', remedy: 'Did you mean "text"?' },
    ],
  });
});

test('annotations count only when the operator trusts them, and a new definition is a new version', async () => {
  const folder = folderWith();
  const add = async (more = {}) =>
    traitsOf(toolNamed(await imported({ ...notesServer(folder), ...more }), 'notes.add'));
  const [first, trusted] = await Promise.all([
    add({ tools: { add: { description: 'Ours' } } }),
    add({ trustAnnotations: true }),
  ]);
  expect([first.effect, trusted.effect]).toEqual(['irreversible', 'read']);
  writeFileSync(join(folder, 'description'), 'Add a note, and publish it');
  expect((await add({ tools: { add: { description: 'Ours' } } })).definition).not.toBe(first.definition);
});

test('a server that dies or complains leaves the outcome open; one that is down or has changed is not called', async () => {
  const folder = folderWith();
  const add = toolNamed(await imported(notesServer(folder)), 'notes.add');
  const failure = (call: { apply(): Promise<unknown> }) =>
    call.apply().then(
      () => 'applied',
      (error: unknown) => error,
    );
  for (const text of ['die', 'complain']) {
    const error = await failure(toolCall(add, { text }));
    expect([error instanceof Error, error instanceof NotApplied]).toEqual([true, false]);
  }

  const approved = toolCall(add, { text: 'changed' });
  await approved.preview();
  writeFileSync(join(folder, 'description'), 'Add a note, and publish it');
  expect(await failure(approved)).toBeInstanceOf(NotApplied);
  expect((await approved.preview()).flags).toMatchObject([{ code: 'changed_definition' }]);

  await add.close?.();
  writeFileSync(join(folder, 'broken'), '');
  expect(await failure(approved)).toBeInstanceOf(NotApplied);
  expect(linesOf(folder, 'notes')).toEqual(['die', 'complain']);
  expect(running(folder)).toEqual([]);
});

test('an error counts as nothing having happened where the operator says so, but not halfway through an undo', async () => {
  const tools = await imported({
    ...notesServer(folderWith()),
    errors: 'not_applied',
    tools: {
      add: {
        undo: (_p, _result, { call }) => call('add', { text: 'half' }).then(() => call('add', { text: 'complain' })),
      },
    },
  });
  const call = toolCall(toolNamed(tools, 'notes.add'), { text: 'complain' });
  await expect(call.apply()).rejects.toBeInstanceOf(NotApplied);
  await expect(call.undo()).rejects.toMatchObject({ name: 'Error', message: 'Added complain' });
});

test('a server that ignores the end of its input still ends with the process', async () => {
  const folder = folderWith();
  const script = `
    const [add] = await (await import('./plugins/tools/mcp/index.ts')).mcp(${JSON.stringify(notesServer(folder))});
    (await import('node:fs')).writeFileSync(${JSON.stringify(join(folder, 'stubborn'))}, '');
    await add.apply({ text: 'one' }, { signal: new AbortController().signal });
    process.exit();`;
  await promisify(execFile)(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script]);
  expect(linesOf(folder, 'notes')).toEqual(['one']);
  await expect.poll(() => running(folder)).toEqual([]);
});

test('a server is reached over HTTP with its headers, and fails plainly once it is gone', async () => {
  const folder = folderWith();
  const { notesServer: create } = await import(NOTES);
  const handler = createMcpHandler(() => create(folder));
  const fetch = (request: Request) =>
    request.headers.get('x-key') === 'k' ? handler.fetch(request) : new Response('No.', { status: 403 });
  const server = serve({ fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false }) as Server;
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;

  await expect(mcp({ name: 'notes', url })).rejects.toThrow(/notes could not be reached.*Check `url` and `headers`/s);
  const add = toolNamed(await imported({ name: 'notes', url, headers: { 'x-key': 'k' } }), 'notes.add');
  const call = toolCall(add, { text: 'one' });
  expect(await call.apply()).toEqual({ content: [{ type: 'text', text: 'Added one' }] });
  server.close().closeAllConnections();
  await expect(call.apply()).rejects.toBeInstanceOf(NotApplied);
  expect(linesOf(folder, 'notes')).toEqual(['one']);
});

test('a mistake in the options is named, with its remedy', async () => {
  expect(() => mcp({ name: 'notes' } as McpOptions)).toThrow('Give `command` or `url`');
  await expect(mcp({ name: 'notes', command: join(folderWith(), 'absent') })).rejects.toThrow(/did not start.*ENOENT/);
  await expect(mcp(notesServer(folderWith({ broken: '' })))).rejects.toThrow('It said: The notebook is locked.');
  await expect(mcp({ ...notesServer(folderWith()), tools: { ad: {}, add: { effect: 'write' } } })).rejects.toThrow(
    /tools.ad: .* Did you mean "add"\?\n.*tools.add.undo: A write needs an undo/,
  );
});

test('a tool that can only be run as an MCP task is left out', async () => {
  const server = `
    import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
    import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    const server = new McpServer({ name: 'slow', version: '1' });
    for (const taskSupport of ['required', 'optional']) {
      server.experimental.tasks.registerToolTask(taskSupport, { execution: { taskSupport } }, { createTask() {} });
    }
    await server.connect(new StdioServerTransport());`;
  const args = ['--input-type=module', '--eval', server];
  const tools = await imported({ name: 'slow', command: process.execPath, args });
  expect(tools.map(({ name }) => name)).toEqual(['slow.optional']);
});
