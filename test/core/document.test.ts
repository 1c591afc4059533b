import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { parseDocument } from '../../core/document/parse.ts';

function read(source: string | Uint8Array) {
  const result = parseDocument(Buffer.from(source));
  if (!result.ok) throw new Error(JSON.stringify(result));
  return result.document;
}

function refused(source: string | Uint8Array) {
  const result = parseDocument(Buffer.from(source));
  if (result.ok) throw new Error('The document was accepted');
  return result;
}

const YAML = `steps:
  - tool: email.send
    parameters:
      to: [a@example.com, 7]
      x.y: { z: é😀 }
      body: |
        one
        two
`;

describe('a document', () => {
  const crlf = YAML.replaceAll('\n', '\r\n');
  it.each([
    ['a byte order mark', Buffer.from(`\ufeff${YAML}`)],
    ['CRLF', Buffer.from(crlf)],
    ['UTF-16LE', Buffer.from(`\ufeff${crlf}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${crlf}`, 'utf16le').swap16()],
    ['UTF-16 and no mark', Buffer.from(YAML, 'utf16le')],
  ])('saved with %s has the same value and places', (_name, bytes) => {
    expect(read(bytes).value).toEqual(read(YAML).value);
    expect(read(bytes).locate('steps.0.parameters.to.1')).toEqual({ line: 4, column: 27 });
  });

  it('places a field at its key, and a missing one at the nearest place above', () => {
    const document = read(YAML);
    expect(document.locate('steps.0.tool')).toEqual({ line: 2, column: 5 });
    expect(document.locate('steps.0.parameters.x.y.z')).toEqual({ line: 5, column: 14 });
    expect(document.locate('steps.0.parameters.subject')).toEqual({ line: 3, column: 5 });
    expect(document.locate('')).toEqual({ line: 1, column: 1 });
  });

  it('places the values of JSON', () => {
    const document = read('{\n\t"a\\"]": "}\\\\",\n\t"steps": [1, {"tool": null}]\n}');
    expect(document.locate('steps.1.tool')).toEqual({ line: 3, column: 16 });
    expect(document.locate('steps.1.id')).toEqual({ line: 3, column: 15 });
  });

  it('tells keys apart, and places them, after escapes and long runs of blanks', () => {
    const blanks = ' '.repeat(100);
    const source = `{"a\\n1": "${'\\"'.repeat(3000)}",${blanks}\n"a\\t2": "${blanks}",\n${blanks}"b": 1}`;
    expect(read(source).locate('a\t2')).toEqual({ line: 2, column: 1 });
    expect(read(source).locate('b')).toEqual({ line: 3, column: 101 });
  });

  it('gives back any JSON value, written either way', () => {
    const exact = (value: unknown) => !/\d{16}/.test(JSON.stringify(value));
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 4 }).filter(exact), (generated) => {
        const json = JSON.stringify({ generated }, null, 1);
        expect(read(json).value).toEqual(JSON.parse(json));
        expect(read(stringify(JSON.parse(json), { defaultKeyType: 'QUOTE_DOUBLE' })).value).toEqual(JSON.parse(json));
      }),
    );
  });

  it('follows aliases and merges, and leaves dates and "no" as text', () => {
    const { value } = read('a: &a { x: no, y: 2026-01-31 }\nb: { <<: *a, x: 1 }\n__proto__: *a\n');
    expect(JSON.stringify(value)).toBe(
      '{"a":{"x":"no","y":"2026-01-31"},"b":{"x":1,"y":"2026-01-31"},"__proto__":{"x":"no","y":"2026-01-31"}}',
    );
  });

  it.each([
    ['a repeated YAML key', 'a: 1\nb: 2\na: 3\n', 3, 1, 'given twice'],
    ['a repeated JSON key', '{"a": 1,\n "\\u0061": 2}', 2, 2, 'given twice'],
    ['a tab', 'a:\n\tb: 1\n', 2, 1, 'Tabs'],
    ['a missing comma', '{"a": [1, 2]\n "b": 2}', 2, 2, 'Missing ,'],
    ['a second document', 'a: 1\n---\nb: 2\n', 2, 1, 'second document'],
    ['an alias of itself', 'a: &a [*a]\n', 1, 8, 'No anchor'],
    ['a tag', 'a: !!binary aGk=\n', 1, 4, 'tag'],
    ['a YAML number too long to hold', 'a: 12345678901234567890\n', 1, 4, 'exactly'],
    ['a JSON number too long to hold', '[1e999]', 1, 2, 'exactly'],
    ['Latin-1', Buffer.from('a: caf\xe9\n', 'latin1'), 1, 1, 'UTF-8'],
  ])('reports %s with its place', (_name, source, line, column, words) => {
    const { code, problems } = refused(source);
    expect(code).toBe('malformed');
    expect(problems[0]).toMatchObject({ line, column, message: expect.stringContaining(words) });
  });

  const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
  const doubling = Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join('\n');
  it.each([
    ['too many bytes', `a: ${'x'.repeat(10 * 2 ** 20)}`, '10 MiB'],
    ['deep JSON', nested(65), '64 levels'],
    ['very deep JSON', nested(200_000), '64 levels'],
    ['deep YAML', `a: ${nested(64)}`, '64 levels'],
    ['very deep YAML', `${'- '.repeat(200_000)}x`, '64 levels'],
    ['depth made of aliases', `a: &a ${nested(40)}\nb: ${'['.repeat(40)}*a${']'.repeat(40)}`, '64 levels'],
    ['aliases that multiply', `a0: &a0 x\n${doubling}`, 'aliases'],
  ])('refuses %s, naming the limit', (_name, source, limit) => {
    expect(refused(source)).toMatchObject({
      code: 'too_large',
      problems: [{ message: expect.stringContaining(limit) }],
    });
  });

  it('accepts what is just within the limits', () => {
    expect(read(nested(64)).value).toHaveLength(1);
    expect(read(`a: ${'['.repeat(63)}1${']'.repeat(63)}`).value).toHaveProperty('a');
    expect(read(`["${'x'.repeat(10 * 2 ** 20 - 4)}"]`).value).toHaveLength(1);
    expect(read(`[${' '.repeat(10 * 2 ** 20 - 2)}]`).value).toEqual([]);
  });
});
