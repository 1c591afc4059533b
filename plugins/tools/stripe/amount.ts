import { z } from 'zod';
import { formatMoney, moneySchema, type Money } from '../../../core/values/money.ts';

export const amountFields = {
  amount: z
    .int()
    .positive('An amount must be above zero.\nGive it in minor units: 4800 for 48.00 USD.')
    .max(999_999_999_999)
    .describe("In the currency's ISO 4217 minor units: 4800 is 48.00 USD, and 500 is 500 JPY"),
  currency: moneySchema.shape.currency,
};

interface Amount {
  amount: number;
  currency: string;
}

// Where Stripe departs from ISO 4217, as powers of ten: it gives ISK and UGX two decimals, and MGA none.
const SHIFTS: Record<string, number> = { ISK: 2, UGX: 2, MGA: -2 };

function shift(amount: number, by: number): number {
  return by < 0 ? amount / 10 ** -by : amount * 10 ** by;
}

export function toStripe({ amount, currency }: Amount): number {
  return shift(amount, SHIFTS[currency] ?? 0);
}

export function fromStripe(amount: number, lowerCase: string): Amount {
  const currency = lowerCase.toUpperCase();
  return { amount: shift(amount, -(SHIFTS[currency] ?? 0)), currency };
}

export function checkAmount(amount: Amount, context: z.RefinementCtx): void {
  if (!Number.isInteger(amount.amount) || Number.isInteger(toStripe(amount))) return;
  const message = `Stripe takes only whole ${amount.currency}.\nGive a multiple of 100.`;
  context.addIssue({ code: 'custom', path: ['amount'], message });
}

export function moneyOf({ amount, currency }: Amount): Money {
  return { minor: amount, currency };
}

export function formatAmount(amount: Amount): string {
  return formatMoney(moneyOf(amount));
}
