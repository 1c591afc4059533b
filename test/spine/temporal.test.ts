// Belayer as someone with only a Temporal client meets it.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Progress } from '../../core/protocol.ts';
import { findTemporal } from '../../runtime/temporal/binary.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';
import { driving, statuses, until } from './driving.ts';

const world = createWorld();
let stack: Stack;
beforeAll(async () => {
  const rules = [{ id: 'long', match: { parameters: { note: 'long window' } }, cancel_window: '1h' }];
  stack = await startStack({ tools: world.tools, policy: { rules } });
});
afterAll(() => stack.stop());
const { begin, asked, answer, ended } = driving((principal) => stack.as(principal));

const handle = (id: string) => stack.temporal.workflow.getHandle(id);
const progress = (id: string) => handle(id).query<Progress>('progress');
const closed = (id: string) => until(async () => (await handle(id).describe()).status.name.replace('RUNNING', ''));
const cli = async (...args: string[]) =>
  promisify(execFile)(await findTemporal(), ['workflow', ...args, '--address', stack.temporalAddress]);
const detailsOf = async (id: string) =>
  (await handle(id).query<{ currentDetails: string }>('__temporal_workflow_metadata')).currentDetails;
const rawSignal = (workflowId: string, signalName: string, data: string) =>
  stack.temporal.workflowService.signalWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId },
    signalName,
    input: { payloads: [{ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(data) }] },
  });

describe.concurrent('with the temporal command', () => {
  it('a task is started, and approved by the very command that its details show', async () => {
    const input = { user: 'uma', apply: true, plan: { steps: [step('send', 'raw.a')] } };
    await cli(
      'start',
      '--task-queue',
      'belayer',
      '--type',
      'task',
      '--workflow-id',
      'raw',
      '--input',
      JSON.stringify(input),
    );
    await until(async () => (await progress('raw')).request);
    const [, name = '', shown = ''] = /--name (approve) --input '([^']*)'/.exec(await detailsOf('raw')) ?? [];
    await until(
      async () =>
        (await stack.temporal.workflow.count("BelayerStatus = 'waiting' AND BelayerTier = 3 AND WorkflowId = 'raw'"))
          .count,
    );
    await cli('signal', '--workflow-id', 'raw', '--name', name, '--input', shown.replace('YOUR_NAME', 'olga'));
    expect(await handle('raw').result()).toEqual({ status: 'completed' });
    expect((await ended('raw')).requested_by).toBe('temporal');
    const { items } = await stack.as('ann').audit({ task: 'raw' });
    expect(items.find(({ event }) => event === 'request_decided')).toMatchObject({
      actor: 'olga',
      actor_verified: false,
      via: 'signal',
    });
    expect(world.effects('raw')).toEqual(['send raw.a']);
  });

  it.each([
    ['nouser', { plan: { steps: [] } }, 'no user'],
    ['notool', { user: 'uma', plan: { steps: [{ tool: 'sned' }] } }, 'Did you mean "send"'],
    ['text', 'hello', 'not a JSON object'],
  ])('bad input (%s) fails the run, naming the problem', async (workflowId, input, message) => {
    const run = stack.temporal.workflow.execute('task', { workflowId, taskQueue: 'belayer', args: [input] });
    await expect(run).rejects.toMatchObject({ cause: { message: expect.stringContaining(message) } });
  });
});

describe.concurrent('a signal', () => {
  it('that makes no sense is refused visibly, and the task goes on', async () => {
    await begin('junk', [step('send', 'junk.a')]);
    const request = await asked('junk');
    const junk = [
      ['approve', '{not json', 'not JSON'],
      ['cancel', 'null', 'not a JSON object'],
      ['approve', JSON.stringify({ request: 'nothing', by: 'olga' }), 'no such request'],
      ['approve', JSON.stringify('x'.repeat(2 ** 20)), 'not a JSON object'],
      ['decide', `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, '64 levels'],
      ['approve', JSON.stringify({ request: request.id }), 'by'],
      ['aprove', '{}', 'no signal of that name'],
    ] as const;
    for (const [name, data, message] of junk) {
      await rawSignal('junk', name, data);
      await until(async () => (await progress('junk')).refused?.message.includes(message));
    }
    expect(await progress('junk')).toMatchObject({ status: 'waiting', request: request.id });
    await handle('junk').signal('approve', { request: request.id, by: 'olga' });
    expect((await ended('junk')).status).toBe('completed');
  });

  it('is recorded while a call is under way', async () => {
    world.script('send beside.a', 'hang');
    await begin('beside', [step('send', 'beside.a'), step('write', 'beside.b')]);
    await answer('beside', 'approve');
    const letGo = await world.hanging('send beside.a');
    await handle('beside').signal('cancel');
    await until(async () => statuses(await stack.as('ann').task('beside')).join() === 'applying,cancelled');
    letGo();
    expect((await ended('beside')).report).toMatchObject({ reason: 'cancelled', stands: ['a'], not_run: ['b'] });
  });
});

describe.concurrent("Temporal's own controls", () => {
  it('Cancel rolls back, through a second Cancel and up to an undo that fails', async () => {
    world.script('undo halt.b', 'hang');
    world.script('undo halt.a', 'refuse');
    await begin('halt', [step('write', 'halt.a'), step('write', 'halt.b'), step('send', 'halt.c')]);
    await asked('halt');
    await handle('halt').cancel();
    const letGo = await world.hanging('undo halt.b');
    await handle('halt').cancel();
    letGo();
    expect(await asked('halt')).toMatchObject({ kind: 'undo_failed', items: [{ step: 'a' }] });
    const task = await stack.as('ann').task('halt');
    expect([task.status, ...statuses(task)]).toEqual(['needs_attention', 'undo_failed', 'undone', 'cancelled']);
    await answer('halt', 'retry');
    expect(await closed('halt')).toBe('CANCELLED');
    expect(world.effects('halt').slice(2)).toEqual(['undo halt.b', 'undo halt.a']);
  });

  it.each(['completed', 'cancelled'])('a reset of a %s task repeats and revives nothing', async (id) => {
    await begin(id, [step('write', `${id}.a`), step('send', `${id}.b`, { parameters: { note: 'long window' } })]);
    await handle(id).signal('approve', { request: (await asked(id)).id, by: 'olga' });
    await until(async () => (await progress(id)).status === 'staged');
    await (id === 'completed' ? stack.as('ann').release(id, { step: 'b' }) : handle(id).cancel());
    await closed(id);
    const [effects, { report }] = [world.effects(id), await ended(id)];
    for (const type of ['LastWorkflowTask', 'FirstWorkflowTask']) {
      const { runId } = await handle(id).describe();
      await cli('reset', '--workflow-id', id, '--type', type, '--reason', 'test');
      await closed(id);
      expect((await handle(id).describe()).runId).not.toBe(runId);
    }
    expect(world.effects(id)).toEqual(effects);
    expect(effects).toEqual([`write ${id}.a`, id === 'completed' ? `send ${id}.b` : `undo ${id}.a`]);
    expect((await ended(id)).report).toEqual(report);
  });

  it('Terminate in the window stops the task, which is reported', async () => {
    await begin('term', [step('write', 'term.a'), step('send', 'term.b', { parameters: { note: 'long window' } })]);
    await answer('term', 'approve');
    await until(async () => (await progress('term')).status === 'staged');
    await handle('term').terminate();
    expect((await ended('term')).report).toMatchObject({ reason: 'terminated', stands: ['a'], not_run: ['b'] });
    expect(world.effects('term')).toEqual(['write term.a']);
  });
});

it('keeps content out of the history, the details, the logs and the audit', async () => {
  const note = 'MARKER-7f3a';
  const marked = (tool: string, id: string) => ({
    id,
    tool,
    reason: note,
    flags: [note],
    parameters: { name: `${note}.${id}`, note },
  });
  world.script(`read ${note}.a`, 'throw');
  world.script(`send ${note}.c`, 'throw');
  world.script(`undo ${note}.b`, 'refuse');
  const question = { id: 'q', tool: 'ask', parameters: { question: note, options: [note] } };
  await begin('secret', [marked('read', 'a'), question, marked('write', 'b'), marked('send', 'c')], {
    task_description: note,
  });
  const seen: unknown[] = [];
  const decisions = [
    ['answer', { choice: note }],
    ['edit', { parameters: { note: `${note}!` } }],
    ['approve'],
    ['not_applied'],
    ['fixed'],
  ] as const;
  for (const [action, more] of decisions) {
    const { id } = await asked('secret');
    await until(async () => (await progress('secret')).request === id);
    seen.push(await detailsOf('secret'), await progress('secret'));
    await answer('secret', action, more);
  }
  expect(JSON.stringify(await ended('secret'))).toContain(note);
  await closed('secret');
  const texts = (value: unknown): string[] =>
    value instanceof Uint8Array
      ? [Buffer.from(value).toString()]
      : typeof value === 'object'
        ? Object.values(value ?? {}).flatMap(texts)
        : [JSON.stringify(value)];
  const history = texts(await handle('secret').fetchHistory()).join();
  const audit = JSON.stringify(await stack.as('ann').audit({ task: 'secret' }));
  const logs = stack.logs.join();
  expect([history, audit, logs]).toEqual([
    expect.stringContaining('Apply 4. c'),
    expect.stringContaining('call_ended'),
    expect.stringContaining('"task":"secret","step":"c"'),
  ]);
  expect([history, audit, logs, JSON.stringify(seen)].filter((text) => text.includes(note))).toEqual([]);
});
