import { textOf } from '../../../core/document/text.ts';
import { bookText, charsetIn } from './book-text.ts';
import type { Entry } from './entry.ts';

interface Line {
  name: string;
  parameters: string;
  value: string;
}

/** Joins folded lines, and the soft line breaks of quoted-printable, which phones write in vCard 2.1. */
function unfold(text: string): string[] {
  const lines: string[] = [];
  for (const line of text.split(/\r*\n|\r/)) {
    const last = lines.at(-1) ?? '';
    if (last.endsWith('=') && /^[^:]*quoted-printable/i.test(last)) lines.splice(-1, 1, last.slice(0, -1) + line);
    else if (/^[ \t]/.test(line) && last !== '') lines.splice(-1, 1, last + line.slice(1));
    else lines.push(line);
  }
  return lines;
}

function parseLine(line: string): Line {
  const [head = '', name = '', parameters = ''] =
    /^\s*(?:[\w-]+\.)?([\w-]+)((?:;(?:[^":]|"[^"]*")*)?):/.exec(line) ?? [];
  return { name: name.toUpperCase(), parameters, value: line.slice(head.length) };
}

function partsOf({ parameters, value }: Line): string[] {
  const charset = charsetIn(parameters);
  const text = /quoted-printable/i.test(parameters)
    ? value.replaceAll(/(?:=[\da-f]{2}|[ -<>-~])+/gi, (run) => {
        const spelt = run.replaceAll(/=([\da-f]{2})/gi, (_, hex: string) => String.fromCodePoint(parseInt(hex, 16)));
        const bytes = Buffer.from(spelt, 'latin1');
        return charset === undefined ? bookText(bytes).text : textOf(bytes, charset);
      })
    : value;
  return text
    .split(/(?<!\\);/)
    .map((part) => part.replaceAll(/\\(.)/g, (_, next: string) => (/n/i.test(next) ? ' ' : next)));
}

function entryOf(card: Line[]): Entry {
  const first = (name: string): string[] => card.filter((line) => line.name === name).map(partsOf)[0] ?? [];
  const [family = '', given = '', middle = ''] = first('N');
  const names = [first('FN').join(';'), `${given} ${middle} ${family}`, first('ORG')[0]];
  const isPreferred = ({ parameters }: Line): number => Number(/\bpref\b(?!=(?!"?1\b))/i.test(parameters));
  const emails = card.filter(({ name }) => name === 'EMAIL').toSorted((a, b) => isPreferred(b) - isPreferred(a));
  return { name: names.find((name) => name?.trim()) ?? '', addresses: emails.flatMap(partsOf) };
}

/** Versions 2.1, 3.0 and 4.0. */
export function readVcards(text: string): Entry[] {
  const cards: Line[][] = [];
  let open = false;
  for (const line of unfold(text).map(parseLine)) {
    if (!/^(BEGIN|END)$/.test(line.name) || line.value.trim().toUpperCase() !== 'VCARD') cards.at(-1)?.push(line);
    else if ((open = line.name === 'BEGIN')) cards.push([]);
  }
  if (open) throw new Error('Its last card has no END:VCARD, so the file is cut short.');
  return cards.map(entryOf);
}
