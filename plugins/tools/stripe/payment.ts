import type { Stripe } from 'stripe';
import { z } from 'zod';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import { ask } from './api.ts';

export function idSchema(prefixes: string, what: string): z.ZodString {
  const message = `This is not the id of ${what}.\nGive one that begins with ${prefixes.replaceAll('|', '_ or ')}_.`;
  return z.string().regex(new RegExp(`^(${prefixes})_\\w{1,250}$`), message);
}

export function idOf(object: string | { id: string } | null | undefined): string | undefined {
  return typeof object === 'string' ? object : object?.id;
}

/** The charge that a payment intent or a charge id stands for. */
export async function chargeOf(api: Stripe, payment: string): Promise<Stripe.Charge> {
  const id = payment.startsWith('pi_')
    ? idOf((await ask(() => api.paymentIntents.retrieve(payment))).latest_charge)
    : payment;
  const charge = id === undefined ? undefined : await ask(() => api.charges.retrieve(id));
  if (charge?.status === 'pending') {
    throw new NotApplied(`${payment} is still being processed. It can be refunded once it has succeeded.`);
  }
  if (charge?.status !== 'succeeded' || !charge.captured) {
    throw new NotApplied(`${payment} has taken no money, so there is nothing to refund.`);
  }
  return charge;
}

interface Instrument {
  type: string;
  card?: { brand: string | null; last4: string | null };
}

export function describeMethod(method: Instrument | null): string {
  if (!method?.card) return `the ${method?.type.replaceAll('_', ' ') ?? 'original'} payment method`;
  const brand = (method.card.brand ?? 'card').replace(/^./, (letter) => letter.toUpperCase());
  return `the ${brand} ending ${method.card.last4}`;
}

export function modeOf({ livemode }: { livemode: boolean }): string {
  return livemode ? 'live' : 'test: no real money moves';
}

export function hasFailed({ status }: Stripe.Refund): boolean {
  return status === 'failed' || status === 'canceled';
}

export function requireRefunded(refund: Stripe.Refund): Stripe.Refund {
  if (hasFailed(refund)) throw new NotApplied(`The refund failed: ${refund.failure_reason ?? refund.status}.`);
  return refund;
}
