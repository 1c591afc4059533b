// Steps that need no wait share an activity.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

const world = createWorld();
let stack: Stack;
beforeAll(async () => void (stack = await startStack({ tools: world.tools })));
afterAll(() => stack.stop());

const submit = (id: string, ...steps: ReturnType<typeof step>[]) =>
  stack.as('ann').submit({ id, apply: true, plan: { steps } });

it('names the steps of a run, and only prepares the one that needs a person', async () => {
  await submit('named', step('read', 'named.a'), step('write', 'named.b'), step('send', 'named.c'));
  expect((await stack.as('ann').task('named', { until: 'request' })).request?.items).toMatchObject([{ step: 'c' }]);
  expect(world.effects('named')).toEqual(['read named.a', 'write named.b']);

  const markers = async () =>
    ((await stack.temporal.workflow.getHandle('named').fetchHistory()).events ?? [])
      .flatMap((event) => event.markerRecordedEventAttributes?.details?.data?.payloads ?? [])
      .map(({ data }) => Buffer.from(data ?? []).toString())
      .join();
  await expect.poll(markers).toContain('Run 1. a, 2. b; prepare 3. c');
});

it('makes no later call of a run after a cancel', async () => {
  world.script('write cut.a', 'hang');
  await submit('cut', step('write', 'cut.a'), step('write', 'cut.b'));
  const goOn = await world.hanging('write cut.a');
  await stack.as('ann').cancel('cut');
  goOn();
  expect((await stack.as('ann').waitForEnd('cut')).report).toMatchObject({ stands: ['a'], not_run: ['b'] });
  expect(world.effects('cut')).toEqual(['write cut.a']);
});

it('begins no further call of a run once its worker is stopping, and the next worker goes on', async () => {
  world.script('write stop.a', 'hang');
  await submit('stop', step('write', 'stop.a'), step('write', 'stop.b'));
  const goOn = await world.hanging('write stop.a');
  stack.logs.length = 0;
  const restarted = stack.restart(undefined, { worker: false });
  await expect.poll(() => stack.logs.join()).toContain('Worker state changed');
  goOn();
  await restarted;
  expect(world.effects('stop')).toEqual(['write stop.a']);

  await stack.restart();
  expect((await stack.as('ann').waitForEnd('stop')).status).toBe('completed');
  expect(world.effects('stop')).toEqual(['write stop.a', 'write stop.b']);
});

it('answers a wait that runs out with the task as it is by then', async () => {
  world.script('write late.b', 'hang');
  await submit('late', step('write', 'late.a'), step('write', 'late.b'));
  const goOn = await world.hanging('write late.b');
  const seen = await stack.as('ann').task('late', { until: 'end', wait: '200ms' });
  expect(seen.plan.steps.map(({ status }) => status)).toEqual(['done', 'applying']);
  goOn();
  expect((await stack.as('ann').task('late', { until: 'end' })).status).toBe('completed');
});
