import { styleText } from 'node:util';

function hasColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR !== undefined) return !['0', 'false'].includes(FORCE_COLOR);
  return process.stdout.isTTY && process.stderr.isTTY && TERM !== 'dumb';
}

export type Paint = (text: string) => string;

function paint(format: Parameters<typeof styleText>[0]): Paint {
  return (text) => (text !== '' && hasColour() ? styleText(format, text, { validateStream: false }) : text);
}

// Colour only ever repeats what a word or a symbol already says.
export const bold = paint('bold');
export const dim = paint('dim');
export const red = paint('red');
export const green = paint('green');
export const yellow = paint('yellow');
export const cyan = paint('cyan');
