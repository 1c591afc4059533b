// The prompts for one field of a form or an edit.
import { asText } from '../../core/values/json.ts';
import { shortened } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import type { Blank, Entry } from '../../core/view/fields/blank.ts';
import type { Prompts, Typed } from './prompts.ts';

type Complaint = (entry: Entry) => string | undefined;

/** What is in `typed` under this prefix, by name. A field that is left out is kept there as a number. */
export function recalled(typed: Typed, prefix: string): Map<string, Entry> {
  const own = [...typed].filter(([key]) => key.startsWith(prefix));
  return new Map(own.map(([key, entry]) => [key.slice(prefix.length), typeof entry === 'number' ? null : entry]));
}

export function remember(typed: Typed, key: string, entry: Entry): void {
  typed.set(key, entry ?? 0);
}

/** Enter ends a text of one line. As in a shell, a backslash before it goes on to another line. */
async function askText(message: string, initial: string, ask: Prompts, complaint?: Complaint): Promise<string> {
  const inLines = (start: string): Promise<string> =>
    ask.write(`${message} (Tab and Enter when done)`, { initial: start, ...(complaint && { complaint }) });
  if (initial.includes('\n')) return inLines(initial);
  const goesOn = (text: string): boolean => text !== initial && text.endsWith('\\');
  const line = await ask.write(`${message} (\\ and Enter for another line)`, {
    initial,
    complaint: (text) => (goesOn(text) ? undefined : complaint?.(text)),
  });
  return goesOn(line) ? inLines(`${line.slice(0, -1)}\n`) : line;
}

async function askList(message: string, initial: string[], ask: Prompts): Promise<string[]> {
  for (let items = initial; ;) {
    const position = await ask.choose<number | null>(message, [
      { label: 'Done', value: null },
      ...items.map((item, value) => ({ label: `Change or remove ${shortened(visibleLine(item), 60)}`, value })),
      { label: 'Add one', value: items.length },
    ]);
    if (position === null) return items;
    const text = await askText('The item, or nothing to remove it', items[position] ?? '', ask);
    items = items.toSpliced(position, 1, ...(text === '' ? [] : [text]));
  }
}

async function askEntry(blank: Blank, entry: Entry, ask: Prompts, complaint: Complaint): Promise<Entry> {
  const { control, label, hint, isRequired } = blank;
  const message = visibleLine(hint ? `${label}: ${hint}` : label);
  const choices = blank.choices.map(({ value, label: words }) => ({ value: asText(value), label: visibleLine(words) }));
  if (control === 'choices' || control === 'list') {
    let [items, fault] = [Array.isArray(entry) ? entry : [], ''];
    do {
      const asked = `${message} ${fault}`.trimEnd();
      const before = items;
      const given = await (control === 'list' ? askList(asked, items, ask) : ask.pick(asked, choices, items));
      // Choices come back in the order offered, which would rearrange a list that was not changed.
      const kept = before.filter((item) => given.includes(item));
      items = control === 'list' ? given : [...new Set([...kept, ...given])];
      fault = complaint(items) ?? '';
    } while (fault !== '');
    return items;
  }
  if (control === 'choice') {
    const offered: { value: Entry; label: string }[] = isRequired
      ? choices
      : [{ value: null, label: 'Leave it blank' }, ...choices];
    const position = offered.findIndex(({ value }) => value === entry);
    return ask.choose(message, offered, Math.max(0, position));
  }
  const initial = typeof entry === 'string' ? entry : '';
  if (control === 'text' || initial.includes('\n')) return askText(message, initial, ask, complaint);
  return ask.write(message, { initial, complaint });
}

/** `faultOf` says what is wrong with an entry, or nothing. */
export async function askField(blank: Blank, entry: Entry, ask: Prompts, faultOf: Complaint): Promise<Entry> {
  const canBeEmpty = (given: Entry): boolean => given?.length === 0 && blank.mayBeEmpty && !blank.isRequired;
  const complaint: Complaint = (given) => {
    const fault = canBeEmpty(given) ? undefined : faultOf(given);
    return fault && visibleLine(fault);
  };
  const given = await askEntry(blank, entry, ask, complaint);
  if (!canBeEmpty(given)) return given;
  if (faultOf(given) !== undefined) return null;
  const ways = [
    { label: 'Leave it out', value: null },
    { label: 'Send it empty', value: given },
  ];
  return ask.choose(`${visibleLine(blank.label)} is empty`, ways, entry?.length === 0 ? 1 : 0);
}
