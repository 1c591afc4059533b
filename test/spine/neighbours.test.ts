// What shares a worker or a namespace with a task: tools that hang, and other applications' workflows.
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { Capacity } from '../../activities/capacity.ts';
import { defineTool } from '../../index.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';
import { codeOf, driving, statuses, until } from './driving.ts';

const world = createWorld();

/** A tool whose calls hang until it is opened. */
function gate(name: string, concurrency?: number) {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  const seen = { inside: 0, most: 0, calls: 0 };
  const tool = defineTool({
    name,
    description: 'Hangs',
    effect: 'write',
    timeout: '2m',
    input: world.tools[0]!.input,
    ...(concurrency && { concurrency }),
    async apply() {
      seen.calls += 1;
      seen.most = Math.max(seen.most, (seen.inside += 1));
      await opened;
      seen.inside -= 1;
    },
    undo: () => null,
  });
  return { tool, seen, open };
}
const [stuck, narrow] = [gate('stuck'), gate('narrow', 2)];

let stack: Stack;
beforeAll(async () => void (stack = await startStack({ tools: [...world.tools, stuck.tool, narrow.tool] })));
afterAll(() => stack.stop());
const { begin, asked, answer, ended } = driving((principal) => stack.as(principal));
const many = (tool: string, count: number) =>
  Promise.all(
    Array.from({ length: count }, async (_, index) => (await begin(`${tool}${index}`, [step(tool, 'a')])).id),
  );

describe('a tool that hangs', () => {
  it("for 110 tasks leaves room for other tools' calls and rollbacks", async () => {
    const ids = await many('stuck', 110);
    await until(() => stuck.seen.inside === 50);
    world.script('send other.b', 'refuse');
    await begin('other', [step('write', 'other.a'), step('send', 'other.b')]);
    await answer('other', 'approve');
    expect(statuses(await ended('other'))).toEqual(['undone', 'failed']);
    stuck.open();
    expect(new Set((await Promise.all(ids.map(ended))).map(({ status }) => status))).toEqual(new Set(['completed']));
    expect(stuck.seen).toEqual({ inside: 0, most: 50, calls: 110 });
  });

  it('keeps to its concurrency, and a task that waits for room says so and can be cancelled', async () => {
    const ids = await many('narrow', 5);
    await until(() => narrow.seen.inside === 2);
    await begin('queued', [step('narrow', 'a')]);
    expect((await until(async () => (await stack.as('ann').task('queued')).held_up)).message).toContain('room');
    expect((await stack.as('ann').cancel('queued')).outcome).toBe('cancelled');
    narrow.open();
    await Promise.all(ids.map(ended));
    expect(narrow.seen).toEqual({ inside: 0, most: 2, calls: 5 });
  });

  it('leaves the workflow task, so that a signal is heard while it hangs', async () => {
    world.script('write slow.a', 'hang');
    await begin('slow', [step('write', 'slow.a'), step('write', 'slow.b')]);
    const letGo = await world.hanging('write slow.a');
    await stack.temporal.workflow.getHandle('slow').signal('cancel', { by: 'ann' });
    await until(async () => statuses(await stack.as('ann').task('slow'))[1] === 'cancelled');
    letGo();
    await ended('slow');
    expect(world.effects('slow')).toEqual(['write slow.a']);
  });

  it('cannot fill the slots with the help of others that hang', () => {
    const capacity = new Capacity(200);
    const fill = (name: string, limit?: number) =>
      Array.from({ length: 300 }, (_, task) => capacity.enter(name, limit, `t${task}`, () => {})).filter(Boolean)
        .length;
    expect([fill('a', 1000), fill('b'), fill('c'), fill('d'), fill('e')]).toEqual([100, 50, 25, 13, 6]);
  });

  it('gains no room from a slot that is freed twice', () => {
    const capacity = new Capacity(2);
    const enter = (name: string) => capacity.enter(name, 2, name, () => {});
    const leave = enter('a')!;
    leave();
    leave();
    expect(['b', 'c', 'd'].map(enter).map(Boolean)).toEqual([true, true, false]);
  });

  it('has slots that must be a number', async () => {
    expect(await codeOf(startStack({}, { slots: 0 }))).toBe('cannot_start');
  });
});

it('a worker with one slot builds a plan of several tools, and asks about a batch of them', async ({
  onTestFinished,
}) => {
  const small = await startStack({ tools: world.tools }, { slots: 1 });
  onTestFinished(() => small.stop());
  const own = driving((principal) => small.as(principal));
  const batch = [step('book', 'small.b', { group: 'g' }), step('send', 'small.c', { group: 'g', needs: ['b'] })];
  await own.begin('small', [step('write', 'small.a'), ...batch]);
  await own.reaches('small', 'waiting');
  await own.answer('small', 'approve');
  await own.ended('small');
  expect(world.effects('small')).toEqual(['write small.a', 'book small.b', 'send small.c']);
});

describe("another application's workflow", () => {
  it.each([
    ['running', 'billing', false],
    ['closed', 'billing', true],
    ['namesake', 'task', false],
  ])('that is %s is never touched, and the submitter learns why their task failed', async (id, type, isClosed) => {
    const theirs = await stack.temporal.workflow.start(type, { workflowId: id, taskQueue: 'theirs' });
    if (isClosed) await theirs.terminate();
    const before = await theirs.describe();
    await begin(id, [step('write', id)]);
    const { status, report } = await ended(id);
    expect([status, report?.message]).toEqual(['failed', expect.stringContaining('under another id')]);
    await stack.as('ann').cancel(id);
    await stack.restart();
    const { runId, historyLength } = await stack.temporal.workflow.getHandle(id).describe();
    expect([runId, historyLength, world.calls(id)]).toEqual([before.runId, before.historyLength, []]);
  });
});

it('a terminate is noticed by a worker whose clock is 10 minutes fast', async () => {
  const real = Date.now;
  vi.spyOn(Date, 'now').mockImplementation(() => real() + 600_000);
  // The second is terminated only after a round of the sweep has found the first.
  for (const id of ['fast1', 'fast2']) {
    await begin(id, [step('send', id)]);
    await asked(id);
    await stack.temporal.workflow.getHandle(id).terminate();
    expect((await ended(id)).report?.reason).toBe('terminated');
  }
});
