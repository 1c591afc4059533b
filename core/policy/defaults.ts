import { declaredTools, type Catalogue } from '../tool/catalogue.ts';
import { policySchema, type Policy } from './schema.ts';

/** Unlike a rule that someone wrote, it only says who answers once a person is asked, and yields to a named role. */
export const REFUND_APPROVER = 'refund-approver';

function defaultsFor(catalogue: Catalogue): Policy {
  const ownRates = declaredTools(catalogue).flatMap(({ name, rateLimit }) =>
    rateLimit
      ? [{ id: `${name.slice(0, 123)}-rate`, tools: [name], window: rateLimit.per, max_calls: rateLimit.max }]
      : [],
  );
  return policySchema.parse({
    amounts: [{ typed_from: '50.00 USD', reauth_over: '500.00 USD' }],
    rules: [{ id: REFUND_APPROVER, match: { categories: ['refund'] }, approvers: { role: 'approver' } }],
    limits: [
      { id: 'email-hourly', categories: ['email'], per: 'user', window: '1h', max_calls: 10 },
      { id: 'purchase-session', categories: ['purchase'], per: 'session', max_calls: 1 },
      { id: 'calendar-minute', categories: ['calendar'], per: 'user', window: '1m', max_calls: 5 },
      { id: 'refund-session', categories: ['refund'], per: 'session', max_calls: 5 },
      { id: 'refund-amount', categories: ['refund'], per: 'call', max_amount: '200.00 USD', on_exceed: 'escalate' },
      ...ownRates,
    ],
    breakers: [{ id: 'refund-spike', categories: ['refund'], window: '1m', max_calls: 50 }],
  });
}

export function defaultIds(catalogue: Catalogue, kind: 'rules' | 'limits' | 'breakers'): string[] {
  return defaultsFor(catalogue)[kind].map(({ id }) => id);
}

/** Sorted by id, so that the order in which entries were written cannot matter. */
function merge<Entry extends { id: string; off?: boolean | undefined }>(defaults: Entry[], own: Entry[]): Entry[] {
  const byId = new Map([...defaults, ...own].map((entry) => [entry.id, entry]));
  return [...byId.values()].filter(({ off }) => !off).toSorted((a, b) => (a.id < b.id ? -1 : 1));
}

export function withDefaults(policy: Policy, catalogue: Catalogue): Policy {
  const defaults = defaultsFor(catalogue);
  const isSet = (currency: string): boolean =>
    policy.amounts.some(({ typed_from, categories }) => !categories && typed_from.currency === currency);
  return {
    ...policy,
    amounts: [...policy.amounts, ...defaults.amounts.filter(({ typed_from }) => !isSet(typed_from.currency))],
    rules: merge(defaults.rules, policy.rules),
    limits: merge(defaults.limits, policy.limits),
    breakers: merge(defaults.breakers, policy.breakers),
  };
}
