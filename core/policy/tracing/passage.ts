// A tool's result, or a person's words, as one text in which a value can be looked for. Letter case is ignored.
import { isJsonObject, type Json } from '../../values/json.ts';
import { bareLink, linksIn } from '../../values/links.ts';
import { Sieve } from './sieve.ts';

/** Where a value stands in a passage. */
export interface Span {
  from: number;
  to: number;
}

/** Set after each value and after each field's name. Both count as white space. */
const [VALUE_END, NAME_END] = ['\u2029', '\u2028'];
const [WORDS_BEFORE, WORDS_AFTER] = [120, 60];

function* partsOf(value: Json): Generator<string> {
  const clean = (text: string): string =>
    // A result may hold JSON as text. İ is the one letter that grows in lower case, which would shift every later span.
    text.replaceAll(/[\u2028\u2029]|\\[nrt]/g, ' ').replaceAll('İ', 'I\u0307');
  if (typeof value === 'string' || typeof value === 'number') yield clean(String(value)) + VALUE_END;
  else if (Array.isArray(value)) for (const item of value) yield* partsOf(item);
  else if (isJsonObject(value)) {
    for (const [name, inner] of Object.entries(value)) {
      if (inner === null || typeof inner === 'boolean') continue;
      yield clean(name) + NAME_END;
      yield* partsOf(inner);
    }
  }
}

/** Each number in a text, read both with a decimal point and with a decimal comma. Parts of ids, dates and times are left out. */
function* numbersIn(text: string): Generator<[number, Span]> {
  for (const { 0: written, index: from } of text.matchAll(/(?<![\w.,:/-])(?:[a-z]{3})?\d+(?:[.,]\d+)*(?![:/-]?\d)/g)) {
    const [digits, span] = [written.replace(/^\D+/, ''), { from, to: from + written.length }];
    yield [Number(digits.replaceAll(',', '')), span];
    if (/[.,]/.test(digits)) yield [Number(digits.replaceAll('.', '').replace(',', '.')), span];
  }
}

/** A number as one word for a sieve, however it was written. */
export const wordFor = (number: number): string => `_${String(number).replace('.', '_')}`;

/** A link without what can be added to it while it leads to the same page. */
export const pageOf = (link: string): string => bareLink(link).replace(/[?#].*/s, '');

function firstOf<Key>(entries: Iterable<[Key, Span]>): Map<Key, Span> {
  const first = new Map<Key, Span>();
  for (const [key, span] of entries) if (!first.has(key)) first.set(key, span);
  return first;
}

/** What stands on either side of a word: a few characters, which are enough to tell what it is a part of. */
export type Fit = (before: string, after: string) => boolean;

/** It is not a part of a longer word. */
export const isWord: Fit = (before, after) => !/\w$/.test(before) && !/^\.?\w/.test(after);
/** Nor of a longer address, path, id or time, as `smith@example.com` is of `jo.smith@example.com`. */
export const isWhole: Fit = (before, after) =>
  !/\w$|[\p{L}\p{N}_][.:@+/\\-]$/u.test(before) && !/^[.:@+/\\-]?\w/.test(after);
/** It stands among other words, and is not simply the value of a field, also in JSON that is held as text. */
export const isAmongWords: Fit = (before, after) =>
  !(/(?:^|[\u2028\u2029])$/.test(before) && after.startsWith(VALUE_END)) &&
  !(/": ?"?$/.test(before) && /^["\s,}]/.test(after));

export class Passage {
  readonly #written: string;
  readonly #text: string;
  #numbers: Map<number, Span> | undefined;
  #pages: Map<string, Span> | undefined;

  constructor(value: Json) {
    this.#written = [...partsOf(value)].join('');
    this.#text = this.#written.toLowerCase();
  }

  /** The first place of a word in lower case at which all of `fits` hold. */
  word(word: string, ...fits: Fit[]): Span | undefined {
    const text = this.#text;
    for (let from = text.indexOf(word); from !== -1; from = text.indexOf(word, from + 1)) {
      const to = from + word.length;
      const [before, after] = [text.slice(Math.max(0, from - 12), from), text.slice(to, to + 2)];
      // A field's name, such as `body`, is the tool's own.
      const isName = after.startsWith(NAME_END) && /^\w+$/.test(word);
      if (!isName && fits.every((fit) => fit(before, after))) return { from, to };
    }
    return undefined;
  }

  number(number: number): Span | undefined {
    this.#numbers ??= firstOf(numbersIn(this.#text));
    return this.#numbers.get(number);
  }

  /** The first link to a page, as `pageOf` gives it. */
  link(page: string): Span | undefined {
    this.#pages ??= firstOf(
      Array.from(linksIn(this.#text), ({ text, at }) => [pageOf(text), { from: at, to: at + text.length }]),
    );
    return this.#pages.get(page);
  }

  /** The words around a span, on one line. */
  around({ from, to }: Span): string {
    const [start, end] = [Math.max(0, from - WORDS_BEFORE), Math.min(to, from + WORDS_BEFORE) + WORDS_AFTER];
    const [isCutBefore, isCutAfter] = [start > 0, end < this.#written.length];
    const before = this.#written.slice(start, from).replace(isCutBefore ? /^\S{0,20}\s+/ : /^/, '');
    const rest = this.#written.slice(from, end).replace(isCutAfter ? /\s+\S{0,20}$/ : /\s$/, '');
    const words = (before + rest).replaceAll(NAME_END, ': ').replaceAll(VALUE_END, ' · ').replaceAll(/\s+/g, ' ');
    return `${isCutBefore ? '…' : ''}${words.replaceAll(/\p{Cs}/gu, '').normalize()}${isCutAfter ? '…' : ''}`;
  }

  sieve(): Sieve {
    const sieve = new Sieve(this.#text.length);
    sieve.add(this.#text);
    for (const [number] of numbersIn(this.#text)) sieve.add(wordFor(number));
    return sieve;
  }
}
