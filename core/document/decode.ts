import { MAX_BYTES } from '../values/bounds.ts';
import { Fault, tooLarge } from './fault.ts';
import { unicodeEncoding, validTextOf } from './text.ts';

/** No longer file can be within the limit, even as UTF-16 with a byte order mark, so a reader may stop past this. */
export const MAX_FILE_BYTES = 2 * MAX_BYTES + 2;

/** The text, with no byte order mark and with line feeds only. */
export function decode(bytes: Uint8Array): string {
  const oversize = (): Fault => tooLarge(0, 'The file is', 'Split it, or pass large content by reference.');
  if (bytes.length > MAX_FILE_BYTES) throw oversize();
  const text = validTextOf(bytes, unicodeEncoding(bytes))?.replaceAll(/\r\n?/g, '\n');
  if (text === undefined || text.includes('\0')) {
    throw new Fault(0, 'The file is not UTF-8 or UTF-16 text.', 'Save it as UTF-8.');
  }
  if (new TextEncoder().encode(text).length > MAX_BYTES) throw oversize();
  return text;
}
