// A plan that asks for more care than its tools need gets it, or is refused.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { BelayerError } from '../../core/errors/refusal.ts';
import type { Plan } from '../../index.ts';
import { driving } from '../spine/driving.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

const world = createWorld();
let stack: Stack;
beforeAll(async () => void (stack = await startStack({ tools: world.tools })));
afterAll(() => stack.stop());

const { asked, answer, ended, reaches } = driving((principal) => stack.as(principal));
const submit = (id: string, plan: object) => stack.as('uma').submit({ id, apply: true, plan: plan as Plan });
const problemsOf = (plan: object) =>
  submit(crypto.randomUUID(), plan).then(
    () => [],
    (error: BelayerError) => error.problems,
  );

/** The plan as its review shows it, with `edits` made to every step. */
async function built(id: string, steps: Plan['steps'], edits: object = {}, level?: 'cautious') {
  await stack.as('uma').submit({ id: `${id}-built`, plan: { steps }, confirmation_level: level });
  await asked(`${id}-built`);
  const { plan } = await stack.as('uma').task(`${id}-built`);
  return { ...plan, steps: plan.steps.map((each) => ({ ...each, ...edits })) };
}

describe('a plan that was written by hand', () => {
  it.each([{ tier: 4 }, { confirmation: 'hard' }, { cancel_window: '1h' }, { status: 'skipped' }])(
    'cannot give a step %o',
    async (field) => {
      expect(await problemsOf({ steps: [step('write', 'hand.a', field)] })).toMatchObject([
        { path: `plan.steps.0.${Object.keys(field).join()}`, remedy: expect.stringContaining('min_tier') },
      ]);
    },
  );

  it('does not pass for a built one by having a plan_id', async () => {
    const problems = await problemsOf({ plan_id: 'mine', steps: [step('write', 'hand.a', { tier: 4 })] });
    expect(problems.map(({ path }) => path)).toEqual(['plan.plan_id', 'plan.steps.0.tier']);
  });
});

describe('a built plan that is submitted again', () => {
  it('runs as it did, with no tier raised', async () => {
    const steps = [step('read', 'same.a'), step('write', 'same.b'), step('send', 'same.c')];
    await submit('same', await built('same', steps));
    await answer('same', 'approve');
    expect((await ended('same')).plan.steps.map(({ tier, min_tier }) => [tier, min_tier])).toEqual([
      [1, null],
      [2, null],
      [3, null],
    ]);
    expect(world.effects('same')).toEqual(['read same.a', 'write same.b', 'send same.c']);
  });

  it('takes no tier from a confirmation that only the cautious level made hard', async () => {
    await submit('wary', await built('wary', [step('write', 'wary.a')], {}, 'cautious'));
    expect((await ended('wary')).plan.steps[0]).toMatchObject({ tier: 2, status: 'done' });
  });

  it.each([
    ['tier', { tier: 4 }, 4],
    ['hard', { confirmation: 'hard' }, 3],
    ['typed', { confirmation: 'multi_step', min_tier: 3 }, 4],
    ['floor', { min_tier: 4 }, 4],
  ])('asks a person about a step that was raised by hand: %s', async (id, edits, tier) => {
    await submit(id, await built(id, [step('write', `${id}.a`)], edits));
    expect(await asked(id)).toMatchObject({ kind: 'confirm', tier });
    expect(world.effects(id)).toEqual([]);
  });

  it('is not lowered by hand', async () => {
    await submit('lower', await built('lower', [step('send', 'lower.a')], { tier: 1, confirmation: 'none' }));
    expect(await asked('lower')).toMatchObject({ kind: 'confirm', tier: 3 });
  });

  it.each(['read', 'write'])('stages a %s for the window that it shows', async (tool) => {
    const id = `held-${tool}`;
    await submit(id, await built(id, [step(tool, `${id}.a`)], { cancel_window: '1h 30m' }));
    await reaches(id, 'staged');
    const { outcome, task } = await stack.as('uma').cancel(id);
    expect([outcome, task.plan.steps[0]?.cancel_window, world.effects(id)]).toEqual(['cancelled', '1h 30m', []]);
  });

  it('is refused for a tier, a confirmation or a window that cannot be read', async () => {
    const edits = { tier: '4', confirmation: 'strict', cancel_window: 'long' };
    const problems = await problemsOf(await built('odd', [step('write', 'odd.a')], edits));
    expect(problems.map(({ path }) => path)).toEqual(Object.keys(edits).map((key) => `plan.steps.0.${key}`));
  });

  it('takes a step that was added by hand, but no computed field on it', async () => {
    const plan = await built('added', [step('write', 'added.a')]);
    const adding = (more: object) => problemsOf({ ...plan, steps: [...plan.steps, step('write', 'added.b', more)] });
    expect(await adding({ tier: 4 })).toMatchObject([{ path: 'plan.steps.1.tier' }]);
    expect(await adding({ min_tier: 4 })).toEqual([]);
  });
});
