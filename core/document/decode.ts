import { MAX_BYTES } from '../values/bounds.ts';
import { Fault, tooLarge } from './fault.ts';

/** No longer file can be within the limit, even as UTF-16 with a byte order mark, so a reader may stop past this. */
export const MAX_FILE_BYTES = 2 * MAX_BYTES + 2;

/** By the byte order mark or, as YAML 1.2 section 5.2 has it, by the zero byte of an ASCII first character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  return 'utf-8';
}

function textOf(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** The text, with no byte order mark and with line feeds only. */
export function decode(bytes: Uint8Array): string {
  const oversize = (): Fault => tooLarge(0, 'The file is', 'Split it, or pass large content by reference.');
  if (bytes.length > MAX_FILE_BYTES) throw oversize();
  const text = textOf(bytes)?.replaceAll(/\r\n?/g, '\n');
  if (text === undefined || text.includes('\0')) {
    throw new Fault(0, 'The file is not UTF-8 or UTF-16 text.', 'Save it as UTF-8.');
  }
  if (new TextEncoder().encode(text).length > MAX_BYTES) throw oversize();
  return text;
}
