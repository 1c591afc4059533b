import { fileURLToPath } from 'node:url';
import { defineConfig, defineTool, NotApplied, type Config } from 'belayer';
import { z } from 'zod';
import { Shop } from './shop.ts';

export function refundConfig(shop: Shop): Config {
  const readMessage = defineTool({
    name: 'support.read',
    description: "Read the customer's latest message",
    effect: 'read',
    // Anyone can write to support, so what turns up here is not believed later.
    untrusted: true,
    input: z.object({}),
    apply: () => ({ text: shop.message() }),
  });

  const refund = defineTool({
    name: 'orders.refund',
    description: 'Refund part or all of an order',
    effect: 'irreversible',
    category: 'refund',
    input: z.object({ order: z.string(), cents: z.int().positive() }),
    facts: ({ cents }) => ({ amount: { minor: cents, currency: 'USD' } }),
    preview({ order, cents }) {
      const found = shop.order(order);
      if (!found) throw new NotApplied(`There is no order ${order}.`);
      const amount = `${(cents / 100).toFixed(2)} USD`;
      return {
        summary: `Refund ${amount} on order ${order}`,
        consequence: `${amount} leaves the shop's account for ${found.customer}'s card, and cannot be taken back.`,
        precondition: found.totalCents,
        facts: {
          subject: found.customer,
          usualAmount: { minor: shop.usualRefundCents(found.customer), currency: 'USD' },
        },
      };
    },
    apply: ({ order, cents }, { idempotencyKey }) => shop.refund(order, cents, idempotencyKey),
    reconcile(_, { idempotencyKey }) {
      const result = shop.refunds.get(idempotencyKey);
      return result ? { outcome: 'applied', result } : { outcome: 'absent' };
    },
  });

  return defineConfig({
    tools: [readMessage, refund],
    // These tokens are for the example. Real ones come from the environment.
    principals: [
      { id: 'ann', kind: 'person', roles: ['approver', 'operator'], token: 'example-ann' },
      { id: 'helpdesk', kind: 'service', token: 'example-helpdesk' },
      { id: 'support-bot', kind: 'agent', token: 'example-bot' },
    ],
    policy: fileURLToPath(new URL('policy.yaml', import.meta.url)),
  });
}

export default refundConfig(new Shop());
