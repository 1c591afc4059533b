import type { Page } from '../../core/api/views.ts';
import { blocks, layout, para, type Line } from '../render/layout.ts';
import { dim } from '../render/paint.ts';

const WIDEST = 100;

/** A person can be asked, and a line can be redrawn. */
export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && process.env.TERM !== 'dumb';
}

/** Wraps for a terminal only: in a pipe, a line stays whole for `grep`. */
export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(layout(lines, stream.isTTY ? Math.min(stream.columns || 80, WIDEST) : Infinity));
}

function escaped(character: string): string {
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}

/** One line. Characters that a terminal would act on are escaped, which leaves the value the same. */
export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value).replaceAll(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escaped)}\n`;
}

export function printJson(value: unknown): void {
  process.stdout.write(jsonLine(value));
}

/** Waits until the text has been taken. False if the reader has left. */
export function write(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}

/** A command's result, for a program or for a person. */
export function show({ json }: { json?: boolean }, value: unknown, render: () => Line[]): void {
  if (json) printJson(value);
  else print(render());
}

/** A list, or the words for an empty one. A list that was cut short says so. */
export function showList<Item>(
  options: { json?: boolean },
  page: Page<Item>,
  none: string,
  render: (items: Item[]) => Line[],
): void {
  const more = page.next === null ? [] : [para(dim('There are more. Raise --limit to see them.'))];
  show(options, page, () => (page.items.length === 0 ? [para(none)] : blocks(render(page.items), more)));
}
