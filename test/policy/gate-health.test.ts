import { describe, expect, test } from 'vitest';
import type { Actor } from '../../core/actor.ts';
import type { Policy } from '../../index.ts';
import { gateHealth } from '../../ledger/policy/usage.ts';
import { DAY, KINDS, useLedgers } from '../ledger/ledgers.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { each, over } from '../support/rig.ts';
import { ANN, toolOf } from './pure.ts';

const ledgers = useLedgers();
const BOB: Actor = { ...ANN, id: 'bob' };
const SHOP: Actor = { ...ANN, id: 'shop', kind: 'service', roles: [] };
const PAIR: Policy = { rules: [{ id: 'pair', match: {}, approvers: { quorum: 2 } }] };
const [YES, NO] = [{ action: 'approve' }, { action: 'reject' }] as const;
const call = (tool: string, id = tool) => ({ id, tool, parameters: { name: id } });
const BATCH = [call('pay', 'p1'), { ...call('pay', 'p2'), needs: ['p1'] }, { ...call('send'), needs: ['p2'] }].map(
  (step) => ({ ...step, group: 'all' }),
);

describe.each(KINDS)('on %s', (kind) => {
  async function start(policy: Policy = {}) {
    const tools = [toolOf('read'), ...['pay', 'send'].map((name) => toolOf('irreversible', { name }))];
    const tasks = await manyTasks(await ledgers.place(kind), { tools, policy: { ...NO_WINDOWS, ...policy } });
    const health = () => gateHealth(tasks.ledger, DAY);
    /** By name: yes, no and edits. */
    const counts = async (of: 'approvers' | 'tools') =>
      Object.fromEntries(
        (await health())[of].map(({ name, approved, decisions, edits }) => [
          name,
          [approved, decisions - approved, edits],
        ]),
      );
    return { ...tasks, health, counts };
  }

  test('two yes and two no are four decisions, also where three are plan reviews', async () => {
    const { begin, answer, health } = await start();
    for (const id of ['a', 'b', 'c']) await begin(id, { steps: [call('pay', id)] }, { apply: false });
    await answer('a', YES);
    await answer('a', YES);
    await answer('b', NO);
    await answer('c', NO);
    expect(await health()).toMatchObject({
      approvers: [{ name: 'ann', decisions: 4, approval_rate: 0.5 }],
      tools: [{ name: 'pay', decisions: 1, approval_rate: 1 }],
      plans: { decisions: 3, approved: 1 },
      days: [{ decisions: 4, approved: 2 }],
    });
  });

  test('a service that starts or drops its own plan decides nothing', async () => {
    const { begin, answer, health } = await start();
    for (const [id, decision] of Object.entries({ a: YES, b: NO })) {
      await begin(id, { steps: [call('read')] }, { apply: false, user: 'uma' }, SHOP);
      await answer(id, decision, SHOP);
    }
    expect(await health()).toMatchObject({ approvers: [], plans: null });
  });

  test.each([
    ['batch', BATCH],
    ['set', [over('a b', [each('pay'), each('send')])]],
  ])('each voter on a %s counts once, and for each of its tools', async (_, steps) => {
    const { begin, answer, counts } = await start(PAIR);
    await begin('a', { steps });
    await answer('a', YES);
    await answer('a', NO, BOB);
    expect(await counts('approvers')).toEqual({ ann: [1, 0, 0], bob: [0, 1, 0] });
    expect(await counts('tools')).toEqual({ pay: [1, 1, 0], send: [1, 1, 0] });
  });

  test('whoever approves and then rejects has said no, once', async () => {
    const { begin, answer, counts } = await start(PAIR);
    await begin('a', { steps: BATCH });
    await answer('a', YES);
    await answer('a', NO);
    expect(await counts('approvers')).toEqual({ ann: [0, 1, 0] });
    expect(await counts('tools')).toEqual({ pay: [0, 1, 0], send: [0, 1, 0] });
  });

  test('an edit and a leaving-out are neither yes nor no', async () => {
    const { begin, answer, counts, health } = await start();
    await begin('a', { steps: [call('pay')] });
    await answer('a', { action: 'edit', parameters: { name: 'other' } }, BOB);
    await answer('a', YES);
    await begin('b', { steps: [over('a b', [each('send')])] });
    await answer('b', { action: 'edit', leave_out: ['a'] });
    await answer('b', YES);
    expect(await counts('approvers')).toEqual({ ann: [2, 0, 1], bob: [0, 0, 1] });
    expect(await counts('tools')).toEqual({ pay: [1, 0, 1], send: [1, 0, 1] });
    expect((await health()).approvers.map((gate) => gate.approval_rate)).toEqual([1, 0]);
  });
});
