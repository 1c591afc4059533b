// A field as a person fills it in, in a question's form or in an edit: what it is called, takes and starts with.
import { choicesOf, type Form, type FormField } from '../../tool/form.ts';
import { asText, type Json } from '../../values/json.ts';
import { visible } from '../../values/visible.ts';
import { describeField } from '../form.ts';
import { spell, spellingOf, type Spelling } from './spelling.ts';

/** What is typed or chosen. A list and several choices have a text for each item. Null leaves the field out. */
export type Entry = string | string[] | null;

/** `text` can have line breaks, and a `line`, such as an address, cannot. A `list` is of texts. */
export type Control = 'text' | 'line' | 'date' | 'number' | 'choice' | 'choices' | 'list' | 'json';

export interface Option {
  value: Json;
  label: string;
}

/** What a schema says of a field. */
export interface Takes {
  name: string;
  title?: string | undefined;
  description?: string | undefined;
  isRequired: boolean;
  control: Control;
  /** The entry of each is its value as text. */
  choices: Option[];
  /** What is checked before anything is sent. */
  rules: FormField | undefined;
  /** Empty text or an empty list is a value of its own, which is not the same as leaving the field out. */
  mayBeEmpty: boolean;
}

export interface Blank extends Takes {
  label: string;
  /** Its description, and what it takes where the control does not show that. */
  hint: string;
  initial: Entry;
  spelling: Spelling;
}

export const YES_OR_NO: Option[] = [
  { value: true, label: 'Yes' },
  { value: false, label: 'No' },
];

export const FORMATS: Record<string, string> = {
  text: '',
  email: 'an e-mail address',
  uri: 'an address such as https://example.com',
  date: 'a date such as 2027-03-14',
  'date-time': 'a time such as 2027-03-14T09:00:00Z',
};

/** JSON in which no character can hide. */
function plainJson(value: Json): string {
  const escaped = (character: string): string =>
    character.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const json = JSON.stringify(value, null, JSON.stringify(value).length > 60 ? 2 : 0);
  return json.replaceAll(/[^ -~]/gu, (character) =>
    visible(character) === character ? character : escaped(character),
  );
}

function entryOf(control: Control, value: Json | undefined, spelling: Spelling): Entry {
  if (value === undefined || value === null) return null;
  if (control === 'json') return plainJson(value);
  const isChosen = control === 'choice' || control === 'choices';
  const textOf = (each: Json): string => (isChosen ? asText(each) : spell(asText(each), spelling));
  if (control === 'list' || control === 'choices') return (Array.isArray(value) ? value : [value]).map(textOf);
  return textOf(value);
}

/** A browser's one-line field drops line breaks, and its date field shows nothing of a text that is not a date. */
function controlFor(control: Control, start: Json | undefined): Control {
  if (typeof start !== 'string') return control;
  if (start.includes('\n') && ['line', 'date', 'number'].includes(control)) return 'text';
  return control === 'date' && !/^\d{4}-\d\d-\d\d$/.test(start) ? 'line' : control;
}

function wordsFor(control: Control, rules: FormField | undefined): string {
  if (control === 'json') return 'as JSON';
  if (!rules || control === 'choice' || control === 'choices' || control === 'list') return '';
  return FORMATS[describeField(rules)] ?? describeField(rules);
}

/** The field, filled in with `start`. */
export function blankOf(takes: Takes, start: Json | undefined): Blank {
  const { name, title, description, isRequired, rules } = takes;
  const control = controlFor(takes.control, start);
  const isTyped = control !== 'json' && takes.choices.length === 0;
  const spelling = spellingOf(isTyped ? [start].flat().filter((each) => typeof each === 'string') : []);
  const escapes = spelling.hasEscapes && 'each \\u{…} stands for a character that does not show';
  const words = [wordsFor(control, rules), escapes].filter(Boolean).join('; ');
  return {
    ...takes,
    control,
    label: (title || name) + (isRequired ? '' : ' (optional)'),
    hint: description && words ? `${description} (${words})` : (description ?? words),
    initial: entryOf(control, start, spelling),
    spelling,
  };
}

function controlOf(field: FormField): Control {
  if (field.type === 'array') return 'choices';
  if (field.type === 'boolean' || choicesOf(field).length > 0) return 'choice';
  if (field.type !== 'string') return 'number';
  return field.format === undefined ? 'text' : field.format === 'date' ? 'date' : 'line';
}

/** The fields of a question's form, filled in with their defaults. One that is left empty has no answer. */
export function blanksOf({ properties, required = [] }: Form): Blank[] {
  return Object.entries(properties).map(([name, field]) => {
    const { title, description } = field;
    const choices = field.type === 'boolean' ? YES_OR_NO : choicesOf(field);
    const takes = { name, title, description, control: controlOf(field), choices, rules: field };
    return blankOf({ ...takes, isRequired: required.includes(name), mayBeEmpty: false }, field.default);
  });
}
