import type { Stripe } from 'stripe';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { accepted } from '../../../core/tool/accepted.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolContext, ToolOf } from '../../../core/tool/types.ts';
import { requireUnchanged } from '../precondition.ts';
import { amountFields, checkAmount, formatAmount, fromStripe, moneyOf, toStripe } from './amount.ts';
import { ask, clientFor, create, createTraced, findByKey, keyOf, notFound, type Settings, type Trace } from './api.ts';
import {
  chargeOf,
  describeMethod,
  FINISH_WITHIN,
  idOf,
  idSchema,
  modeOf,
  pending,
  stateOfRefund,
  whenRefunded,
} from './payment.ts';

const input = strictObject({
  customer: idSchema('cus', 'a customer'),
  ...amountFields,
  payment_method: idSchema('pm|card|src', 'a saved payment method')
    .optional()
    .describe("Default: the customer's default"),
  description: z.string().min(1).max(1000).optional(),
}).superRefine(checkAmount);
type Call = z.output<typeof input>;

const output = z.object({
  id: z.string().describe('The payment intent'),
  status: z.string().describe('`succeeded`'),
  amount: z.int(),
  currency: z.string(),
});

const FAILED = ['requires_payment_method', 'canceled'];

function resultOf({ id, status, amount, currency }: Stripe.PaymentIntent): z.output<typeof output> {
  return { id, status, ...fromStripe(amount, currency) };
}

async function payerOf(api: Stripe, call: Call): Promise<{ customer: Stripe.Customer; method: Stripe.PaymentMethod }> {
  const customer = await ask(() => api.customers.retrieve(call.customer));
  if (customer.deleted) throw new NotApplied(`The customer ${call.customer} was deleted.`);
  const id = call.payment_method ?? idOf(customer.invoice_settings?.default_payment_method);
  if (!id) throw new NotApplied(`${call.customer} has no default payment method. Name one in \`payment_method\`.`);
  return { customer, method: await ask(() => api.customers.retrievePaymentMethod(call.customer, id)) };
}

function findIntent(api: Stripe, { customer }: Call, context: ToolContext): Promise<Stripe.PaymentIntent | undefined> {
  const trace = context.saved as Trace | undefined;
  const filter = { customer, limit: 100, ...(trace && { created: { gte: trace.since } }) };
  return ask(() => findByKey(api.paymentIntents.list(filter), trace?.key ?? keyOf(context)));
}

/** A payment that waits for the customer could be completed later, so it has failed only if this gives true. */
function cancel(api: Stripe, { id }: Stripe.PaymentIntent): Promise<boolean> {
  return api.paymentIntents.cancel(id).then(
    ({ status }) => status === 'canceled',
    () => false,
  );
}

export function chargeTool<Name extends string>(
  settings: Settings<Name>,
): ToolOf<`${Name}.charge`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${settings.name}.charge`,
    description: "Charge a customer's saved payment method",
    effect: 'write',
    tier: 3,
    category: 'purchase',
    service: 'stripe',
    timeout: settings.timeout,
    settleAfter: '5m',
    finishWithin: FINISH_WITHIN,
    input,
    output,
    facts: (call) => ({ amount: moneyOf(call), subject: call.customer, external: true }),
    async preview(call, context) {
      const { customer, method } = await payerOf(clientFor(settings, context), call);
      return {
        summary: `Charge ${formatAmount(call)} to ${customer.name || customer.email || customer.id}`,
        consequence: `Takes ${formatAmount(call)} from ${describeMethod(method)}`,
        details: {
          Customer: [customer.id, customer.name, customer.email].filter(Boolean).join(', '),
          'Payment method': `${method.id}, ${describeMethod(method)}`,
          ...(call.description && { Description: call.description }),
          Mode: modeOf(customer),
        },
        undo: 'A full refund, which takes days to reach the customer. Stripe may keep its fee',
        precondition: method.id,
      };
    },
    async apply(call, context) {
      const api = clientFor(settings, context);
      const { method } = await payerOf(api, call);
      requireUnchanged(context, method.id, "The customer's default payment method");
      const intent = await createTraced(context, (metadata, options) =>
        api.paymentIntents.create(
          {
            amount: toStripe(call),
            currency: call.currency.toLowerCase(),
            customer: call.customer,
            payment_method: method.id,
            description: call.description,
            confirm: true,
            // This makes Stripe decline a card whose bank wants the customer to authenticate. It does not accept
            // `error_on_requires_action` together with automatic payment methods.
            off_session: true,
            automatic_payment_methods: { enabled: true, allow_redirects: 'never' },
            metadata,
          },
          options,
        ),
      );
      if (intent.status === 'succeeded') return resultOf(intent);
      if (intent.status === 'processing') return accepted(intent.id);
      if (FAILED.includes(intent.status)) throw new NotApplied(`The payment ${intent.id} failed. Nothing was charged.`);
      if (intent.status === 'requires_action' && (await cancel(api, intent))) {
        throw new NotApplied(
          `The payment ${intent.id} needed the customer to act, so it was cancelled. Nothing was charged.`,
        );
      }
      throw new Error(`The payment ${intent.id} is in the state ${intent.status}. Settle it in Stripe's Dashboard.`);
    },
    async reconcile(call, context) {
      const [api, { phase, handle }] = [clientFor(settings, context), context];
      const id = typeof handle === 'string' ? handle : undefined;
      if (phase === 'undo' && id) return stateOfRefund(await ask(() => api.refunds.retrieve(id)), undefined);
      const intent = await (id ? ask(() => api.paymentIntents.retrieve(id)) : findIntent(api, call, context));
      if (!intent) return notFound(context);
      if (intent.status === 'succeeded') return { outcome: 'applied', result: resultOf(intent) };
      if (intent.status === 'processing') return pending(intent);
      if (!FAILED.includes(intent.status)) return { outcome: 'unsure' };
      return {
        outcome: 'failed',
        message: `The payment ${intent.id} failed: ${intent.last_payment_error?.message ?? intent.status}`,
      };
    },
    async undo(call, result, context) {
      const api = clientFor(settings, context);
      const id = result?.id ?? (await findIntent(api, call, context))?.id;
      if (!id) throw new NotApplied("Stripe lists no payment for this step. Look for it in Stripe's Dashboard.");
      const charge = await chargeOf(api, id);
      if (charge.amount_refunded >= charge.amount_captured) return null;
      if (charge.amount_refunded > 0) {
        const refunded = formatAmount(fromStripe(charge.amount_refunded, charge.currency));
        throw new NotApplied(`Someone has since refunded ${refunded} of ${id}. If the rest is due too, refund it.`);
      }
      // With the amount stated, Stripe refuses if another refund gets in first.
      const refund = { charge: charge.id, amount: charge.amount_captured };
      return whenRefunded(
        await create(context, (metadata, options) => api.refunds.create({ ...refund, metadata }, options)),
        null,
      );
    },
  });
}
