import { formatMoney, parseMoney } from './money.ts';

/** An amount may be typed as `480.00 USD`, `$480` or `480.00`. */
export function isPhrase(typed: string, phrase: string): boolean {
  if (typed.trim().toLowerCase() === phrase.toLowerCase()) return true;
  return [typed, `${typed} ${phrase.slice(-3)}`].some((text) => {
    const amount = parseMoney(text);
    return typeof amount === 'object' && formatMoney(amount) === phrase;
  });
}
