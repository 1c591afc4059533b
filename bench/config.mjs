import { defineConfig, defineTool } from 'belayer';
import { z } from 'zod';
import { AT_ONCE, provide } from './contender.mjs';

export const TOKEN = 'a-token-for-the-benchmark';

const tool = { description: 'Does nothing', input: z.object({ id: z.string() }), apply: () => null };

/** The default policy with no windows, and a rule and limits that every task meets. */
export const configFor = (onEffect) =>
  defineConfig({
    tools: [
      defineTool({ ...tool, name: 'read', effect: 'read' }),
      defineTool({ ...tool, name: 'write', effect: 'write', undo: () => null }),
      defineTool({ ...tool, name: 'send', effect: 'irreversible', apply: ({ id }) => onEffect(id) }),
      defineTool({
        ...tool,
        name: 'provide',
        effect: 'irreversible',
        input: tool.input.extend({ ms: z.int() }),
        apply: ({ ms }) => provide(ms),
      }),
    ],
    principals: [{ id: 'ann', kind: 'person', roles: ['approver'], token: TOKEN }],
    policy: {
      soft_window: '0s',
      cancel_window: '0s',
      rules: [{ id: 'approver', match: { effects: ['irreversible'] }, approvers: { role: 'approver' } }],
      limits: [
        { id: 'per-user', tools: ['send'], per: 'user', window: '1m', max_calls: 10_000 },
        { id: 'per-job', tools: ['provide'], per: 'user', window: '1m', max_calls: 1_000_000 },
        { id: 'per-session', tools: ['write'], per: 'session', max_calls: 5 },
      ],
    },
  });

export const submission = (id, tools) => ({
  id,
  apply: true,
  plan: { steps: tools.map((name) => ({ tool: name, parameters: { id } })) },
});

export function jobOf(id, calls, ms) {
  const items = Array.from({ length: calls }, (_, index) => `${id}-${index}`);
  const steps = [{ tool: 'provide', parameters: { id: { $ref: 'item' }, ms } }];
  return { id, apply: true, plan: { steps: [{ for_each: items, concurrency: AT_ONCE, steps }] } };
}

export const REFERENCE = ['read', 'read', 'read', 'write', 'send'];
