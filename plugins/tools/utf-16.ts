/** By the byte order mark, or by the zero byte of an ASCII first character. Undefined if it is not UTF-16. */
export function utf16Of([first, second]: Uint8Array): 'utf-16be' | 'utf-16le' | undefined {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  return undefined;
}
