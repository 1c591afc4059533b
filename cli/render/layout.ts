import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import { visible, visibleLine } from '../../core/values/visible.ts';
import { bold, cyan, dim } from './paint.ts';

/**
 * Text that wraps under its own start, so that nobody's words can pass for a label or a heading. A plain string is
 * never wrapped: that is for commands to copy and for tables.
 */
export type Line = string | { lead: string; hang: string; text: string };

const NARROWEST = 20;
/** A longer one gets a line of its own. */
const LONGEST_LABEL = 21;
/** Wrapping measures a whole row again for each word, and a word may be megabytes long. */
const PIECES = /.{1,2000}/gsu;

export function para(text: string, lead = '', hang: string = ' '.repeat(stringWidth(lead))): Line {
  return { lead, hang, text };
}

export function indent(margin: string, lines: Line[]): Line[] {
  return lines.map((line) =>
    typeof line === 'string' ? margin + line : para(line.text, margin + line.lead, margin + line.hang),
  );
}

/** The blocks that have something in them, with an empty line between. */
export function blocks(...all: Line[][]): Line[] {
  return all.filter((block) => block.length > 0).flatMap((block, i) => (i === 0 ? block : ['', ...block]));
}

/** Someone's text, safe to print, with its line feeds kept. */
export function prose(text: string): string {
  return visible(text).replaceAll('\t', '    ');
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}

/** The width of a column. A text past `limit` overflows it rather than pushing its neighbours aside. */
export function widest(texts: readonly string[], limit = Infinity): number {
  return texts
    .map((text) => stringWidth(text))
    .reduce((most, width) => (width > limit ? most : Math.max(most, width)), 0);
}

export type Field = readonly [label: string, text: string | null | undefined];

/** One label for several texts. */
export function each(label: string, texts: string[]): Field[] {
  return texts.map((text, i) => [i === 0 ? label : '', prose(text)]);
}

/** Labelled values in two columns. Those with no text are left out. */
export function fields(all: readonly Field[]): Line[] {
  const present = all.flatMap(([label, text]) => (text ? [{ label, text }] : []));
  const width = widest(
    present.map(({ label }) => label),
    LONGEST_LABEL,
  );
  return present.flatMap(({ label, text }) =>
    stringWidth(label) > width
      ? [para(dim(label)), para(text, ' '.repeat(width + 2))]
      : [para(text, `${pad(dim(label), width)}  `)],
  );
}

export function table(head: string[], rows: string[][]): Line[] {
  const all = [head.map(dim), ...rows];
  const widths = head.map((_, column) => widest(all.map((row) => row[column] ?? '')));
  return all.map((row) => row.map((cell, column) => pad(cell, widths[column] ?? 0)).join('  '));
}

/** What to type next, each under what it does. */
export function commands(all: readonly (readonly [purpose: string, command: string])[]): Line[] {
  return all.flatMap(([purpose, command]) => [para(`${purpose}:`), `  ${cyan(command)}`]);
}

export function heading(text: string): Line {
  return para(bold(visibleLine(text)));
}

function wrap(row: string, room: number): string[] {
  if (room === Infinity || stringWidth(row) <= room) return [row];
  const margin = /^ {0,12}/.exec(row)?.[0] ?? '';
  return (row.slice(margin.length).match(PIECES) ?? [])
    .flatMap((piece) => wrapAnsi(piece, room - margin.length, { hard: true }).split('\n'))
    .map((part) => margin + part);
}

export function layout(lines: readonly Line[], width = Infinity): string {
  const rows = lines.flatMap((line) => {
    if (typeof line === 'string') return [line];
    const room = Math.max(NARROWEST, width - stringWidth(line.lead));
    const parts = line.text.split('\n').flatMap((row) => wrap(row, room));
    return parts.map((part, i) => (i === 0 ? line.lead : line.hang) + part);
  });
  return rows.map((row) => `${row.trimEnd()}\n`).join('');
}
