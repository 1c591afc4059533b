import { z } from 'zod';

/** An amount in the currency's smallest unit: `{ minor: 4800, currency: 'USD' }` is 48.00 USD. */
export const moneySchema = z.object({
  minor: z.int().nonnegative(),
  currency: z
    .string()
    .regex(/^[A-Za-z]{3}$/, 'A currency is a three-letter ISO 4217 code.\nWrite one such as USD.')
    .toUpperCase(),
});
export type Money = z.output<typeof moneySchema>;

// ISO 4217. Intl is no substitute: it gives the digits in everyday use, which differ for IQD, ISK and others.
const EXPONENTS: readonly (readonly [number, string])[] = [
  [0, 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF'],
  [3, 'BHD IQD JOD KWD LYD OMR TND'],
  [4, 'CLF UYW'],
];

function exponentOf(currency: string): number {
  return EXPONENTS.find(([, codes]) => codes.includes(currency))?.[0] ?? 2;
}

export function formatMoney({ minor, currency }: Money): string {
  const exponent = exponentOf(currency);
  const digits = String(minor).padStart(exponent + 1, '0');
  const number = exponent === 0 ? digits : `${digits.slice(0, -exponent)}.${digits.slice(-exponent)}`;
  return `${number} ${currency}`;
}

/** One total for each currency, such as `48.00 USD + 500 JPY`; null for no amounts. */
export function formatTotal(amounts: readonly Money[]): string | null {
  const totals = new Map<string, number>();
  for (const { minor, currency } of amounts) totals.set(currency, (totals.get(currency) ?? 0) + minor);
  return [...totals].map(([currency, minor]) => formatMoney({ minor, currency })).join(' + ') || null;
}
