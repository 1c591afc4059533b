// JSON.parse rounds long numbers without a word, and builds whatever it is given, however much memory that takes.
// So text from outside is looked through first. This file is also bundled into the workflow sandbox.
// The scanner of jsonc-parser will not do here: it builds every string and run of blanks, at up to 32 bytes for each one read.
import { compareNumber, isNumber, isSafeNumber } from 'lossless-json';
import { MAX_DEPTH, MAX_VALUES, type Limit } from './bounds.ts';

/** From here up JavaScript writes a number with an exponent, so it cannot pass for an id. */
const SCIENTIFIC = 1e21;

/**
 * Whether a decimal number, as it is written, comes out of JavaScript unchanged. `6.02e23` does. No whole number past
 * 2^53 that would be written out in digits does, even one that ends in zeros: it may have been rounded on its way here.
 */
export function isExact(written: string): boolean {
  const value = Number(written);
  if (!Number.isFinite(value)) return false;
  if (isSafeNumber(written)) return true;
  return Math.abs(value) >= SCIENTIFIC && /^-?\d[\d.]*e/i.test(written) && compareNumber(written, String(value)) === 0;
}

export const asQuoted = (written: string): string => `"${written}"`;

export type Scanned = { ok: true; text: string } | { ok: false; limit: Limit; offset: number };

/** Just past the quote that closes the string, or else the end of the text. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/**
 * Stops at the first limit that the text passes. Otherwise it gives the text back, with what `replace` returns in
 * place of each number that is not exact. It builds no values, and leaves mistakes of syntax to the parser.
 */
export function scanJson(text: string, replace: (written: string) => string): Scanned {
  const tokens = /["[\]{}:]|[^\s"[\]{}:,]+/g;
  const parts: string[] = [];
  let [depth, values, copied] = [0, 0, 0];
  // A member of an object counts once, at its key.
  let last: 'string' | 'key' | 'other' = 'other';
  for (let found = tokens.exec(text); found !== null && depth >= 0; found = tokens.exec(text)) {
    const { 0: token, index: offset } = found;
    if (token === '"') tokens.lastIndex = endOfString(text, offset);
    if (token === '[' || token === '{') depth += 1;
    const isClosing = token === ']' || token === '}';
    if (isClosing) depth -= 1;
    if (token === ':' && last === 'string') last = 'key';
    else if (isClosing || last === 'key') last = 'other';
    else [values, last] = [values + 1, token === '"' ? 'string' : 'other'];
    if (depth > MAX_DEPTH) return { ok: false, limit: 'depth', offset };
    if (values > MAX_VALUES) return { ok: false, limit: 'values', offset };
    if (isNumber(token) && !isExact(token)) {
      parts.push(text.slice(copied, offset), replace(token));
      copied = tokens.lastIndex;
    }
  }
  return { ok: true, text: parts.join('') + text.slice(copied) };
}
