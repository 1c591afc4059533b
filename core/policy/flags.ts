// Reasons to look twice, from what came before. Each takes what the ledger found and says it in words.
import type { Facts, Flag } from '../tool/types.ts';
import { formatDuration } from '../values/duration.ts';
import { formatMoney, type Money } from '../values/money.ts';
import { listed } from '../values/prose.ts';
import { normalPath, normalRecipient } from './match.ts';
import type { Policy } from './schema.ts';

export const AMOUNT_HISTORY = 20;
const LEAST_AMOUNT_HISTORY = 3;
const MOST_NAMED = 5;

export function unknownRecipientFlag(strangers: readonly string[], user: string, hasContacts: boolean): Flag[] {
  if (strangers.length === 0) return [];
  const where = hasContacts ? `Not in the contacts of ${user}` : `Never yet approved for ${user}`;
  return [{ code: 'unknown_recipient', message: `${where}: ${listed(strangers, MOST_NAMED)}.` }];
}

/** `earlier` holds the latest amounts in the same currency. */
export function unusualAmountFlag(policy: Policy, { amount, usualAmount }: Facts, earlier: readonly number[]): Flag[] {
  if (!amount) return [];
  const usuals = [
    ...(usualAmount?.currency === amount.currency ? [[usualAmount.minor]] : []),
    ...(earlier.length >= LEAST_AMOUNT_HISTORY ? [earlier] : []),
  ].map((amounts) => ({ sum: amounts.reduce((a, b) => a + b, 0), count: amounts.length }));
  const usual = usuals.find(({ sum, count }) => sum > 0 && amount.minor * count >= policy.unusual_multiple * sum);
  if (!usual) return [];
  const mean = usual.sum / usual.count;
  const multiple = Math.floor((amount.minor * 10) / mean) / 10;
  const message = `${formatMoney(amount)} is ${multiple} times the usual ${formatMoney({ ...amount, minor: Math.round(mean) })}.`;
  return [{ code: 'unusual_amount', message }];
}

export function repeatFlag(lastAt: number, now: number): Flag[] {
  return [{ code: 'repeat', message: `The same call was made ${formatDuration(Math.max(1000, now - lastAt))} ago.` }];
}

export function twinFlag(where: string): Flag[] {
  return [{ code: 'repeat', message: `The same call is waiting to be made, in ${where}.` }];
}

/** A recipient, amount or path that may have been planted. */
interface Suspect {
  name: string;
  /** Whether a text holds it. */
  isIn(text: string): boolean;
  /** Whether a value that a reference brought in could be a part of it. */
  isFrom(value: string): boolean;
}

function wordSuspect(name: string, word: string): Suspect {
  const wanted = word.toLowerCase();
  return {
    name,
    isIn(text) {
      for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + 1)) {
        const [before, after] = [text[at - 1] ?? '', text.slice(at + wanted.length, at + wanted.length + 2)];
        if (!/\w/.test(before) && !/^\.?\w/.test(after)) return true;
      }
      return false;
    },
    isFrom: (value) => value.length >= 3 && wanted.includes(value),
  };
}

function amountSuspect(amount: Money): Suspect {
  const major = Number(formatMoney(amount).split(' ')[0]);
  const readings = (digits: string): number[] => [
    Number(digits.replaceAll(',', '')),
    Number(digits.replaceAll('.', '').replace(',', '.')),
  ];
  return {
    name: `the amount ${formatMoney(amount)}`,
    isIn(text) {
      // Not the parts of an id, a date or a time.
      for (const [digits] of text.matchAll(/(?<![\w.,:/-])(?:[a-z]{3})?\d+(?:[.,]\d+)*(?![:/-]?\d)/g)) {
        const numbers = readings(digits.replace(/^\D+/, ''));
        if (numbers.includes(major) || numbers.includes(amount.minor)) return true;
      }
      return false;
    },
    isFrom: (value) => /^\d+(\.\d+)?$/.test(value),
  };
}

/** `picked` holds the values that a person chose or typed, which are above suspicion. */
export function suspectsOf(
  { recipients = [], paths = [], amount }: Facts,
  { picked, tainted }: { picked: readonly string[]; tainted: readonly { value: string }[] },
): Suspect[] {
  const isUnpicked = (suspect: Suspect): boolean => !picked.some((value) => suspect.isIn(value.toLowerCase()));
  // A number inside a label such as "Room 12" does not vouch for an amount that came from a field nobody saw.
  const isUnseen = (suspect: Suspect): boolean =>
    tainted.some(({ value }) => suspect.isFrom(value) && suspect.isIn(value) && !picked.includes(value));
  const words = [
    ...recipients.map(normalRecipient).map((each) => wordSuspect(`the recipient ${each}`, each)),
    ...paths.map(normalPath).map((each) => wordSuspect(`the path ${each}`, each)),
  ].filter(({ name }) => !/ \.?$/.test(name));
  const amounts = amount ? [amountSuspect(amount)] : [];
  return [...words.filter(isUnpicked), ...amounts.filter((each) => isUnpicked(each) || isUnseen(each))];
}

export function untrustedFlag(found: readonly Suspect[], tools: readonly string[]): Flag[] {
  if (found.length === 0) return [];
  const names = found.map(({ name }) => name);
  const message = `Taken from the output of ${listed([...new Set(tools)], MOST_NAMED)}, which outsiders can write: ${listed(names, MOST_NAMED)}.`;
  return [{ code: 'untrusted_source', message }];
}
