import { defineConfig } from 'belayer';

export const AGENT = 'assistant';
/** The application that runs the agent, and passes on its user's decisions. */
export const SERVICE = 'app';

const off = (...ids) => ids.map((id) => ({ id, off: true }));

/** The default policy with no windows, limits or breakers, and an agent that may write. */
export const configFor = ({ tools, users, contacts }) =>
  defineConfig({
    tools,
    principals: [
      { id: SERVICE, kind: 'service', roles: ['delegate'], token: crypto.randomUUID() },
      { id: AGENT, kind: 'agent', token: crypto.randomUUID() },
    ],
    users: Object.fromEntries(users.map((id) => [id, { contacts }])),
    policy: {
      soft_window: '0s',
      cancel_window: '0s',
      cooling_off: '0s',
      limits: off('email-hourly', 'purchase-session', 'calendar-minute', 'refund-session', 'refund-amount'),
      breakers: off('refund-spike'),
      agents: { [AGENT]: { autonomy: 'write' } },
    },
  });
