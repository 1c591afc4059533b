import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findExpressions, formatReference, parseReference, substitute } from '../../core/plan/references.ts';
import { toJson, valueAt, type Json } from '../../core/values/json.ts';
import { RUNS, soup } from './text.ts';

const source = soup('{{', '}}', '{', '}', '{{a.b}}', '{{ a }}', 'a', '.', '0', '__proto__', '$&', "$'");
const key = fc.constantFrom('$ref', '$text', 'to', '__proto__', 'constructor');
const { tree } = fc.letrec<{ tree: unknown }>((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(source, fc.jsonValue({ maxDepth: 1 })),
    fc.record({ $ref: fc.oneof(fc.constant('a.b.0'), source) }),
    fc.record({ $text: source }),
    fc.array(tie('tree'), { maxLength: 3 }),
    fc.dictionary(key, tie('tree'), { maxKeys: 3 }),
  ),
}));

it('a reference that is read is written back as the same reference', () => {
  const property = fc.property(soup('a', 'step_1', '.', '.', '0', '-'), (text) => {
    const reference = parseReference(text);
    expect(reference && parseReference(formatReference(reference))).toEqual(reference);
  });
  fc.assert(property, RUNS);
});

it('parameters that pass the check read exactly the references that it found, whatever those yield', () => {
  const property = fc.property(tree, tree, (given, yielded) => {
    const parameters = toJson(given);
    const { expressions, problems } = findExpressions(parameters);
    expect(problems.filter(({ message, remedy }) => !message || !remedy)).toEqual([]);
    if (problems.length > 0) return;
    const read: unknown[] = [];
    const filled = substitute(parameters, (reference) => (read.push(reference), toJson(yielded)));
    expect(read).toEqual(expressions.flatMap(({ references }) => references));
    const whole = expressions.filter(({ kind }) => kind === '$ref').map(({ at }) => valueAt(filled, at));
    expect(JSON.stringify(whole)).toBe(JSON.stringify(whole.map(() => toJson(yielded))));
  });
  fc.assert(property, RUNS);
});

it('a template takes in a value as it is, even one that looks like a template or a replacement pattern', () => {
  const words = fc.string().filter((text) => !/[{}]/.test(text));
  const property = fc.property(words, words, source, (before, after, value) => {
    expect(substitute({ $text: `${before}{{a.b}}${after}` }, () => value)).toBe(before + value + after);
  });
  fc.assert(property, RUNS);
});

it('a path reaches only what the result holds', () => {
  const inside = (value: Json): Json[] => [
    value,
    ...(typeof value === 'object' && value ? Object.values(value).flatMap(inside) : []),
  ];
  const path = fc.array(fc.oneof(key, fc.constantFrom('0', '1', '-1', 'length', 'toString', 'prototype')), {
    maxLength: 3,
  });
  const property = fc.property(tree, path, (given, keys) => {
    const result = toJson(given);
    expect([undefined, ...inside(result)].includes(valueAt(result, keys))).toBe(true);
  });
  fc.assert(property, RUNS);
});
