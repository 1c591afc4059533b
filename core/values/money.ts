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

/** In whole units of its currency: 4850 cents are 48.5. */
export function majorOf({ minor, currency }: Money): number {
  return minor / 10 ** exponentOf(currency);
}

export function formatMoney({ minor, currency }: Money): string {
  const exponent = exponentOf(currency);
  const digits = String(minor).padStart(exponent + 1, '0');
  const number = exponent === 0 ? digits : `${digits.slice(0, -exponent)}.${digits.slice(-exponent)}`;
  return `${number} ${currency}`;
}

/** One total for each currency. */
export function totalsOf(amounts: readonly Money[]): Money[] {
  const totals = new Map<string, number>();
  for (const { minor, currency } of amounts) totals.set(currency, (totals.get(currency) ?? 0) + minor);
  return [...totals].map(([currency, minor]) => ({ minor, currency }));
}

/** Such as `48.00 USD + 500 JPY`; null for no amounts. */
export function formatTotal(amounts: readonly Money[]): string | null {
  return totalsOf(amounts).map(formatMoney).join(' + ') || null;
}

const SYMBOLS: Record<string, string> = { $: 'USD', '€': 'EUR', '£': 'GBP' };
const CURRENCIES = new Set([...Intl.supportedValuesOf('currency'), 'CLF', 'UYW', 'UYI']);
const HOW = 'Write a number and a currency, such as 50.00 USD.';

/** Reads `50.00 USD`, `usd 50` or `$50`. What could mean two amounts gives its cause and remedy, as two lines. */
export function parseMoney(text: string): Money | string {
  const [, before, number = '', after] =
    /^([A-Z]{3}|[$€£])?\s*(\d[\d.,]{0,24})\s*([A-Z]{3}|[$€£])?$/.exec(text.trim().toUpperCase()) ?? [];
  if (number === '') return `This is not an amount.\n${HOW}`;
  const [, whole = '', fraction = ''] = /^(\d+|\d{1,3}(?:,\d{3})+(?=\.))(?:\.(\d+))?$/.exec(number) ?? [];
  if (whole === '') return `The separators in ${number} could be read in two ways.\nWrite it like 1000.00 USD.`;
  const [unit = '', otherUnit] = [before, after].filter((each) => each !== undefined);
  if (unit === '') return `The amount has no currency.\n${HOW}`;
  if (otherUnit !== undefined && unit !== '$') return `The amount has two currencies.\n${HOW}`;
  const currency = SYMBOLS[otherUnit ?? unit] ?? otherUnit ?? unit;
  if (!CURRENCIES.has(currency)) return `${currency} is not an ISO 4217 currency.\n${HOW}`;
  const exponent = exponentOf(currency);
  if (fraction.length > exponent) return `${currency} has ${exponent} decimal places.\nWrite no more than that.`;
  const minor = Number(whole.replaceAll(',', '') + fraction.padEnd(exponent, '0'));
  return Number.isSafeInteger(minor) ? { minor, currency } : 'This amount is too large.\nGive a smaller one.';
}

/** Text in, money out. */
export const amountSchema = z.string({ error: `The amount has no currency.\n${HOW}` }).transform((text, context) => {
  const parsed = parseMoney(text);
  if (typeof parsed !== 'string') return parsed;
  context.addIssue({ code: 'custom', message: parsed });
  return z.NEVER;
});
