// A real stack with one of each kind of principal, and tasks of uma's in each state.
import { afterAll } from 'vitest';
import { z } from 'zod';
import type { Config } from '../../core/config/settings.ts';
import { defineTool } from '../../core/tool/define.ts';
import { startStack } from '../support/stack.ts';

const WHO = {
  uma: ['person', 'requester'],
  vic: ['person', 'requester'],
  approver: ['person', 'approver'],
  operator: ['person', 'operator'],
  auditor: ['person', 'auditor'],
  shop: ['service'],
  crm: ['service'],
  delegate: ['service', 'delegate'],
  bot: ['agent', 'approver', 'operator'],
} as const;
export type Who = keyof typeof WHO;
export const EVERYONE = Object.keys(WHO) as Who[];

export const step = (name: string, order: string = 'O1') => ({
  id: name,
  tool: `orders.${name}`,
  parameters: { order },
});

export async function startShop(more: Config = {}) {
  const effects: string[] = [];
  const input = z.object({ order: z.string() });
  const record = (what: string) => (p: { order: string }) => (effects.push(`${what} ${p.order}`), {});
  const tool = { description: 'For an order', input };
  const stack = await startStack({
    tools: [
      defineTool({ ...tool, name: 'orders.get', effect: 'read', apply: (p) => p }),
      defineTool({ ...tool, name: 'orders.hold', effect: 'write', apply: record('hold'), undo: record('free') }),
      defineTool({ ...tool, name: 'orders.pay', effect: 'irreversible', apply: record('pay') }),
      defineTool({ ...tool, name: 'orders.ship', effect: 'irreversible', cancelWindow: '1h', apply: record('ship') }),
      defineTool({
        ...tool,
        name: 'orders.refund',
        effect: 'irreversible',
        facts: () => ({ amount: { minor: 60_000, currency: 'USD' } }),
        apply: record('refund'),
      }),
      defineTool({ ...tool, name: 'stock.count', effect: 'read', apply: () => 1 }),
    ],
    principals: EVERYONE.map((id) => ({ id, kind: WHO[id][0], roles: WHO[id].slice(1), token: `token-of-${id}` })),
    policy: {
      breakers: [{ id: 'stock', tools: ['stock.count'], window: '1m', max_calls: 100 }],
      agents: { bot: { autonomy: 'read', tools: ['orders.*'], user: 'vic', owner: 'vic' } },
    },
    ...more,
  });
  afterAll(() => stack.stop());
  const [shop, uma] = [stack.as('shop'), stack.as('uma')];

  const submit = async (name: string, order?: string) =>
    (await shop.submit({ user: 'uma', apply: true, plan: { steps: [step(name, order)] } })).id;
  async function waiting(name = 'pay', order?: string) {
    const task = await submit(name, order);
    return { task, request: (await shop.waitForRequest(task))?.id ?? '' };
  }
  return {
    stack,
    effects,
    waiting,
    staged: async () => {
      const { task, request } = await waiting('ship');
      await uma.decide(request, { action: 'approve' });
      for await (const { status } of uma.watch(task)) if (status === 'staged') break;
      return task;
    },
    held: async () => (await shop.waitForEnd(await submit('hold'))).id,
    /** A raw request. A string is sent as it is. */
    send: (who: string | undefined, method: string, path: string, body?: unknown, signal?: AbortSignal) =>
      fetch(stack.url + path, {
        method,
        signal,
        headers: who === undefined ? {} : { authorization: `Bearer token-of-${who}` },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
  };
}
