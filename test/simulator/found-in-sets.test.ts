// Faults of sets that the simulator found, each as a plain test.
import { expect, it, vi } from 'vitest';
import { NotApplied } from '../../index.ts';
import { createWorld, step, worldTools } from '../support/world.ts';
import { begun } from './by-hand.ts';

const each = (tool: string, more: object = {}) => ({ id: tool, tool, parameters: { name: { $ref: 'item' } }, ...more });
const setOf = (names: string[], steps: object[], more: object = {}) => ({ id: 'all', for_each: names, steps, ...more });

it("does not ask again about a set's light calls when a named role has approved it", async () => {
  const world = createWorld();
  const rules = [{ id: 'legal', match: { tools: ['book'] }, approvers: { role: 'legal' } }];
  const steps = [setOf(['x'], [each('read'), each('write'), each('book')])];
  const { say, goOn, view } = await begun(world.tools, { steps }, { rules });
  await say('approve', {}, { id: 'lex', kind: 'person', roles: ['legal'], via: 'direct', verified: true });
  await goOn();

  expect(world.effects()).toEqual(['read x', 'write x', 'book x']);
  expect((await view()).status).toBe('completed');
});

/** A person says the wrong thing of the call `book x`, and then its late result comes. */
async function misjudged(mode: 'commit-hang' | 'refuse-hang', tools: string[], onFailure: string, most: number) {
  const world = createWorld();
  world.script('book x', mode);
  const steps = [
    setOf(
      ['x'],
      tools.map((tool) => each(tool)),
      { max_failures: most },
    ),
    step('send', 'last'),
  ];
  const task = await begun(
    worldTools(world.provider, { timeout: '1s' }),
    { steps, on_failure: onFailure },
    { cancel_window: '0s' },
  );
  const [wrong, right] =
    mode === 'commit-hang' ? (['not_applied', 'applied'] as const) : (['applied', 'not_applied'] as const);
  await task.say('approve');
  await task.goOn();
  await task.goOn();
  await task.say(wrong);
  await task.goOn();
  (await world.hanging('book x'))();
  await vi.waitUntil(async () => (await task.view()).request?.kind === 'unknown_outcome', 20_000);
  await task.say(right);
  await task.goOn();
  return { ...task, world };
}

it.each([
  ['its later steps were skipped', ['book', 'write'], 'keep', ['book x']],
  ['its earlier steps were undone', ['write', 'book'], 'rollback', ['write x', 'book x', 'undo x', 'undo x']],
])('an item stays failed when its call turns out to have happened after %s', async (_, tools, onFailure, effects) => {
  const { view, say, goOn, world } = await misjudged('commit-hang', tools, onFailure, 1);
  await say('approve');
  await goOn();

  const { plan, report } = await view();
  expect(plan.steps[0]).toMatchObject({ status: 'done', counts: { failed: 1 } });
  expect(report).toMatchObject({ reason: 'completed', partial: true });
  expect(world.effects('x')).toEqual(effects);
});

it('a retry makes a call that turns out to have failed, and not the later one that stands', async () => {
  const { view, say, goOn, world } = await misjudged('refuse-hang', ['book', 'write'], 'ask', 0);
  await say('retry');
  await goOn();
  await say('approve');
  await goOn();

  expect(world.effects('x')).toEqual(['write x', 'book x']);
  expect((await view()).plan.steps[0]?.counts).toMatchObject({ done: 1 });
});

/** Of four items, `x` fails at its first call. The others are then held for a second review. */
async function heldAfterFailure(overrides = {}) {
  const world = createWorld();
  world.script('write x', 'refuse');
  const send = { id: 'send', tool: 'send', parameters: { name: { $ref: 'write.name' }, note: 'late' } };
  const steps = [setOf(['x', 'y', 'z', 'w'], [each('write'), send], { max_failures: '25%' })];
  const task = await begun(worldTools(world.provider, overrides), { steps }, { cancel_window: '0s' });
  await task.goOn();
  return { ...task, world };
}

it('an item is not left out if that would make the failures so far too many', async () => {
  const { view, refusalOf, say, goOn, world } = await heldAfterFailure();
  expect((await refusalOf('edit', { leave_out: ['2'] }))?.message).toContain('a larger share than max_failures allows');
  await say('approve');
  await goOn();

  expect(world.effects().filter((effect) => effect.startsWith('send'))).toEqual(['send y', 'send z', 'send w']);
  expect((await view()).report).toMatchObject({ reason: 'completed', partial: true });
});

it('a set fails, and is not put to a person, if no item that they could leave out would save it', async () => {
  // The call to `y` can be previewed at its turn, where it is held back, and no longer at the review.
  let looks = 0;
  const preview = ({ name, note }: { name: string; note?: string }) => {
    if (name === 'y' && note === 'late' && (looks += 1) > 1) throw new NotApplied('No such person.');
    return { summary: name };
  };
  const { view } = await heldAfterFailure({ preview });
  expect((await view()).request).toBeNull();
  expect((await view()).plan.steps[0]?.status).toBe('failed');
});

it("a cancel of a set's undo is too late if that of one item is under way", async () => {
  const world = createWorld();
  world.script('undo y', 'commit-hang');
  const { order, goOn, cancel } = await begun(world.tools, { steps: [setOf(['x', 'y'], [each('write')])] });
  await goOn();
  await order({ type: 'undo' });
  const undoing = goOn();
  const letGo = await world.hanging('undo y');
  expect(await cancel({ step: 'all' })).toEqual({
    outcome: 'too_late',
    message: expect.stringMatching(/^The rest of the undo of all was stopped/),
  });
  letGo();
  await undoing;
  expect(world.effects()).toEqual(['write x', 'write y', 'undo y']);
});
