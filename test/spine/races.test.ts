import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { BelayerError } from '../../client/index.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';
import { codeOf, driving, statuses } from './driving.ts';

const world = createWorld();
let stack: Stack;
beforeAll(async () => {
  const rules = [
    { id: 'long', match: { parameters: { note: 'long window' } }, cancel_window: '1h', soft_window: '1h' },
    { id: 'short', match: { parameters: { note: 'short window' } }, cancel_window: '300ms' },
  ];
  stack = await startStack({ tools: world.tools, policy: { rules } });
});
afterAll(() => stack.stop());
const { begin, asked, answer, ended, reaches } = driving((principal) => stack.as(principal));

describe.concurrent('a request', () => {
  it.each([0, 20])('is settled once by 20 approvals and a rejection at place %i', async (place) => {
    const id = `crowd${place}`;
    await begin(id, [step('send', `${id}.a`)]);
    const request = await asked(id);
    const decide = (_: unknown, i: number) =>
      stack.as(i === place ? 'bob' : 'ann').decide(request.id, { action: i === place ? 'reject' : 'approve' });
    const outcomes = await Promise.allSettled(Array.from({ length: 21 }, decide));
    const { by, action } = (await stack.as('ann').request(request.id)).decision!;
    const losers = outcomes.flatMap((outcome) =>
      outcome.status === 'rejected' ? [(outcome.reason as BelayerError).refusal] : [],
    );
    expect(losers).toEqual(
      Array(20).fill(expect.objectContaining({ code: 'already_decided', decided_by: by, action })),
    );
    await ended(id);
    expect(world.effects(id)).toHaveLength(action === 'approve' ? 1 : 0);
  });

  it('goes stale on an edit, and its approval does not carry over', async () => {
    await begin('edit', [step('pay', 'edit.a', { parameters: { cents: 1000 } })]);
    const first = await asked('edit');
    const { request } = await answer('edit', 'edit', { parameters: { cents: 90_000 } });
    expect(await codeOf(stack.as('ann').decide(first.id, { action: 'approve' }))).toBe('stale');
    const second = request ?? (await asked('edit'));
    expect(second).toMatchObject({ status: 'open', tier: 4, phrase: '900.00 USD' });
    expect(await codeOf(stack.as('ann').decide(second.id, { action: 'approve', digest: first.digest }))).toBe('stale');
    expect(world.effects('edit')).toEqual([]);
  });

  it("does not pass a second click on to the next step's request", async () => {
    await begin('twice', [step('send', 'twice.a'), step('send', 'twice.b')]);
    const first = await asked('twice');
    await answer('twice', 'approve');
    const second = await asked('twice');
    expect(await codeOf(stack.as('ann').decide(first.id, { action: 'approve' }))).toBe('already_decided');
    expect((await stack.as('ann').request(second.id)).status).toBe('open');
    expect(world.effects('twice')).toEqual(['send twice.a']);
  });

  it('belongs to its own task, whatever the parameters', async () => {
    await Promise.all(['twin1', 'twin2'].map((id) => begin(id, [step('send', 'twin.a')])));
    await asked('twin1');
    await answer('twin2', 'approve');
    await answer('twin1', 'reject');
    expect([(await ended('twin1')).status, (await ended('twin2')).status]).toEqual(['stopped', 'completed']);
    expect(world.calls('twin')).toEqual([
      { what: 'send twin.a', key: expect.stringContaining((await ended('twin2')).plan.plan_id) },
    ]);
  });

  it('is decided by whoever authenticated, whatever the body says', async () => {
    await begin('whose', [step('send', 'whose.a')]);
    const { id } = await asked('whose');
    const forged = { action: 'approve' as const, by: 'ann', actor: 'ann' };
    expect(await codeOf(stack.as('shop').decide(id, forged))).toBe('not_found');
    expect(await codeOf(stack.as('bob').decide(id, { action: 'approve', on_behalf_of: 'ann' }))).toBe('forbidden');
    await stack.as('bob').decide(id, forged);
    const { items } = await stack.as('ann').audit({ task: 'whose' });
    expect(items.find(({ event }) => event === 'request_decided')).toMatchObject({ actor: 'bob', via: 'http' });
  });
});

describe.concurrent('a window', () => {
  const held = (tool: string, name: string, note = 'long window') => step(tool, name, { parameters: { note } });

  it('holds an approved call until it is cancelled', async () => {
    await begin('held', [held('send', 'held.a'), step('write', 'held.b')]);
    expect((await answer('held', 'approve')).plan.steps[0]).toMatchObject({
      status: 'staged',
      runs_at: expect.any(String),
    });
    const { outcome, task } = await stack.as('uma').cancel('held');
    expect([outcome, ...statuses(task)]).toEqual(['cancelled', 'cancelled', 'cancelled']);
    expect((await stack.as('uma').cancel('held')).outcome).toBe('cancelled');
    await stack.temporal.workflow.getHandle('held').result();
    expect(world.effects('held')).toEqual([]);
  });

  it('announces a tier-2 step with nobody asked, and a person but no service can cut it short', async () => {
    await stack.as('shop').submit({ id: 'soft', user: 'uma', apply: true, plan: { steps: [held('write', 'soft.a')] } });
    await reaches('soft', 'staged');
    expect(await codeOf(stack.as('shop').release('soft', { step: 'a' }))).toBe('forbidden');
    await stack.as('uma').release('soft', { step: 'a' });
    expect((await ended('soft')).status).toBe('completed');
    expect((await stack.as('uma').cancel('soft')).outcome).toBe('too_late');
  });

  it('lets a cancel or the claim win as it ends, and never both', async () => {
    const race = async (_: unknown, i: number) => {
      const id = `edge${i}x`;
      await begin(id, [held('send', `${id}.a`, 'short window')]);
      await answer(id, 'approve');
      await new Promise((resolve) => setTimeout(resolve, 250 + i * 25));
      const { outcome } = await stack.as('uma').cancel(id);
      await stack.temporal.workflow.getHandle(id).result();
      expect(world.effects(id)).toHaveLength(outcome === 'cancelled' ? 0 : 1);
    };
    await Promise.all(Array.from({ length: 16 }, race));
  });
});

describe('a submission', () => {
  it('gets all its problems at once, and stores nothing', async () => {
    const steps = [
      { id: 'a', tool: 'wrte' },
      { id: 'b', tool: 'write', parameters: { name: 5 } },
      { id: 'c', tool: 'write', parameters: { name: { $ref: 'd.name' } } },
      step('read', 'd'),
      step('read', 'd'),
    ];
    const error = (await begin('bad', steps).catch((thrown: unknown) => thrown)) as BelayerError;
    expect(error.problems.map(({ path }) => path)).toEqual([
      'plan.steps.0.tool',
      'plan.steps.1.parameters.name',
      'plan.steps.2.parameters.name',
      'plan.steps.4.id',
    ]);
    expect(await codeOf(stack.as('ann').task('bad'))).toBe('not_found');
  });

  it('is refused past the stated limits', async () => {
    const deep = Array.from({ length: 70 }).reduce((inner) => [inner], 1);
    const plans = [
      Array.from({ length: 1001 }, (_, i) => step('read', `s${i}`)),
      [step('read', 'a', { parameters: { note: deep } })],
      [step('read', 'a', { parameters: { note: 'x'.repeat(10 * 2 ** 20) } })],
    ];
    for (const steps of plans) expect(await codeOf(begin('huge', steps))).toBe('too_large');
  });

  it('is stored once however often it comes', async () => {
    await Promise.all(Array.from({ length: 10 }, () => begin('same', [step('write', 'same.a')])));
    await ended('same');
    expect(await codeOf(begin('same', [step('write', 'same.b')]))).toBe('id_conflict');
    expect(world.effects('same')).toEqual(['write same.a']);
  });
});
