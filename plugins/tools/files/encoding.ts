// Between a file's bytes and its characters. An encoding that is not Unicode is used only where someone has named it.
// What is read here is written back, so both ways go through iconv-lite: the platform can write only UTF-8.
import { isAscii, isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { z } from 'zod';
import { markedEncoding, unicodeEncoding } from '../../../core/document/text.ts';
import { quote } from '../../../core/errors/problem.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';

/** The encodings that the call and the pack have named. */
export interface Named {
  call: string | undefined;
  pack: string | undefined;
}

const isUtf16 = (name: string): boolean => /^utf-?16-?[lb]e$/i.test(name);

/** The library also knows `base64`, `hex` and `utf-7`, which the sample rules out. */
function isEncoding(name: string): boolean {
  const sample = 'a+\\~\n';
  return iconv.encodingExists(name) && (isUtf16(name) || iconv.encode(sample, name).toString('latin1') === sample);
}

export const encodingSchema = z
  .string()
  .refine(isEncoding, 'This is not a known encoding.\nWrite one such as utf-8, utf-16le, windows-1252 or shift_jis.');

export const encodingField = encodingSchema
  .optional()
  .describe('Such as windows-1252 or shift_jis. Needed only for a file that is not Unicode');

/** ISO-2022-JP and its kin spell their characters with ASCII's bytes, after an escape such as this one. */
const shiftsOutOfAscii = (bytes: Buffer): boolean => isAscii(bytes) && bytes.includes('\x1B$');

/** Undefined if the file is not Unicode and no encoding was named. */
function encodingOf(bytes: Buffer, { call, pack }: Named): string | undefined {
  const stated = markedEncoding(bytes) ?? call;
  if (stated) return stated;
  const unicode = unicodeEncoding(bytes);
  if (unicode !== 'utf-8') return unicode;
  // Plain ASCII fits the pack's encoding as well as UTF-8, and what is added to it should be like its neighbours.
  if (isAscii(bytes) && pack && !isUtf16(pack)) return pack;
  return isUtf8(bytes) ? 'utf-8' : pack;
}

const charactersOf = (bytes: Buffer, encoding: string): string => iconv.decode(bytes, encoding, { stripBOM: false });

/** Undefined for a file that is not text. Throws for text that cannot be read without a guess. */
export function decode(bytes: Buffer, path: string, named: Named): { raw: string; encoding: string } | undefined {
  const encoding = encodingOf(bytes, named);
  if (bytes.includes(0) && !isUtf16(encoding ?? '')) return undefined;
  if (shiftsOutOfAscii(bytes) && !isUtf16(encoding ?? '')) {
    throw new NotApplied(`${path} is in an ISO 2022 encoding, which is not supported. Save it as UTF-8 first.`);
  }
  if (!encoding) {
    throw new NotApplied(
      `${path} is not Unicode, and its encoding is never guessed. Give \`encoding\`, such as windows-1252 or shift_jis.`,
    );
  }
  const raw = charactersOf(bytes, encoding);
  if (isUtf16(encoding) && (bytes.length % 2 === 1 || /[\0\p{Cs}]/u.test(raw))) return undefined;
  // The library gives U+FFFD for bytes that it cannot read, but a file may also hold that character.
  if (raw.includes('\uFFFD') && !(fits('\uFFFD', encoding) && iconv.encode(raw, encoding).equals(bytes))) {
    throw new NotApplied(`${path} is not valid ${encoding}. Give the \`encoding\` that it was saved in.`);
  }
  return { raw, encoding };
}

function fits(text: string, encoding: string): boolean {
  // A code page's unassigned bytes are read as U+FFFD, so it would seem to have that character.
  const bytes = iconv.encode(text, encoding);
  return charactersOf(bytes, encoding) === text && !(text === '\uFFFD' && bytes.length === 1);
}

/** Throws where the library would write `?` or a look-alike. */
export function encode(raw: string, encoding: string, path: string): Buffer {
  const bytes = iconv.encode(raw, encoding);
  if (charactersOf(bytes, encoding) === raw && !raw.includes('\uFFFD')) return bytes;
  const foreign = [...new Set(raw)].find((character) => !fits(character, encoding));
  if (foreign === undefined) return bytes;
  throw new NotApplied(`${path} is in ${encoding}, so it cannot hold ${quote(foreign)}. Use another character.`);
}

/** Some encodings have two codes for one character. Writing such a file back would change lines that no diff shows. */
export function requireReversible(bytes: Buffer, encoding: string, path: string): void {
  if (iconv.encode(charactersOf(bytes, encoding), encoding).equals(bytes)) return;
  throw new NotApplied(`Saving ${path} as ${encoding} would change bytes outside the edit. Save it as UTF-8 first.`);
}
