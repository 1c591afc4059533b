// A ledger that loses commits while Temporal keeps its state.
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Config, Notice } from '../../index.ts';
import { declareRestore } from '../../runtime/storage/commands.ts';
import { codeOf, driving, statuses, until } from '../spine/driving.ts';
import { KEY } from '../support/principals.ts';
import { startStack } from '../support/stack.ts';
import { backUp } from '../support/tamper.ts';
import { createWorld, step } from '../support/world.ts';

const BREAKER = 'ledger-restored';

async function setUp(policy: Config['policy'] = {}) {
  const world = createWorld();
  const notices: Notice[] = [];
  const channels = [{ name: 'pager', send: async (notice: Notice) => void notices.push(notice) }];
  const config = { tools: world.tools, policy, channels };
  const stack = await startStack(config);
  onTestFinished(() => stack.stop());
  const ann = stack.as('ann');
  const isHeld = async () => (await ann.breakers()).items.some(({ id }) => id === BREAKER);
  const closed = (id: string) =>
    until(
      async () => (await stack.temporal.workflow.count(`WorkflowId = '${id}' AND ExecutionStatus != 'Running'`)).count,
    );
  const declare = () =>
    declareRestore({
      data: stack.data,
      ...(stack.postgres ? { database: stack.postgres.url, key: KEY } : { database: false }),
    });
  const withoutWorker = () => stack.restart(config, { worker: false });
  return { ...driving(stack.as), world, notices, stack, ann, isHeld, closed, declare, withoutWorker };
}

describe('an older backup', () => {
  test('is noticed from closed runs before any claim, and what may have happened since is unknown', async () => {
    const { world, notices, stack, ann, isHeld, closed, withoutWorker, begin, asked, answer, ended, reaches } =
      await setUp();
    const ids = ['sent', 'traced', 'cancelled'];
    for (const id of ids) await begin(id, [step(id === 'traced' ? id : 'send', id)]).then(() => asked(id));
    await withoutWorker();
    for (const id of ids) await answer(id, 'approve');
    const restore = await backUp(stack);
    expect((await ann.cancel('cancelled')).outcome).toBe('cancelled');
    await stack.restart();
    await Promise.all(ids.map(closed));

    await withoutWorker();
    await restore();
    await begin('other', [step('write', 'other')]);
    await stack.restart();
    expect(await isHeld()).toBe(true);
    await Promise.all(['other', 'sent'].map((id) => reaches(id, 'halted')));
    await until(() => notices.some(({ breaker, audience }) => breaker === BREAKER && audience.roles[0] === 'operator'));
    expect(stack.logs.filter((line) => line.includes('"level":50')).join()).toContain(`breakers reset ${BREAKER}`);
    expect(world.effects('other')).toEqual([]);

    await ann.resetBreaker(BREAKER);
    expect(await asked('sent')).toMatchObject({ kind: 'unknown_outcome' });
    await answer('sent', 'applied');
    const all = await Promise.all([...ids, 'other'].map(ended));
    expect(all.map(({ status }) => status)).toEqual(['completed', 'completed', 'stopped', 'completed']);
    expect(
      world
        .calls()
        .map(({ what }) => what)
        .toSorted(),
    ).toEqual(['send sent', 'traced traced', 'write other']);

    // The same runs do not raise the alarm again.
    await stack.restart();
    expect(await isHeld()).toBe(false);
  });

  test('is noticed from a live run, whose lost steps are not made again', async () => {
    const { world, stack, ann, isHeld, begin, asked, answer, ended } = await setUp();
    await begin('live', [step('send', 'live.a'), step('write', 'live.b'), step('send', 'live.c')]);
    await asked('live');
    const restore = await backUp(stack);
    await answer('live', 'approve');
    await until(async () => (await asked('live')).items[0]?.step === 'c' && world.effects().length === 2);
    await until(async () =>
      JSON.stringify(await stack.temporal.workflow.getHandle('live').query('progress')).includes('"steps":["c"]'),
    );

    await restore();
    await answer('live', 'approve');
    await until(isHeld);
    await ann.resetBreaker(BREAKER);
    for (const name of ['a', 'b']) {
      expect(await asked('live')).toMatchObject({ kind: 'unknown_outcome', items: [{ step: name }] });
      await answer('live', 'applied');
    }
    await answer('live', 'approve');
    expect(statuses(await ended('live'))).toEqual(['done', 'done', 'done']);
    expect(world.effects()).toEqual(['send live.a', 'write live.b', 'send live.c']);
  });

  test('that lacks a whole task does not run it again when it is submitted anew', async () => {
    const { world, stack, ann, isHeld, closed, begin, asked, answer, ended } = await setUp();
    const restore = await backUp(stack);
    await begin('gone', [step('write', 'gone')]);
    await closed('gone');
    await restore();
    await until(isHeld);
    expect(await codeOf(ann.task('gone'))).toBe('not_found');
    await ann.resetBreaker(BREAKER);
    await begin('gone', [step('write', 'gone')]);
    expect((await asked('gone')).kind).toBe('unknown_outcome');
    await answer('gone', 'applied');
    await ended('gone');
    expect(world.effects()).toEqual(['write gone']);
  });

  test('can be declared, which puts in doubt only what Temporal cannot vouch for', async () => {
    const { world, stack, ann, isHeld, declare, withoutWorker, begin, asked, answer, ended } = await setUp();
    for (const id of ['waiting', 'forgotten']) await begin(id, [step('send', id)]).then(() => asked(id));
    const restore = await backUp(stack);
    await answer('forgotten', 'approve');
    const handle = stack.temporal.workflow.getHandle('forgotten');
    await handle.result();
    await withoutWorker();
    const workflowExecution = { workflowId: 'forgotten' };
    await stack.temporal.workflowService.deleteWorkflowExecution({ namespace: 'default', workflowExecution });
    await until(() =>
      handle.describe().then(
        () => false,
        () => true,
      ),
    );
    await restore();

    await declare();
    await stack.restart();
    expect(await isHeld()).toBe(true);
    expect(await codeOf(stack.as('bob').resetBreaker(BREAKER))).toBe('forbidden');
    await ann.resetBreaker(BREAKER);
    await until(async () => (await asked('forgotten')).kind === 'unknown_outcome');
    await answer('forgotten', 'applied');
    expect((await asked('waiting')).kind).toBe('confirm');
    await answer('waiting', 'approve');
    await Promise.all(['waiting', 'forgotten'].map(ended));
    expect(world.effects()).toEqual(['send forgotten', 'send waiting']);
  });
});

describe('a lost commit under running processes', () => {
  test('does not let a call go out after its cancel was answered', async () => {
    const { world, stack, ann, isHeld, begin, asked, answer, ended, reaches } = await setUp({ cancel_window: '3s' });
    await begin('failover', [step('send', 'failover')]);
    await asked('failover');
    const restore = await backUp(stack);
    await answer('failover', 'approve');
    await reaches('failover', 'staged');
    await restore();
    expect((await ann.cancel('failover')).outcome).toBe('cancelled');
    await until(isHeld);
    await ann.resetBreaker(BREAKER);
    expect(statuses(await ended('failover'))).toEqual(['cancelled']);
    expect(world.calls()).toEqual([]);
  });

  test('is noticed by the worker whose claim it was', async () => {
    const { world, stack, ann, isHeld, begin, asked, answer, ended } = await setUp({ cancel_window: '2s' });
    world.script('send claimed', 'commit-hang');
    await begin('claimed', [step('send', 'claimed')]);
    await answer('claimed', 'approve');
    const restore = await backUp(stack);
    const letGo = await world.hanging('send claimed');
    await restore();
    letGo();
    await until(isHeld);
    await ann.resetBreaker(BREAKER);
    expect((await asked('claimed')).kind).toBe('unknown_outcome');
    await answer('claimed', 'applied');
    await ended('claimed');
    expect(world.effects()).toEqual(['send claimed']);
  });

  test('cannot be feigned by a signal', async () => {
    const { stack, isHeld, begin, asked, answer, ended } = await setUp();
    await begin('feigned', [step('send', 'feigned')]);
    await asked('feigned');
    await stack.temporal.workflow
      .getHandle('feigned')
      .signal('wake', `mark_99-abc_${Date.now()}_1_0_1_0123456789abcdef`);
    await answer('feigned', 'approve');
    expect([(await ended('feigned')).status, await isHeld()]).toEqual(['completed', false]);
  });
});
