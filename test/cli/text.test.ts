import { execFileSync } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'fast-string-width';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { withAssignment } from '../../cli/options/patch.ts';
import { jsonLine } from '../../cli/process/output.ts';
import { hintFor } from '../../cli/render/hint.ts';
import { layout, para } from '../../cli/render/layout.ts';
import { logLine } from '../../cli/render/log.ts';
import { parameterLines } from '../../cli/render/values.ts';
import { collect } from '../../core/api/pages.ts';
import { csvRow } from '../../core/values/csv.ts';
import { mergePatch, type JsonObject } from '../../core/values/json.ts';

const ACTED_ON = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069\u2028\u2029]/u;
const nasty = fc.string({
  unit: fc.constantFrom(...'a "\',;=+-@\n\r\t\u001b[\u009b\u202e\u2028\u0007日'.split('')),
  maxLength: 30,
});

test('no name or value can act on the terminal, or start a line of its own', () => {
  const check = fc.property(nasty, nasty, (name, text) => {
    const printed = layout(parameterLines({ [name]: text, list: [text, { text }] }), 200);
    expect(printed).not.toMatch(ACTED_ON);
    expect(printed.match(/^\S/gm)).toHaveLength(2);
  });
  fc.assert(check, { seed: 1 });
});

test('JSON output is escaped for a terminal and keeps its value', () => {
  const check = fc.property(nasty, (text) => {
    expect(jsonLine(text)).not.toMatch(ACTED_ON);
    expect(JSON.parse(jsonLine(text))).toBe(text);
  });
  fc.assert(check, { seed: 1 });
});

test('text wraps under its own start, by the width it takes on screen', () => {
  const rows = layout([para(`${'日本語 '.repeat(20)}${'x'.repeat(90)}`, 'Label  ')], 40)
    .trimEnd()
    .split('\n');
  expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(40);
  expect(rows.slice(1).filter((row) => !row.startsWith('       '))).toEqual([]);
});

test.each([
  ['=1+1', "'=1+1"],
  ['+1', "'+1"],
  ['-1', "'-1"],
  ['@SUM(A1)', "'@SUM(A1)"],
  [' =1', "' =1"],
  ['＝1', "'＝1"],
  ['\t=1', String.raw`\t=1`],
  ['a\r=1', String.raw`a\u{d}=1`],
  ['a,"b"', '"a,""b"""'],
  ['a;=1', '"a;=1"'],
  [['=a', 'b'], "'=a b"],
  [null, ''],
  [false, 'false'],
])('the CSV cell for %j is %s', (value, cell) => {
  expect(csvRow([value, 3])).toBe(`${cell},3\r\n`);
});

test('a suggested command reaches the program as the same words', () => {
  vi.stubEnv('npm_command', undefined);
  const line = hintFor({ data: "my data/it's $HOME" })('status', '-odd', ['--follow']);
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' });
  expect(words).toBe("belayer\nstatus\n--follow\n--data\nmy data/it's $HOME\n--\n-odd\n");
});

test.each([
  ['-task', 'step', 'belayer release -- -task step'],
  ['task', '--step', 'belayer release -- task --step'],
  ['task', 'step', 'belayer release task step'],
])('a suggested command keeps the ids %s and %s in order, and neither is taken for an option', (task, step, line) => {
  vi.stubEnv('npm_command', undefined);
  expect(hintFor()('release', task, step)).toBe(line);
});

const current: JsonObject = { zip: '01234', cents: 1, to: ['a'], address: { city: 'Oslo', street: 'Storgata' } };

test.each<[string, JsonObject]>([
  ['zip=99999', { zip: '99999' }],
  ['cents=900', { cents: 900 }],
  ['note=a=b', { note: 'a=b' }],
  ['to=["b","c"]', { to: ['b', 'c'] }],
  ['address.city=Bergen', { address: { city: 'Bergen', street: 'Storgata' } }],
  ['address={"city":"Bergen"}', { address: { city: 'Bergen' } }],
])('the edit %s changes just that', (change, changed) => {
  expect(mergePatch(current, withAssignment({}, change, current))).toEqual({ ...current, ...changed });
});

test.each([
  ['note=42', { note: '42' }],
  ['note=', { note: '' }],
  ['pin=1234', { pin: 1234 }],
  ['to=["a", "b"]', { to: ['a', 'b'] }],
  ['to=7', { to: '7' }],
])("the edit %s is read by the tool's schema", (change, patch) => {
  const properties = { note: { type: 'string' }, pin: { type: 'integer' }, to: { type: ['string', 'array'] } };
  expect(withAssignment({}, change, { pin: '[masked:secret]', to: 'a' }, { type: 'object', properties })).toEqual(
    patch,
  );
});

test('an edit that is no assignment, or is inside a list, is refused', () => {
  expect(() => withAssignment({}, 'cents', current)).toThrow('Write NAME=VALUE');
  expect(() => withAssignment({}, 'to.0=b', current)).toThrow('Give the whole list');
});

test('a list is read to its last page, or to the limit', async () => {
  const all = Array.from({ length: 2500 }, (_, i) => i);
  const fetch = async ({ cursor = '0', limit }: { cursor?: string; limit: number }) => {
    const end = Number(cursor) + limit;
    return { items: all.slice(Number(cursor), end), next: end < all.length ? String(end) : null };
  };
  expect(await collect(fetch)).toEqual({ items: all, next: null });
  expect(await collect(fetch, 1001)).toEqual({ items: all.slice(0, 1001), next: '1001' });
});

test('a line of the log is one line of text, whatever a tool put in it', () => {
  const entry = { level: 40, time: 0, pid: 7, task: 'A', why: 'too slow', msg: 'one\ntwo\u202e' };
  const line = stripVTControlCharacters(logLine(JSON.stringify(entry)));
  expect(line).toMatch(/^\d\d:\d\d:\d\d warning one.+two.+ task=A why="too slow"\n$/);
  expect(line).not.toMatch(ACTED_ON);
});
