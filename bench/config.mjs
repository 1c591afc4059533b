import { defineConfig, defineTool } from 'belayer';
import { z } from 'zod';

const tool = { description: 'Does nothing', input: z.object({ id: z.string() }), apply: () => null };

/** The default policy with no windows, and a rule and two limits that every task meets. */
export const configFor = (onEffect) =>
  defineConfig({
    tools: [
      defineTool({ ...tool, name: 'read', effect: 'read' }),
      defineTool({ ...tool, name: 'write', effect: 'write', undo: () => null }),
      defineTool({ ...tool, name: 'send', effect: 'irreversible', apply: ({ id }) => onEffect(id) }),
    ],
    policy: {
      soft_window: '0s',
      cancel_window: '0s',
      rules: [{ id: 'approver', match: { tools: ['send'] }, approvers: { role: 'approver' } }],
      limits: [
        { id: 'per-user', tools: ['send'], per: 'user', window: '1m', max_calls: 10_000 },
        { id: 'per-session', tools: ['write'], per: 'session', max_calls: 5 },
      ],
    },
  });

export const submission = (id, tools) => ({
  id,
  apply: true,
  plan: { steps: tools.map((name) => ({ tool: name, parameters: { id } })) },
});

export const REFERENCE = ['read', 'read', 'read', 'write', 'send'];
