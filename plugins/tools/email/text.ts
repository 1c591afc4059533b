import { isUtf8 } from 'node:buffer';
import { utf16Of } from '../utf-16.ts';

function encodingOf(bytes: Buffer): string {
  // Outlook and Excel write the system's code page without saying so.
  return utf16Of(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
}

export function decodeText(bytes: Buffer, encoding: string = encodingOf(bytes)): string {
  // As a stream, because some versions of Node otherwise read windows-1252 as Latin-1.
  const decoder = new TextDecoder(encoding);
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}
