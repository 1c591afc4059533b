import { visibleLine } from './visible.ts';

/** What a spreadsheet would read as the start of a formula, full-width forms included. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;

function cell(value: unknown): string {
  if (value === null || value === undefined) return '';
  const isWords = Array.isArray(value) && value.every((item) => typeof item === 'string');
  const text = visibleLine(typeof value === 'string' ? value : isWords ? value.join(' ') : JSON.stringify(value));
  const inert = FORMULA.test(text) ? `'${text}` : text;
  // A semicolon is quoted too, since it is the separator in many locales.
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** One RFC 4180 row, in which text stays text. */
export function csvRow(values: readonly unknown[]): string {
  return `${values.map(cell).join(',')}\r\n`;
}
