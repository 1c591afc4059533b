import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { withAssignment } from '../../cli/options/patch.ts';
import type { RequestItem } from '../../core/api/requests.ts';
import { shapeOf } from '../../core/tool/catalogue.ts';
import type { JsonObject } from '../../core/values/json.ts';
import { visible } from '../../core/values/visible.ts';
import { blanksOf, type Entry } from '../../core/view/fields/blank.ts';
import { decisionOf, faultInDraft, mergesUnseen } from '../../core/view/fields/draft.ts';
import { answerOf } from '../../core/view/fields/entry.ts';
import { parameterBlanks } from '../../core/view/fields/parameters.ts';
import { spell, spellingOf, unspell } from '../../core/view/fields/spelling.ts';

test('any text can be shown with nothing hidden, and comes back the same around what is typed', () => {
  const pieces = ['a', ' ', '\t', '\n', '\r', '\r\n', '\\', 'u{a}', '\\u{202e}', '\u202e', '\u001b', '\u{e0041}', '😀'];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces) }), (text) => {
      const spelling = spellingOf([text]);
      const shown = spell(text, spelling);
      expect(visible(shown)).toBe(shown);
      expect(unspell(`<${shown}>`, spelling)).toBe(`<${text}>`);
    }),
    { numRuns: 3000 },
  );
});

const input = z.object({
  text: z.string(),
  note: z.string().nullish(),
  count: z.int().positive().max(9).optional(),
  pin: z.number().optional(),
  on: z.boolean().optional(),
  size: z.literal([1, 2]).optional(),
  kind: z.enum(['a', 'b']).meta({ id: 'FieldKind' }).optional(),
  days: z.array(z.enum(['mon', 'tue'])).optional(),
  tags: z.array(z.string()).optional(),
  to: z.union([z.string(), z.array(z.string())]).optional(),
  when: z.iso.date().optional(),
  place: z.object({ city: z.string(), key: z.string() }).optional(),
});
const parameters = {
  text: 'a\r\nb',
  note: 'n',
  pin: '[masked:secret]',
  tags: '[masked:secret]',
  to: 'sam',
  place: { city: 'Oslo', key: '[masked:secret]' },
};
const blanks = parameterBlanks(parameters, shapeOf(input, 'input'));
const draftWith = (entries: Record<string, Entry>) => ({
  item: { step: 's', parameters } as unknown as RequestItem,
  blanks,
  entries: new Map(Object.entries(entries)),
});

test("each parameter gets the control that its schema's type asks for", () => {
  expect(Object.fromEntries(blanks.map(({ name, control }) => [name, control]))).toEqual({
    text: 'text',
    note: 'text',
    count: 'number',
    pin: 'number',
    on: 'choice',
    size: 'choice',
    kind: 'choice',
    days: 'choices',
    tags: 'list',
    to: 'list',
    when: 'date',
    place: 'json',
  });
});

test.each<[Record<string, Entry>, JsonObject | undefined]>([
  [{ text: 'a\nb', to: ['sam', ''], count: '' }, undefined],
  [{ text: 'a\nb\n\tc ' }, { text: 'a\r\nb\r\n\tc ' }],
  [{ note: 'C:\\u{41}\\r\\n' }, { note: 'C:\\u{41}\\r\\n' }],
  [
    { text: '', note: '' },
    { text: '', note: '' },
  ],
  [{ note: null }, { note: null }],
  [
    { count: '07', pin: '.5', on: 'false', size: '2' },
    { pin: 0.5, count: 7, on: false, size: 2 },
  ],
  [
    { to: ['kim'], tags: ['x'], days: [] },
    { to: 'kim', tags: ['x'], days: [] },
  ],
  [{ to: ['sam', 'kim', ''] }, { to: ['sam', 'kim'] }],
  [{ place: '{"city": "Bergen", "key": "[masked:secret]"}' }, { place: { city: 'Bergen' } }],
])('the entries %j send the patch %j', (entries, patch) => {
  const draft = draftWith(entries);
  expect(blanks.flatMap((blank) => faultInDraft(draft, blank) ?? [])).toEqual([]);
  expect(decisionOf([draft])?.parameters).toEqual(patch);
});

test.each<[string, Entry, string]>([
  ['count', '0', 'Write a whole number, 1 or more, 9 or less.'],
  ['pin', '9007199254740993', 'cannot be held exactly'],
  ['place', '{city}', 'Write JSON'],
  ['tags', ['[masked:secret]', 'x'], 'is not the real value'],
])('%s does not take %j', (name, entry, fault) => {
  const blank = blanks.find((each) => each.name === name)!;
  expect(faultInDraft(draftWith({ [name]: entry }), blank)).toContain(fault);
});

test("a form's default is answered as it is, whatever it holds", () => {
  const written = 'one\r\n\ttwo\u200b ';
  const [blank] = blanksOf({ type: 'object', properties: { text: { type: 'string', default: written } } });
  expect(answerOf([[blank!, blank!.initial]])).toEqual({ text: written });
});

test('an object that is masked whole is not merged with one that was meant to replace it', () => {
  const shown = { headers: '[masked:secret]', options: { auth: '[masked:secret]', mode: 'fast' } };
  expect(mergesUnseen(shown.options, { auth: { user: 'new' } })).toBe(true);
  expect(mergesUnseen(shown.options, { auth: 'new', mode: 'slow' })).toBe(false);
  const schema = { type: 'object', properties: { headers: { type: 'object' } } };
  expect(() => withAssignment({}, 'headers={"c":"new"}', shown, schema)).toThrow('hidden keys would stay');
  expect(withAssignment({}, 'headers.c=new', shown, schema)).toEqual({ headers: { c: 'new' } });
});
