import { isUtf8 } from 'node:buffer';

/** One person in an address book, as the file has them. */
export interface Entry {
  name: string;
  addresses: string[];
}

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  // Outlook and Excel write the system's code page without saying so.
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

export function decodeText(bytes: Buffer, encoding: string = encodingOf(bytes)): string {
  // As a stream, because some versions of Node otherwise read windows-1252 as Latin-1.
  const decoder = new TextDecoder(encoding);
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}
