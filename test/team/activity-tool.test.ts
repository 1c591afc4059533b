import { randomUUID } from 'node:crypto';
import { activityInfo } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { NotApplied } from '../../index.ts';
import { activityTool } from '../../plugins/tools/temporal/index.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { dataConverter } from './codec.ts';
import { startTeam, textIn } from './team.ts';

const MARKER = 'marker-77ab';
type Args = [{ account: string; fails?: string }, ...unknown[]];
const calls: { name: string; args: Args; id: string }[] = [];
const gates = new Map<string, Promise<void>>();
const counted =
  (name: string, then: (...args: Args) => unknown) =>
  async (...args: Args) => {
    calls.push({ name, args, id: activityInfo().activityId });
    await gates.get(args[0].account);
    return then(...args);
  };
const FAILURES: Record<string, () => Error> = {
  typed: () => ApplicationFailure.create({ type: 'NotApplied', message: 'It has a balance.' }),
  own: () => new NotApplied('It has a balance.'),
  other: () => new Error('The line broke.'),
};
const activities = {
  close: counted('close', ({ fails }) => {
    if (fails) throw FAILURES[fails]!();
    return { closed: MARKER };
  }),
  reopen: counted('reopen', () => undefined),
  count: counted('count', ({ account }) => ({ asked: made(account).length })),
};
const made = (account: string) => calls.filter(({ args }) => [args[0].account, args[0]].includes(account));

const input = z.object({ account: z.string(), fails: z.string().optional() });
const base = { description: 'Close an account', input, taskQueue: 'accounts', activity: 'close' };
const tools = [
  activityTool({ ...base, name: 'close', effect: 'write', undoActivity: 'reopen' }),
  activityTool({ ...base, name: 'nowhere', effect: 'draft', taskQueue: 'nobody', startWithin: '2s' }),
  activityTool({ ...base, name: 'brief', effect: 'draft', timeout: '2s' }),
  activityTool({ ...base, name: 'careless', effect: 'draft', args: ({ fails }) => [fails!.trim()] }),
  activityTool({ ...base, name: 'count', effect: 'read', activity: 'count' }),
  activityTool({ ...base, name: 'spread', effect: 'draft', activity: 'reopen', args: ({ account }) => [account, 7] }),
  activityTool({
    ...base,
    name: 'checked',
    effect: 'write',
    undoActivity: 'close',
    reconcile: () => ({ outcome: 'applied', result: 'found' }),
  }),
];

let stack: Stack;
let team: Awaited<ReturnType<typeof startTeam>>;
beforeAll(async () => {
  stack = await startStack({ tools, temporal: { dataConverter } });
  team = await startTeam(stack.temporalAddress, dataConverter, { taskQueue: 'accounts', activities });
});
afterAll(async () => {
  await team.stop();
  await stack.stop();
});

async function begin(tool: string, { fails, isSlow, more }: { fails?: string; isSlow?: boolean; more?: object } = {}) {
  const id = randomUUID();
  let release = () => {};
  if (isSlow) gates.set(id, new Promise((resolve) => (release = resolve)));
  const client = stack.direct();
  await client.submit({
    id,
    apply: true,
    plan: { steps: [{ id: 'it', tool, parameters: { account: id, fails }, ...more }] },
  });
  return {
    id,
    release,
    accepted: () => vi.waitUntil(async () => (await client.task(id)).held_up, { timeout: 30_000 }),
    request: () => client.waitForRequest(id, { timeout: '30s' }),
    end: async () => (await client.waitForEnd(id, { timeout: '30s' })).plan.steps[0]!,
  };
}

describe.concurrent('an activity as a tool', () => {
  test('runs once through a reset of its task, and is undone by another', async () => {
    const { id, accepted, release, end } = await begin('close', { isSlow: true });
    await accepted();
    await team.reset(id, 'first');
    release();
    expect(await end()).toMatchObject({ status: 'done', result: { closed: MARKER } });
    await stack.direct().undo(id);
    expect((await end()).status).toBe('undone');
    expect(made(id).map(({ name, args }) => [name, ...args])).toEqual([
      ['close', { account: id }],
      ['reopen', { account: id }, { closed: MARKER }],
    ]);
    const record = await team.client.workflowService.describeActivityExecution({
      namespace: 'default',
      activityId: made(id)[0]!.id,
      includeOutcome: true,
    });
    expect([textIn(record, true).includes(MARKER), textIn(record, false).includes(MARKER)]).toEqual([true, false]);
  });

  test.for([
    ['typed', false],
    ['own', false],
    ['typed', true],
  ] as const)('has failed after a NotApplied (%s, slow: %s)', async ([fails, isSlow]) => {
    const { id, accepted, release, end } = await begin('close', { fails, isSlow });
    if (isSlow) await accepted().then(release);
    expect(await end()).toMatchObject({ status: 'failed', message: 'It has a balance.' });
    expect(made(id)).toHaveLength(1);
  });

  test('has failed if no worker takes it', async () => {
    const { end } = await begin('nowhere');
    expect(await end()).toMatchObject({ status: 'failed', message: expect.stringContaining('task queue nobody') });
  });

  test('has failed if its arguments cannot be worked out', async () => {
    const { end } = await begin('careless');
    expect(await end()).toMatchObject({ status: 'failed', message: expect.stringContaining('arguments') });
  });

  test('is unknown after any other failure, and only a person starts it again', async () => {
    const { id, request } = await begin('close', { fails: 'other' });
    expect(await request()).toMatchObject({
      kind: 'unknown_outcome',
      text: expect.stringContaining('The line broke.'),
    });
    expect(made(id)).toHaveLength(1);
  });

  test('is unknown at its time limit', async () => {
    const { request, release } = await begin('brief', { isSlow: true });
    expect(await request()).toMatchObject({ kind: 'unknown_outcome', text: expect.stringContaining('timed out') });
    release();
  });

  test('is unknown once its record is gone', async () => {
    const { id, accepted, request, release } = await begin('close', { isSlow: true });
    await accepted();
    await team.client.workflowService.deleteActivityExecution({ namespace: 'default', activityId: made(id)[0]!.id });
    expect((await request())?.kind).toBe('unknown_outcome');
    release();
    expect(made(id)).toHaveLength(1);
  });

  test('is settled by a reconcile of its own where Temporal cannot say, but its undo is not', async () => {
    const { id, end, request } = await begin('checked', { fails: 'other' });
    expect(await end()).toMatchObject({ status: 'done', result: 'found' });
    await stack.direct().undo(id);
    expect((await request())?.kind).toBe('unknown_outcome');
  });

  test('runs again for each read of a check', async () => {
    const { end } = await begin('count', {
      more: { expect: { ref: 'it.asked', equals: 3, within: '20s', every: '100ms' } },
    });
    expect((await end()).result).toEqual({ asked: 3 });
  });

  test('takes the arguments that it already has', async () => {
    const { id, end } = await begin('spread');
    expect([(await end()).status, made(id)[0]!.args]).toEqual(['done', [id, 7]]);
  });
});

test('a server without standalone activities fails the step, and says what it needs', async () => {
  const temporalArgs = ['--dynamic-config-value', 'activity.enableStandalone=false'];
  const old = await startStack({ tools }, { temporalArgs });
  try {
    const { status, message } = await old.direct().call({ tool: 'close', parameters: { account: 'a' } });
    expect([status, message]).toEqual(['refused', expect.stringContaining('activity.enableStandalone')]);
  } finally {
    await old.stop();
  }
});

test.for([
  [{ taskQueue: undefined }, 'taskQueue'],
  [{ apply() {} }, 'apply'],
  [{ effect: 'write' }, 'undo'],
  [{ effect: 'write', undo() {}, undoActivity: 'reopen' }, 'undo'],
  [{ startWithin: 'soon' }, 'startWithin'],
  [{ undoActivty: 'reopen' }, 'undoActivty'],
] as const)('a definition with %o is refused at %s', ([change, path]) => {
  const define = () => activityTool({ ...base, name: 'close', effect: 'draft', ...change } as never);
  expect(define).toThrow(expect.objectContaining({ problems: [expect.objectContaining({ path })] }));
});
