// Real processes with a small heap: input that was parsed before it was judged would end them.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { RawValue } from '@temporalio/common';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../client/index.ts';
import type { Progress } from '../../core/protocol.ts';
import { MAX_VALUES } from '../../core/values/bounds.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { findDev } from '../../runtime/dev/file.ts';
import { belayer, launch, service, type Running } from './process.ts';
import { shopConfig, step } from './shop.ts';

const cwd = mkdtempSync(join(tmpdir(), 'belayer-'));
const options = { cwd, env: { NODE_OPTIONS: '--max-old-space-size=256' } };
let running: Running;
let dev: { url: string; token: string; temporal: string };

beforeAll(async () => {
  const echo = "tool('orders.echo', 'read', { input: z.object({ all: z.array(z.object({})) }), apply: (p) => p }),";
  writeFileSync(join(cwd, 'belayer.config.ts'), shopConfig().replace('...email', `${echo} ...email`));
  ({ running } = await service(['dev', '--port', '0'], options));
  const found = (await findDev(join(cwd, '.belayer')))!;
  dev = { url: found.url, token: found.token!, temporal: found.temporalAddress };
});
afterAll(async () => {
  await running.stop();
  rmSync(cwd, { recursive: true, force: true });
});

/** JSON of about that size, each with the words that its refusal must have. */
const faulty = (bytes: number): [json: string, cause: string][] => [
  ['['.repeat(bytes / 2) + ']'.repeat(bytes / 2), '64 levels'],
  [`[${'{},'.repeat(bytes / 3)}0]`, '250,000 values'],
  ['9007199254740993', 'cannot be held exactly'],
  ['0.12345678901234567890123', 'cannot be held exactly'],
];
const TOO_LONG: [string, string] = [`"${'x'.repeat(21 * 2 ** 20)}"`, '10 MiB'];

const submission = (json: string) =>
  `{"user":"local","plan":{"steps":[{"tool":"orders.hold","parameters":{"order":"A","more":${json}}}]}}`;
const toolCall = (id: number, json: string) =>
  `{"method":"tools/call","params":{"name":"orders_hold","arguments":{"order":"A","more":${json}}},"jsonrpc":"2.0","id":${id}}`;

function post(path: string, body: string) {
  const types = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return fetch(dev.url + path, { method: 'POST', headers: { authorization: `Bearer ${dev.token}`, ...types }, body });
}

test('the API and /mcp refuse with the cause, and store nothing', async () => {
  for (const [json, cause] of faulty(9e6)) {
    const refused = await post('/v1/tasks', submission(json));
    expect([refused.status, await refused.text()]).toEqual([
      json.length > 99 ? 413 : 400,
      expect.stringContaining(cause),
    ]);
    expect(await (await post('/mcp?names=plain', toolCall(1, json))).text()).toContain(cause);
  }
  expect(await (await post('/mcp', '{"jsonrpc"')).json()).toMatchObject({ error: { code: -32_700 } });
  expect((await connect(dev).tasks()).items).toEqual([]);
});

test('MCP on standard input answers each refused call by its id, and goes on', async () => {
  const mcp = launch(['mcp', '--names', 'plain'], options);
  onTestFinished(async () => {
    await mcp.stop();
  });
  const client = '"capabilities":{},"clientInfo":{"name":"test","version":"1"}';
  mcp.type(`{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"2025-06-18",${client}}}\n`);
  await mcp.sees(/^.+\n/);
  for (const [id, [json, cause]] of [TOO_LONG, ...faulty(9e6)].entries()) {
    mcp.type(toolCall(id, json), '\n');
    const line = await mcp.sees(/^.+\n/);
    expect([JSON.parse(line).id, line]).toEqual([id, expect.stringContaining(cause)]);
  }
  mcp.child.stdin.end();
  expect(await mcp.exit).toBe(0);
});

test.each([
  ...faulty(9e6)
    .slice(0, 2)
    .map(([json, cause]) => [`JSON past ${cause}`, submission(json), cause]),
  ['wide YAML', `steps: [${'{},'.repeat(3e6)}]`, '500,000 YAML tokens'],
  ['YAML of nothing but mistakes', `steps: [${','.repeat(490_000)}]`, 'Unexpected ,'],
  ['YAML of many documents', '---\n'.repeat(2e6), 'second document'],
])('a file of %s is refused', async (_name, input, cause) => {
  const { stdout } = await belayer(['validate', '-', '--json'], { ...options, input });
  expect(stdout).toContain(cause);
});

test("a signal and a workflow's input are refused with the cause, and the task goes on", async () => {
  const connection = await Connection.connect({ address: dev.temporal });
  onTestFinished(() => connection.close());
  const { workflow } = new Client({ connection });
  const raw = (text: string) =>
    RawValue.fromPayload({ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(text) });
  const api = connect(dev);
  await api.submit({ id: 'signalled', apply: true, plan: { steps: [step('refund', 'A', { cents: 1 })] } });
  const { id: request } = (await api.waitForRequest('signalled'))!;
  const handle = workflow.getHandle('signalled');
  // Temporal itself takes no payload over 2 MB.
  for (const [i, [json, cause]] of faulty(1.8e6).slice(0, 3).entries()) {
    await handle.signal(
      'decide',
      raw(`{"request":"${request}","by":"ann","action":"edit","parameters":{"cents":${json}}}`),
    );
    await expect.poll(async () => (await handle.query<Progress>('progress')).refused?.message).toContain(cause);
    const run = workflow.execute('task', {
      workflowId: `raw-${i}`,
      taskQueue: 'belayer',
      args: [raw(submission(json))],
    });
    await expect(run).rejects.toMatchObject({ cause: { message: expect.stringContaining(cause) } });
  }
  await api.decide(request, { action: 'approve' });
  expect((await api.waitForEnd('signalled')).status).toBe('completed');
});

test('input within the limits, with a mistake in every value, is refused under the same heap', async () => {
  const many = Array.from({ length: MAX_VALUES - 20 }, (_, i) => i);
  const submit = (id: string, parameters: JsonObject) =>
    connect(dev).submit({ id, apply: true, plan: { steps: [{ tool: 'orders.echo', parameters }] } });
  await expect(submit('wrong', { all: many.slice(0, 100_000) })).rejects.toMatchObject({ code: 'invalid_plan' });
  const unknown = Object.fromEntries(many.map((i) => [`k${i}`, 0]));
  await expect(submit('unknown', unknown)).rejects.toMatchObject({ code: 'invalid_plan' });
  expect((await post('/v1/tasks', JSON.stringify(unknown))).status).toBe(422);
});
