import { expect, it, onTestFinished } from 'vitest';
import { startStack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';
import { driving, until } from './driving.ts';

it('counts every signal once while the workflow continues as new every few events', async () => {
  const world = createWorld();
  const temporalArgs = ['--dynamic-config-value', 'limit.historyCount.suggestContinueAsNew=6'];
  const stack = await startStack({ tools: world.tools }, { temporalArgs });
  onTestFinished(() => stack.stop());
  const { begin, asked, ended } = driving(stack.as);
  const names = ['a', 'b', 'c', 'd', 'e'].map((name) => `long.${name}`);
  await begin(
    'long',
    names.map((name) => step('send', name)),
  );
  const handle = stack.temporal.workflow.getHandle('long');

  for (const _ of names) {
    const { id } = await asked('long');
    await Promise.all([1, 2, 3].map(() => handle.signal('approve', { request: 'nothing', by: 'noise' })));
    await handle.signal('approve', { request: id, by: 'olga' });
    await until(async () => (await stack.as('ann').request(id)).status === 'decided');
  }
  await ended('long');
  await handle.result();

  const actors = (await stack.as('ann').audit({ task: 'long' })).items.map(({ actor }) => actor);
  expect(['noise', 'olga'].map((name) => actors.filter((actor) => actor === name).length)).toEqual([15, 5]);
  expect(world.effects()).toEqual(names.map((name) => `send ${name}`));
  await until(async () => (await stack.temporal.workflow.count("ExecutionStatus = 'ContinuedAsNew'")).count >= 5);
});
