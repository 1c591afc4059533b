import { formatMoney, parseMoney } from './money.ts';

/** The ways in which an amount is written: with a decimal point or a decimal comma, and with its thousands set apart. */
const NOTATIONS = [
  { grouping: /(?<=\d)[,'’\s](?=\d{3}(?!\d))/g, point: '.' },
  { grouping: /(?<=\d)[.'’\s](?=\d{3}(?!\d))/g, point: ',' },
];

/** An amount may be typed as `480.00 USD`, `$480`, `480,00` or `1.480,00`. Any reading that gives the amount will do. */
export function isPhrase(typed: string, phrase: string): boolean {
  if (typed.trim().toLowerCase() === phrase.toLowerCase()) return true;
  // A phrase is an amount or a tool's name, and a name such as `usd5` must not pass for an amount.
  const wanted = parseMoney(phrase);
  if (typeof wanted === 'string' || formatMoney(wanted) !== phrase) return false;
  return NOTATIONS.map(({ grouping, point }) => typed.normalize('NFKC').replace(grouping, '').replace(point, '.'))
    .flatMap((text) => [text, `${text} ${wanted.currency}`])
    .some((text) => {
      const amount = parseMoney(text);
      return typeof amount === 'object' && formatMoney(amount) === phrase;
    });
}
