// Text as an editor can hold it, and back. An editor has only line feeds, and shows nothing of a control character.
import { visible } from '../../values/visible.ts';

export interface Spelling {
  /** What a line break stands for. */
  newline: '\n' | '\r\n';
  /** Characters that would not show are written as in `\u{202e}`. Otherwise a backslash is only a backslash. */
  hasEscapes: boolean;
}

const ESCAPE = /\\u\{([\da-f]{1,5})\}/g;

/** The spelling in which these texts can be changed with no loss. Their commoner line ending is the line break. */
export function spellingOf(texts: readonly string[]): Spelling {
  const endings = texts.flatMap((text) => text.match(/\r?\n/g) ?? []);
  const newline = endings.filter((ending) => ending === '\r\n').length * 2 > endings.length ? '\r\n' : '\n';
  const lines = texts.flatMap((text) => text.split(newline));
  return { newline, hasEscapes: lines.some((line) => line.includes('\n') || visible(line) !== line) };
}

export function spell(text: string, { newline, hasEscapes }: Spelling): string {
  // Text that happens to look like an escape has its backslash spelt out, so that it is not read as one.
  const spellLine = (line: string): string => visible(line.replace(ESCAPE, '\\u{5c}u{$1}').replaceAll('\n', '\\u{a}'));
  const lines = text.split(newline);
  return (hasEscapes ? lines.map(spellLine) : lines).join('\n');
}

export function unspell(typed: string, { newline, hasEscapes }: Spelling): string {
  const text = typed.replaceAll('\n', newline);
  return hasEscapes ? text.replace(ESCAPE, (_, code: string) => String.fromCodePoint(parseInt(code, 16))) : text;
}
