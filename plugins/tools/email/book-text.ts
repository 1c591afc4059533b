// The characters of an address book, and of the parts of it that a vCard spells as bytes.
import { isUtf8 } from 'node:buffer';
import { textOf, unicodeEncoding, validTextOf } from '../../../core/document/text.ts';

/** Outlook and Excel write the system's code page without saying so, and this is the commonest. */
const ASSUMED = 'windows-1252';

export const ASSUMED_WARNING =
  'The address book is not Unicode and names no encoding, so it was read as Windows-1252. ' +
  'If names look garbled or are not found, save it as UTF-8. Addresses in ASCII are not affected.';

export interface BookText {
  text: string;
  /** Whether nothing said which encoding it has, so that letters outside ASCII may be wrong. */
  isAssumed: boolean;
}

export const isVcard = (text: string): boolean => /^\s*BEGIN:VCARD\s*$/im.test(text.slice(0, 1000));

/** What vCard 2.1 declares, as in `FN;CHARSET=SHIFT_JIS:`. */
export const charsetIn = (text: string): string | undefined => /charset="?([\w-]+)/i.exec(text)?.[1];

export function bookText(bytes: Buffer): BookText {
  const unicode = unicodeEncoding(bytes);
  if (unicode !== 'utf-8' || isUtf8(bytes)) return { text: textOf(bytes, unicode), isAssumed: false };
  const assumed = textOf(bytes, ASSUMED);
  const charset = isVcard(assumed) ? charsetIn(assumed) : undefined;
  const declared = charset && validTextOf(bytes, charset);
  return declared && isVcard(declared) ? { text: declared, isAssumed: false } : { text: assumed, isAssumed: true };
}
