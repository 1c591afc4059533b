import { Client, type WorkflowClientInterceptor } from '@temporalio/client';
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { standingOf } from '../../client/parents.ts';
import { textOf } from '../../client/payloads.ts';
import { defineTool, NotApplied } from '../../index.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { dataConverter } from './codec.ts';
import { startTeam, textIn } from './team.ts';

const MARKER = 'marker-4d1f';
const effects: string[] = [];
const input = z.object({ order: z.string() });
const tool = (name: string, effect: 'read' | 'write' | 'irreversible', result: (order: string) => unknown) =>
  defineTool({
    name,
    description: name,
    effect,
    input,
    sensitive: ['pin'],
    apply({ order }) {
      const answer = result(order);
      effects.push(`${order} ${name}`);
      return answer;
    },
    ...(effect === 'write' && { undo: ({ order }) => void effects.push(`${order} undo ${name}`) }),
  });
const tools = [
  tool('look', 'read', (order) => ({ note: MARKER, pin: '4711', orders: [order] })),
  tool('dump', 'read', () => 'word '.repeat(300_000)),
  tool('slow', 'read', () => new Promise((resolve) => setTimeout(resolve, 250))),
  tool('hold', 'write', () => null),
  tool('refund', 'irreversible', () => ({ receipt: MARKER })),
  tool('broken', 'write', () => {
    throw new NotApplied(MARKER);
  }),
];
const config = { tools, temporal: { dataConverter, results: true } };

/** Unlike `expect.poll`, it works in tests that run side by side. */
const until = (holds: () => Promise<unknown>) => vi.waitUntil(() => holds().catch(() => false), { timeout: 30_000 });

let stack: Stack;
let team: Awaited<ReturnType<typeof startTeam>>;
beforeAll(async () => {
  stack = await startStack(config);
  team = await startTeam(stack.temporalAddress, dataConverter);
});
afterAll(async () => {
  await team.stop();
  await stack.stop();
});

function job(names = ['hold', 'refund'], plan = {}) {
  const id = `t-${randomUUID().slice(0, 8)}`;
  const steps = names.map((name) => ({ id: name, tool: name, parameters: { order: id } }));
  const given = { id, user: 'ann', apply: true, results: true as boolean | string[], plan: { steps, ...plan } };
  const task = () => stack.direct().task(id);
  return {
    id,
    parent: `parent-of-${id}`,
    given,
    task,
    made: () => effects.filter((each) => each.startsWith(id)).map((each) => each.slice(id.length + 1)),
    gate: async () => (await until(async () => (await task()).request)) as { id: string },
    end: () => stack.direct().waitForEnd(id, { timeout: '30s' }),
  };
}
const approve = ({ id }: { id: string }) => stack.direct().decide(id, { action: 'approve' });
const children = async (parent: string) =>
  (await team.client.workflow.getHandle(parent).describe()).raw.pendingChildren!.map(({ workflowId }) => workflowId!);
/** Until the parent's present run has a child that has asked how the task stands. */
const joined = (parent: string) =>
  until(async () => (await team.events((await children(parent))[0]!)).some((each) => each.timerStartedEventAttributes));
const hasStatus = (id: string, status: string) =>
  until(async () => (await team.client.workflow.getHandle(id).describe()).status.name === status);

describe.concurrent('a workflow that runs a task', () => {
  test('gets its results, masked, and they stay out of the task’s own history', async () => {
    const { id, parent, given, gate, made } = job(['look', 'refund']);
    const handle = await team.begin('plain', parent, [given]);
    // A signal goes through the codec too.
    await team.client.workflow.getHandle(id).signal('approve', { request: (await gate()).id, by: 'bob' });
    const outcome = await handle.result();
    expect(outcome).toEqual({
      status: 'completed',
      partial: false,
      results: {
        look: { note: MARKER, pin: expect.not.stringContaining('4711'), orders: [id] },
        refund: { receipt: MARKER },
      },
    });
    expect(made()).toEqual(['look', 'refund']);
    await team.client.workflow.getHandle(id).result();
    const [own, parents] = [await team.events(id), await team.events(parent)];
    expect(textIn(own, true)).toContain('"tool":"refund"');
    expect(textIn(own, true)).not.toContain(MARKER);
    expect(textIn(parents, true)).toContain(MARKER);
    expect(textIn(parents, false)).not.toContain(MARKER);
    // The UI draws its tree from these.
    const { parentExecution, rootExecution } = await team.client.workflow.getHandle(id).describe();
    expect([parentExecution?.workflowId, rootExecution?.workflowId]).toEqual([
      expect.stringContaining(`${id}~`),
      parent,
    ]);
  });

  test('gets a set’s whole result, and is told of a partial end', async () => {
    const { parent, given } = job();
    const orders = Array.from({ length: 600 }, (_, n) => `o${n}`);
    const each = {
      id: 'all',
      for_each: orders,
      concurrency: 32,
      steps: [{ tool: 'look', parameters: { order: { $ref: 'item' } } }],
    };
    const plan = { steps: [each, { tool: 'broken', optional: true, parameters: { order: 'x' } }] };
    const { partial, results } = await (await team.begin('plain', parent, [{ ...given, plan }])).result();
    expect([partial, Object.keys(results), results.all.done.length]).toEqual([true, ['all'], 600]);
  });

  test('is thrown TaskStopped or TaskFailed, with no content', async () => {
    const [rejected, failed] = [job(), job(['hold', 'broken'])];
    const handles = await Promise.all(
      [rejected, failed].map(({ parent, given }) => team.begin('caught', parent, [given])),
    );
    await stack.direct().decide((await rejected.gate()).id, { action: 'reject', reason: MARKER });
    const errors = await Promise.all(handles.map((handle) => handle.result()));
    expect(errors).toMatchObject([
      {
        type: 'TaskStopped',
        nonRetryable: true,
        details: [{ id: rejected.id, status: 'stopped', reason: 'rejected' }],
      },
      { type: 'TaskFailed', nonRetryable: true, message: expect.stringContaining('failed at 2. broken') },
    ]);
    expect(JSON.stringify(errors)).not.toContain(MARKER);
  });

  test('is told of results that are too large, and can ask for fewer', async () => {
    const { parent, given, made } = job(['look', 'dump']);
    const ask = async (results: unknown) => (await team.begin('caught', parent, [{ ...given, results }])).result();
    expect(await ask(true)).toMatchObject({
      type: 'ResultsUnavailable',
      message: expect.stringContaining('completed'),
    });
    expect(Object.keys((await ask(['look'])).results)).toEqual(['look']);
    expect(await ask(false)).toEqual({ status: 'completed', partial: false, results: {} });
    expect(made()).toEqual(['look', 'dump']);
  });

  test.for([
    ['no id', () => ({ id: undefined }), 'has no id'],
    ['the parent’s id', (parent: string) => ({ id: parent }), 'is a workflow too'],
    ['a step that is not there', () => ({ results: ['refnd'] }), 'Did you mean \\"refund'],
    ['an unknown tool', () => ({ plan: { steps: [{ tool: MARKER }] } }), 'Unknown tool'],
  ] as const)('is refused for %s, and nothing is submitted', async ([, change, cause]) => {
    const { parent, given, task } = job();
    const error = await (await team.begin('caught', parent, [{ ...given, ...change(parent) }])).result();
    expect(JSON.stringify(error)).toContain(cause);
    expect(textIn(await team.events(parent), false)).not.toContain(MARKER);
    await expect(task()).rejects.toMatchObject({ code: 'not_found' });
  });

  test('fails, and is not left stuck, if its data makes no plan', async () => {
    const handle = await team.begin('writes', randomUUID(), ['Dear {{name}}']);
    await expect(handle.result()).rejects.toMatchObject({ cause: { type: 'invalid_plan', nonRetryable: true } });
  });

  test('is told at once if another workflow has the task’s id', async () => {
    const { id, parent, given, made } = job();
    await team.client.workflow.start('theirs', { workflowId: id, taskQueue: 'elsewhere' });
    expect(await (await team.begin('caught', parent, [given])).result()).toMatchObject({ type: 'TaskFailed' });
    expect(made()).toEqual([]);
  });

  test('is the only one that can read the results', async () => {
    const { id, parent, given } = job(['look']);
    await (await team.begin('plain', parent, [given])).result();
    const tries = [
      ['byName', [given], 'id_conflict'],
      ['byName', [{ id, results: true, resume: true }], 'not_found'],
      ['forges', [id, parent], 'forbidden'],
    ] as const;
    for (const [type, args, code] of tries) {
      const other = await team.begin(type, randomUUID(), [...args]);
      await expect(other.result()).rejects.toMatchObject({ cause: { cause: { type: code } } });
    }
    const orphan = team.client.workflow.execute('runTask', {
      workflowId: randomUUID(),
      taskQueue: 'belayer',
      args: [given],
    });
    await expect(orphan).rejects.toMatchObject({ cause: { message: expect.stringContaining('no parent') } });
  });

  test('can still start the task itself as a child', async () => {
    const { id, parent, given } = job(['look']);
    const { results: _, ...submission } = given;
    expect(await (await team.begin('asTask', parent, [id, submission])).result()).toEqual({ status: 'completed' });
  });
});

describe.concurrent('a parent that goes away at the gate', () => {
  test.for([
    ['cancelled', 'plain', 'cancel', 'CANCELLED'],
    ['terminated', 'plain', 'terminate', 'TERMINATED'],
    ['terminated, with its child', 'byName', 'terminate', 'TERMINATED'],
    ['no longer waiting', 'givesUp', 'signal', 'COMPLETED'],
  ] as const)('leaves nothing to approve if it is %s', async ([, type, act, status]) => {
    const { parent, given, gate, end, made } = job(undefined, { on_stop: 'rollback' });
    const handle = await team.begin(type, parent, [given]);
    const request = await gate();
    await joined(parent);
    await (act === 'signal' ? handle.signal('stop') : handle[act]());
    expect((await end()).report).toMatchObject({
      reason: 'cancelled',
      message: expect.stringContaining('Temporal workflow'),
    });
    await expect(approve(request)).rejects.toMatchObject({ code: 'stale' });
    expect(made()).toEqual(['hold', 'undo hold']);
    await hasStatus(parent, status);
  });

  test('leaves what stands to on_stop', async () => {
    const { parent, given, gate, end, made } = job();
    const handle = await team.begin('plain', parent, [given]);
    await gate();
    await handle.cancel();
    expect((await end()).report?.stands).toEqual(['hold']);
    expect(made()).toEqual(['hold']);
  });

  test('can be cancelled after a reset has left it waiting for a closed child', async () => {
    const { parent, given, gate } = job();
    const handle = await team.begin('plain', parent, [given]);
    await gate();
    await joined(parent);
    const [child] = await children(parent);
    await handle.terminate();
    await hasStatus(child!, 'CANCELLED');
    await team.reset(parent, 'last');
    await team.client.workflow.getHandle(parent).cancel();
    expect(await hasStatus(parent, 'CANCELLED')).toBe(true);
  });

  test('stops a set in mid-run, though nothing tells of it', async () => {
    const { id, parent, given, end, made } = job();
    const steps = [{ tool: 'slow', parameters: { order: id } }];
    const plan = { steps: [{ for_each: Array.from({ length: 400 }, (_, n) => n), steps }] };
    const handle = await team.begin('movesOn', parent, [{ ...given, plan }, 'continue', false]);
    await until(async () => made().length > 0);
    const [child] = await children(parent);
    await team.client.workflow.getHandle(parent).signal('go');
    await until(async () => (await handle.describe()).runId !== handle.firstExecutionRunId);
    await team.client.workflow.getHandle(child!).terminate();
    // The sweep looks at the parent once because of that, and must find it still running.
    await new Promise((resolve) => setTimeout(resolve, 4000));
    await handle.signal('end');
    await handle.result();
    const before = made().length;
    expect((await end()).report?.reason).toBe('cancelled');
    expect(made().length - before).toBeLessThan(40);
  });

  test('is not taken for gone if it continues as new while it is looked at', async () => {
    const { parent, given, gate } = job();
    const handle = await team.begin('movesOn', parent, [given, 'continue', false]);
    await gate();
    const [child] = await children(parent);
    const meanwhile = async () => {
      await handle.signal('go');
      await until(async () =>
        (await team.events(child!)).some((each) => each.workflowExecutionCancelRequestedEventAttributes),
      );
    };
    const describe: WorkflowClientInterceptor['describe'] = async (input, next) => {
      if (input.workflowExecution.workflowId === child) await meanwhile();
      return next(input);
    };
    const slow = new Client({ connection: team.client.connection, interceptors: { workflow: [{ describe }] } });
    // The deadline is for one look, and this one is drawn out.
    slow.withDeadline = (_, look) => look();
    const followers = [{ id: child!, run: handle.firstExecutionRunId }];
    expect(await standingOf(slow, { workflow: parent, followers })).toBe('passed_on');
  });

  test('keeps the task while a new run of it lives, and no longer', async () => {
    const { parent, given, gate, end, task } = job();
    const handle = await team.begin('movesOn', parent, [given, 'continue', false]);
    await gate();
    const [child] = await children(parent);
    await handle.signal('go');
    await until(async () => textIn(await team.events(child!), true).includes('passed_on'));
    expect((await task()).status).toBe('waiting');
    await handle.signal('end');
    expect((await end()).report?.reason).toBe('cancelled');
  });
});

describe.concurrent('a new run joins the same task, and repeats nothing,', () => {
  const finish = async ({ parent, gate, made }: ReturnType<typeof job>) => {
    await approve(await gate());
    expect((await team.client.workflow.getHandle(parent).result()).results.refund).toEqual({ receipt: MARKER });
    expect(made()).toEqual(['hold', 'refund']);
  };

  test.for(['retry', 'continue'])('after a %s', async (how) => {
    const own = job();
    const handle = await team.begin('movesOn', own.parent, [own.given, how, true], {
      retry: { initialInterval: '1s' },
    });
    await own.gate();
    const [first] = await children(own.parent);
    await handle.signal('go');
    await hasStatus(first!, 'CANCELLED');
    expect((await own.task()).status).toBe('waiting');
    await finish(own);
  });

  test.for([
    ['parent', 'first'],
    ['parent', 'last'],
    ['id', 'first'],
    ['id', 'last'],
  ] as const)('after a reset of the %s to its %s workflow task', async ([which, to]) => {
    const own = job();
    await team.begin('plain', own.parent, [own.given]);
    await own.gate();
    await joined(own.parent);
    await team.reset(own[which], to);
    await joined(own.parent);
    await finish(own);
    await team.client.workflow.getHandle(own.id).result();
    await team.reset(own[which], 'first');
    await team.client.workflow.getHandle(own[which]).result();
    expect(own.made()).toEqual(['hold', 'refund']);
  });

  test.for([
    ['first', 'cancel'],
    ['last', 'cancel'],
    ['first', 'terminate'],
    ['last', 'terminate'],
  ] as const)('and after a reset to the %s workflow task, a %s still ends it', async ([to, act]) => {
    const { parent, given, gate, end } = job();
    await team.begin('plain', parent, [given]);
    await gate();
    await joined(parent);
    await team.reset(parent, to);
    await joined(parent);
    await team.client.workflow.getHandle(parent)[act]();
    expect((await end()).report?.reason).toBe('cancelled');
  });
});

test('a terminated task tells its parent, with marks that are read through the codec', async () => {
  const { id, parent, given, gate } = job();
  const handle = await team.begin('caught', parent, [given]);
  await gate();
  await team.client.workflow.getHandle(id).terminate();
  expect(await handle.result()).toMatchObject({ type: 'TaskStopped', details: [{ reason: 'terminated' }] });
  expect(await textOf(team.client, id, await team.events(id))).toMatch(/mark_\d+-/);
  expect(textIn(await team.events(id), false)).not.toMatch(/mark_\d+-/);
});

test('an approval that comes after the parent went, with no worker up, makes no call', async () => {
  const jobs = [job(), job(), job(), job()];
  const handles = await Promise.all(jobs.map(({ parent, given }) => team.begin('byName', parent, [given])));
  const requests = await Promise.all(jobs.map(({ gate }) => gate()));
  await stack.restart(config, { worker: false });
  await Promise.all(handles.map((handle) => handle.terminate()));
  await Promise.all(requests.map(approve));
  await stack.restart();
  for (const { end, made } of jobs) expect([(await end()).report?.reason, made()]).toEqual(['cancelled', ['hold']]);
});

test('a cancel that the parent’s worker has yet to see holds an approved call', async () => {
  const { id, parent, given, gate, end, made } = job();
  const other = await startTeam(stack.temporalAddress, dataConverter, { taskQueue: 'other' });
  const handle = await team.begin('plain', parent, [given], { taskQueue: 'other' });
  const request = await gate();
  await other.stop();
  await handle.cancel();
  await approve(request);
  await until(async () => textIn(await team.events(id), true).includes('to act on its cancel'));
  const back = await startTeam(stack.temporalAddress, dataConverter, { taskQueue: 'other' });
  expect([(await end()).report?.reason, made()]).toEqual(['cancelled', ['hold']]);
  await back.stop();
});

test('and it holds a set that is already running', async () => {
  const { id, parent, given, end, made } = job();
  const steps = [{ tool: 'slow', parameters: { order: id } }];
  const plan = { steps: [{ for_each: Array.from({ length: 400 }, (_, n) => n), concurrency: 2, steps }] };
  const other = await startTeam(stack.temporalAddress, dataConverter, { taskQueue: 'other' });
  const handle = await team.begin('plain', parent, [{ ...given, plan }], { taskQueue: 'other' });
  await until(async () => made().length > 0);
  await other.stop();
  await handle.cancel();
  const before = made().length;
  await until(async () => textIn(await team.events(id), true).includes('to act on its cancel'));
  expect(made().length - before).toBeLessThan(60);
  const back = await startTeam(stack.temporalAddress, dataConverter, { taskQueue: 'other' });
  expect((await end()).report?.reason).toBe('cancelled');
  await back.stop();
});

test('results need the config’s leave', async () => {
  const begun = job();
  const handle = await team.begin('caught', begun.parent, [begun.given]);
  const request = await begun.gate();
  await stack.restart({ tools, temporal: { dataConverter } });
  await approve(request);
  expect(await handle.result()).toMatchObject({ type: 'ResultsUnavailable', details: [{ status: 'completed' }] });

  const { parent, given, task } = job(['look']);
  const error = await (await team.begin('caught', parent, [given])).result();
  expect(error).toMatchObject({ type: 'forbidden', message: expect.stringContaining('temporal.results') });
  await expect(task()).rejects.toMatchObject({ code: 'not_found' });
});
