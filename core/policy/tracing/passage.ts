// A tool's result, or a person's words, as one text in which a value can be looked for. Letter case is ignored.
import { isJsonObject, type Json } from '../../values/json.ts';
import { bareLink, linksIn } from '../../values/links.ts';
import { Sieve } from './sieve.ts';

/** Where a value stands in a passage. */
export interface Span {
  from: number;
  to: number;
}

/** Set after each value, after each field's name, and after each object. All three count as white space. */
const [VALUE_END, NAME_END, RECORD_END] = ['\u2029', '\u2028', '\f'];
const [WORDS_BEFORE, WORDS_AFTER] = [120, 60];

function* partsOf(value: Json): Generator<string> {
  const clean = (text: string): string =>
    // A result may hold JSON as text. İ is the one letter that grows in lower case, which would shift every later span.
    text.replaceAll(/[\u2028\u2029\f]|\\[nrt]/g, ' ').replaceAll('İ', 'I\u0307');
  if (typeof value === 'string' || typeof value === 'number') yield clean(String(value)) + VALUE_END;
  else if (Array.isArray(value)) for (const item of value) yield* partsOf(item);
  else if (isJsonObject(value)) {
    for (const [name, inner] of Object.entries(value)) {
      if (inner === null || typeof inner === 'boolean') continue;
      yield clean(name) + NAME_END;
      yield* partsOf(inner);
    }
    yield RECORD_END;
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

/** Each eight digits in a row as one word for a sieve, wherever the spaces and hyphens of an account number fall. */
export function* digitRunsIn(text: string): Generator<string> {
  for (const [run] of text.matchAll(/\d(?:[ -]?\d){7,63}/g)) {
    const digits = run.replaceAll(/\D/g, '');
    for (let at = 0; at + 8 <= digits.length; at += 1) yield `__${digits.slice(at, at + 8)}`;
  }
}

/** A link without what can be added to it while it leads to the same page. */
export const pageOf = (link: string): string => bareLink(link).replace(/[?#].*/s, '');

function firstOf<Key>(entries: Iterable<readonly [Key, Span]>): Map<Key, Span> {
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
  !(/(?:^|[\u2028\u2029\f])$/.test(before) && after.startsWith(VALUE_END)) &&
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
      const span = { from, to: from + word.length };
      // A field's name, such as `body`, is the tool's own.
      const isName = text[span.to] === NAME_END && /^\w+$/.test(word);
      if (!isName && this.fits(span, ...fits)) return span;
    }
    return undefined;
  }

  /** The same for letters and digits that may be written in groups, as those of an account are. */
  grouped(characters: string, ...fits: Fit[]): Span | undefined {
    for (const { 0: found, index: from } of this.#text.matchAll(new RegExp(characters.split('').join('[ -]?'), 'g'))) {
      const span = { from, to: from + found.length };
      if (this.fits(span, ...fits)) return span;
    }
    return undefined;
  }

  fits({ from, to }: Span, ...fits: Fit[]): boolean {
    const [before, after] = [this.#text.slice(Math.max(0, from - 12), from), this.#text.slice(to, to + 2)];
    return fits.every((fit) => fit(before, after));
  }

  number(number: number): Span | undefined {
    this.#numbers ??= firstOf(numbersIn(this.#text));
    return this.#numbers.get(number);
  }

  /** A link to a page, as `pageOf` gives it, or an e-mail address. One that stands among other words comes first. */
  link(page: string): Span | undefined {
    if (!this.#pages) {
      const all = Array.from(
        linksIn(this.#text),
        ({ text, at }) => [pageOf(text), { from: at, to: at + text.length }] as const,
      );
      this.#pages = firstOf([...all.filter(([, span]) => this.fits(span, isAmongWords)), ...all]);
    }
    return this.#pages.get(page);
  }

  /**
   * The words around a span, on one line, as far as they belong to the same object, such as one mail of several. A cut
   * could fall inside a secret, so `hide` is given that much more on each side than is shown.
   */
  around(span: Span, hide: (text: string) => string, longestSecret: number): string {
    const to = Math.min(span.to, span.from + WORDS_BEFORE);
    const [start, end] = [span.from - WORDS_BEFORE - longestSecret, to + WORDS_AFTER + longestSecret];
    const [inside, rest] = [
      this.#written.slice(span.from, to),
      this.#written.slice(to, end + 1).split(RECORD_END)[0] ?? '',
    ];
    const lead =
      this.#written
        .slice(Math.max(0, start - 1), span.from)
        .split(RECORD_END)
        .at(-1) ?? '';
    const text = hide(lead + inside + rest).trimEnd();
    const at = text.startsWith(lead + inside) ? lead.length : text.indexOf(inside);
    if (at === -1) return '';
    const [from, until] = [Math.max(0, at - WORDS_BEFORE), at + inside.length + WORDS_AFTER];
    const before = from > 0 ? `…${text.slice(from, at).replace(/^\S{0,20}\s+/, '')}` : text.slice(0, at);
    const after = until < text.length ? `${text.slice(at, until).replace(/\s+\S{0,20}$/, '')}…` : text.slice(at);
    const words = (before + after).replaceAll(NAME_END, ': ').replaceAll(VALUE_END, ' · ').replaceAll(/\s+/g, ' ');
    return words.replaceAll(/\p{Cs}/gu, '').normalize();
  }

  textOf({ from, to }: Span): string {
    return this.#written.slice(from, to);
  }

  sieve(): Sieve {
    const sieve = new Sieve(this.#text.length);
    sieve.add(this.#text);
    for (const [number] of numbersIn(this.#text)) sieve.add(wordFor(number));
    for (const run of digitRunsIn(this.#text)) sieve.add(run);
    return sieve;
  }
}
