import type { Stripe } from 'stripe';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolContext, ToolOf } from '../../../core/tool/types.ts';
import { amountFields, checkAmount, formatAmount, fromStripe, moneyOf, toStripe } from './amount.ts';
import { ask, clientFor, createTraced, findByKey, keyOf, notFound, type Settings } from './api.ts';
import {
  chargeOf,
  describeMethod,
  FINISH_WITHIN,
  idOf,
  idSchema,
  modeOf,
  stateOfRefund,
  whenRefunded,
} from './payment.ts';

const input = strictObject({
  payment: idSchema('pi|ch|py', 'a payment intent or a charge'),
  ...amountFields,
  reason: z.enum(['duplicate', 'fraudulent', 'requested_by_customer']).optional(),
}).superRefine(checkAmount);
type Call = z.output<typeof input>;

const output = z.object({
  id: z.string(),
  status: z.string().describe('`succeeded`'),
  amount: z.int(),
  currency: z.string(),
});

function resultOf({ id, status, amount, currency }: Stripe.Refund): z.output<typeof output> {
  return { id, status: status ?? 'pending', ...fromStripe(amount, currency) };
}

async function refundable(api: Stripe, call: Call): Promise<Stripe.Charge> {
  const charge = await chargeOf(api, call.payment);
  const left = fromStripe(charge.amount_captured - charge.amount_refunded, charge.currency);
  // A refund has no currency at Stripe, so only this check makes the approved amount the one that is paid.
  if (left.currency !== call.currency) {
    throw new NotApplied(`${call.payment} was paid in ${left.currency}. Give the refund in that currency.`);
  }
  if (call.amount > left.amount)
    throw new NotApplied(`Only ${formatAmount(left)} of ${call.payment} is left to refund.`);
  return charge;
}

function targetOf({ payment }: Call): { payment_intent: string } | { charge: string } {
  return payment.startsWith('pi_') ? { payment_intent: payment } : { charge: payment };
}

function findRefund(api: Stripe, call: Call, context: ToolContext): Promise<Stripe.Refund | undefined> {
  return ask(() => findByKey(api.refunds.list({ ...targetOf(call), limit: 100 }), keyOf(context)));
}

export function refundTool<Name extends string>(
  settings: Settings<Name>,
): ToolOf<`${Name}.refund`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${settings.name}.refund`,
    description: 'Refund part or all of a payment',
    effect: 'irreversible',
    category: 'refund',
    service: 'stripe',
    timeout: settings.timeout,
    settleAfter: '5m',
    finishWithin: FINISH_WITHIN,
    input,
    output,
    facts: (call) => ({ amount: moneyOf(call), external: true }),
    async preview(call, context) {
      const charge = await refundable(clientFor(settings, context), call);
      const format = (amount: number): string => formatAmount(fromStripe(amount, charge.currency));
      const customer = idOf(charge.customer);
      const blocks =
        call.reason === 'fraudulent' ? ", and adds the card and e-mail address to Stripe's block lists" : '';
      return {
        summary: `Refund ${formatAmount(call)} of ${call.payment}`,
        consequence: `Pays ${formatAmount(call)} back to ${describeMethod(charge.payment_method_details)}${blocks}`,
        details: {
          ...(customer && { Customer: customer }),
          ...(charge.description && { For: charge.description }),
          Paid: format(charge.amount_captured),
          'Refunded before': format(charge.amount_refunded),
          'Left afterwards': format(charge.amount_captured - charge.amount_refunded - toStripe(call)),
          ...(call.reason && { Reason: call.reason }),
          Mode: modeOf(charge),
        },
        flags: charge.disputed ? [{ code: 'disputed', message: 'The customer has disputed this payment' }] : [],
        precondition: format(charge.amount_refunded),
        facts: { subject: customer ?? call.payment },
      };
    },
    async apply(call, context) {
      const api = clientFor(settings, context);
      const earlier = await findRefund(api, call, context);
      if (earlier) return whenRefunded(earlier, resultOf(earlier));
      const charge = await refundable(api, call);
      const refunded = formatAmount(fromStripe(charge.amount_refunded, charge.currency));
      if (context.precondition !== undefined && context.precondition !== refunded) {
        throw new NotApplied(`The refunds of ${call.payment} changed after the preview, and now total ${refunded}.`);
      }
      const refund = await createTraced(context, (metadata, options) =>
        api.refunds.create({ ...targetOf(call), amount: toStripe(call), reason: call.reason, metadata }, options),
      );
      return whenRefunded(refund, resultOf(refund));
    },
    async reconcile(call, context) {
      const refund = await findRefund(clientFor(settings, context), call, context);
      if (!refund) return notFound(context);
      return stateOfRefund(refund, resultOf(refund));
    },
  });
}
