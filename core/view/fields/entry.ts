// The value that an entry stands for, and what is wrong with it.
import { complaintOf, readInput } from '../../plan/bounds.ts';
import { checkAnswer } from '../../tool/form.ts';
import { INEXACT } from '../../values/bounds.ts';
import { asText, type Json, type JsonObject } from '../../values/json.ts';
import { isExact } from '../../values/scan.ts';
import { describeField } from '../form.ts';
import { FORMATS, type Blank, type Entry } from './blank.ts';
import { unspell } from './spelling.ts';

const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** What was entered in the field, or else what it started with. */
export function entryIn(entries: ReadonlyMap<string, Entry>, { name, initial }: Blank): Entry {
  const entry = entries.get(name);
  return entry === undefined ? initial : entry;
}

/** Text that is not of the field's type stays text, for the check to complain of. Undefined leaves the field out. */
export function valueOf(blank: Blank, entry: Entry): Json | undefined {
  const { control, choices, spelling, isRequired, mayBeEmpty } = blank;
  const read = (text: string): Json =>
    choices.length > 0 ? (choices.find(({ value }) => asText(value) === text)?.value ?? text) : unspell(text, spelling);
  if (entry === null) return control === 'choices' && isRequired ? [] : undefined;
  if (Array.isArray(entry)) {
    const items = control === 'list' ? entry.filter((item) => item !== '') : entry;
    return items.length > 0 || isRequired || mayBeEmpty ? items.map(read) : undefined;
  }
  const text = entry.trim();
  if (text === '' && !mayBeEmpty && !choices.some(({ value }) => value === entry)) return undefined;
  if (control === 'number' && NUMBER.test(text) && isExact(text)) return Number(text);
  const json = control === 'json' ? readInput(entry) : undefined;
  return json?.ok ? json.value : read(entry);
}

export function answerOf(filled: readonly (readonly [Blank, Entry])[]): JsonObject {
  return Object.fromEntries(
    filled.flatMap(([blank, entry]) => {
      const value = valueOf(blank, entry);
      return value === undefined ? [] : [[blank.name, value]];
    }),
  );
}

function bounds(least: number | undefined, most: number | undefined): string {
  if (least !== undefined && most !== undefined) return least === most ? `${least}` : `${least} to ${most}`;
  return least !== undefined ? `at least ${least}` : most !== undefined ? `at most ${most}` : '';
}

function remedyFor({ rules, control }: Blank): string {
  if (rules?.type === 'array') return `Choose ${bounds(rules.minItems, rules.maxItems) || 'any'} of these.`;
  if (!rules || control === 'choice') return 'Choose one.';
  if (rules.type !== 'string') return `Write a ${describeField(rules)}.`;
  const length = bounds(rules.minLength, rules.maxLength);
  const unit = (rules.maxLength ?? rules.minLength) === 1 ? 'character' : 'characters';
  return `Write ${[FORMATS[rules.format ?? 'text'], length && `${length} ${unit}`].filter(Boolean).join(', in ')}.`;
}

/** By the same check as the server makes of a form's answer. */
export function faultIn(blank: Blank, entry: Entry): string | undefined {
  const { name, rules, control, isRequired } = blank;
  const value = valueOf(blank, entry);
  if (value === undefined) return !isRequired ? undefined : control === 'choice' ? 'Choose one.' : 'Fill this in.';
  const text = typeof entry === 'string' ? entry.trim() : '';
  if (control === 'json') return complaintOf(readInput(text), 'Write JSON, such as 42, "text" or ["a", "b"].');
  if (control === 'number' && NUMBER.test(text) && !isExact(text)) return `${INEXACT.message} Write fewer digits.`;
  const isFit = !rules || checkAnswer({ type: 'object', properties: { [name]: rules } }, { [name]: value }).ok;
  return isFit ? undefined : remedyFor(blank);
}
