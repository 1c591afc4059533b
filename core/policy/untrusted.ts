// The flag for a recipient, a path or an amount that an outsider may have planted. Texts are compared in lower case.
import type { Facts, Flag } from '../tool/types.ts';
import { formatMoney, majorOf, type Money } from '../values/money.ts';
import { listed } from '../values/prose.ts';
import { MOST_NAMED } from './flags.ts';
import { normalPath, normalRecipient } from './match.ts';
import { Sieve } from './sieve.ts';

/** A recipient, amount or path that may have been planted. */
export interface Suspect {
  name: string;
  /** Whether a text holds it. */
  isIn(text: string): boolean;
  /** False if the text that the sieve was made from surely does not. */
  mayBeIn(sieve: Sieve): boolean;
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
    mayBeIn: (sieve) => sieve.mayHold(wanted),
    isFrom: (value) => value.length >= 3 && wanted.includes(value),
  };
}

/** Each number in a text, read both with a decimal point and with a decimal comma. Parts of ids, dates and times are left out. */
function* numbersIn(text: string): Generator<number> {
  for (const [written] of text.matchAll(/(?<![\w.,:/-])(?:[a-z]{3})?\d+(?:[.,]\d+)*(?![:/-]?\d)/g)) {
    const digits = written.replace(/^\D+/, '');
    yield Number(digits.replaceAll(',', ''));
    if (/[.,]/.test(digits)) yield Number(digits.replaceAll('.', '').replace(',', '.'));
  }
}

/** A number as one word for a sieve, however it was written. */
const wordFor = (number: number): string => `_${String(number).replace('.', '_')}`;

export function sieveOf(text: string): Sieve {
  const sieve = new Sieve(text.length);
  sieve.add(text);
  for (const number of numbersIn(text)) sieve.add(wordFor(number));
  return sieve;
}

function amountSuspect(amount: Money): Suspect {
  const wanted = [majorOf(amount), amount.minor];
  return {
    name: `the amount ${formatMoney(amount)}`,
    isIn(text) {
      for (const number of numbersIn(text)) if (wanted.includes(number)) return true;
      return false;
    },
    mayBeIn: (sieve) => wanted.some((number) => sieve.mayHold(wordFor(number))),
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
  // Nearly every text holds a full stop, which as a path is the root.
  const namesSomething = (word: string): boolean => word !== '' && word !== '.';
  const words = [
    ...recipients
      .map(normalRecipient)
      .filter(namesSomething)
      .map((each) => wordSuspect(`the recipient ${each}`, each)),
    ...paths
      .map(normalPath)
      .filter(namesSomething)
      .map((each) => wordSuspect(`the path ${each}`, each)),
  ];
  const amounts = amount ? [amountSuspect(amount)] : [];
  return [...words.filter(isUnpicked), ...amounts.filter((each) => isUnpicked(each) || isUnseen(each))];
}

/** `sources` holds the tool in whose output each suspect was found, if it was. */
export function untrustedFlag(suspects: readonly Suspect[], sources: ReadonlyMap<Suspect, string>): Flag[] {
  const names = suspects.filter((suspect) => sources.has(suspect)).map(({ name }) => name);
  if (names.length === 0) return [];
  const tools = new Set(suspects.flatMap((suspect) => sources.get(suspect) ?? []));
  const message = `Taken from the output of ${listed([...tools], MOST_NAMED)}, which outsiders can write: ${listed(names, MOST_NAMED)}.`;
  return [{ code: 'untrusted_source', message }];
}
