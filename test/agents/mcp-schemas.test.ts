import type { JsonObject, Tool } from 'belayer';
import { expect, test } from 'vitest';
import { formatProblem } from '../../core/errors/refusal.ts';
import { checkPlan } from '../../core/plan/check.ts';
import { shapeOf } from '../../core/tool/catalogue.ts';
import { inputOf } from '../../plugins/tools/mcp/input.ts';

const field = (x: JsonObject, more: JsonObject = {}): JsonObject => ({ type: 'object', properties: { x }, ...more });
const DRAFT_7 = { $schema: 'http://json-schema.org/draft-07/schema#' };
const TUPLE = { type: 'array', items: [{ type: 'string' }, { type: 'number' }] };
const TREE = { $defs: { tree: { type: 'array', items: { $ref: '#/$defs/tree' } } } };
const KINDS = {
  type: 'object',
  oneOf: [{ $ref: '#/$defs/sized' }, { $ref: '#/$defs/named' }],
  $defs: {
    sized: { properties: { kind: { const: 'sized' }, size: { type: 'number' } }, required: ['size'] },
    named: { properties: { kind: { const: 'named' } }, required: ['name'] },
  },
};

async function problems(schema: JsonObject, parameters: JsonObject): Promise<string[]> {
  const tool = (name: string, given: JsonObject): [string, Tool] => [
    name,
    { name, description: name, effect: 'read', input: inputOf(given), apply: () => null },
  ];
  const steps = [{ tool: 'first' }, { tool: 'imported', parameters }];
  const checked = await checkPlan({ steps }, new Map([tool('first', {}), tool('imported', schema)]));
  return checked.ok ? [] : checked.problems.map((each) => formatProblem(each).replace('plan.steps.1.', ''));
}

test.each<[string, JsonObject, JsonObject, JsonObject]>([
  ['a Unicode pattern', field({ pattern: String.raw`^\p{Lu}+$` }), { x: 'ÄÖ' }, { x: 'äö' }],
  ['a pattern that the u flag rejects', field({ pattern: String.raw`^[\w-.]+\:$` }), { x: 'a-b:' }, { x: 'a b' }],
  ['a format', field({ type: 'string', format: 'date-time' }), { x: '2027-01-02 10:00' }, { x: 1 }],
  ['a length in characters', field({ maxLength: 1 }), { x: '😀' }, { x: 'ab' }],
  ['cents', field({ multipleOf: 0.01 }), { x: 19.99 }, { x: 19.995 }],
  ['a choice of objects', field({ enum: [{ a: 1 }] }), { x: { a: 1 } }, { x: { a: 2 } }],
  ['alternatives', KINDS, { kind: 'named', name: 'a' }, { kind: 'named', size: 1 }],
  ['alternatives with a reference', KINDS, { kind: 'sized', size: { $ref: 'step_1.size' } }, {}],
  ['a free-form object', field({ type: 'object', properties: {} }), { x: { any: 1 }, more: 2 }, { x: 1 }],
  ['fields from allOf', field({}, { allOf: [{ properties: { y: { type: 'number' } } }] }), { y: 1 }, { y: '1' }],
  [
    'fields by pattern',
    field({}, { patternProperties: { '^y': {} }, additionalProperties: false }),
    { y1: 1 },
    { z: 1 },
  ],
  ['an inherited name', { properties: { constructor: { type: 'string' } } }, {}, { constructor: 1 }],
  ['a tuple of 2020-12', field({ prefixItems: TUPLE.items, items: false }), { x: ['a', 1] }, { x: [1] }],
  ['a tuple of draft 7', field(TUPLE, DRAFT_7), { x: ['a', 1] }, { x: [1] }],
  ['draft 7 that does not say so', field(TUPLE), { x: ['a', 1] }, { x: [1] }],
  ['recursion', field({ $ref: '#/$defs/tree' }, TREE), { x: [[[]]] }, { x: [[1]] }],
  ["OpenAPI's nullable", field({ type: 'string', nullable: true, id: 'x' }), { x: null }, { x: 1 }],
])('%s: what fits is taken, and what does not is refused', async (_name, schema, good, bad) => {
  expect(await problems(schema, good)).toEqual([]);
  expect(await problems(schema, bad)).not.toEqual([]);
  expect(shapeOf(inputOf(schema), 'input')).toMatchObject(schema);
});

test.each<JsonObject>([{ pattern: String.raw`\Aa\Z` }, { pattern: '(?P<n>a)' }, { $ref: 'other.json' }])(
  'a schema that cannot be read is left to the server: %j',
  async (x) => expect(await problems(field(x), { x: 'a' })).toEqual([]),
);

test('a problem has its place, cause and remedy', async () => {
  const properties = {
    'a/b': { anyOf: [{ type: 'string' }, { type: 'null' }] },
    colour: { enum: ['red', 'blue'] },
    count: { type: 'integer', minimum: 1 },
    title: { type: 'string' },
  };
  const schema = { type: 'object', properties, required: ['title'], additionalProperties: false };
  expect(await problems(schema, { 'a/b': 1, colour: 'rde', count: 0, titel: 'a' })).toEqual([
    'parameters.title: This is required but missing. Add it, as text.',
    'parameters.titel: Unknown field "titel". Did you mean "title"?',
    'parameters.a/b: This fits none of the forms that the tool takes. Meet one of them. What is unmet: a/b must be text; a/b must be null.',
    'parameters.colour: This must be one of: red, blue. Correct this value.',
    'parameters.count: This must be >= 1. Correct this value.',
  ]);
});
