import { formatMoney, parseMoney } from './money.ts';

/** An amount may be typed as `480.00 USD`, `$480` or `480.00`. */
export function isPhrase(typed: string, phrase: string): boolean {
  if (typed.trim().toLowerCase() === phrase.toLowerCase()) return true;
  // A phrase is an amount or a tool's name, and a name such as `usd5` must not pass for an amount.
  const wanted = parseMoney(phrase);
  if (typeof wanted === 'string' || formatMoney(wanted) !== phrase) return false;
  return [typed, `${typed} ${wanted.currency}`].some((text) => {
    const amount = parseMoney(text);
    return typeof amount === 'object' && formatMoney(amount) === phrase;
  });
}
