import { readFileSync } from 'node:fs';
import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { FILE, httpDocs } from '../../scripts/http-docs.ts';
import { answerOf, startEdge } from './edge.ts';

test('the server publishes valid OpenAPI 3.1, and has every route in it', async () => {
  const { url } = await startEdge({});
  const { body } = await answerOf(fetch(`${url}/openapi.json`));
  const validator = new Validator();
  expect(await validator.validate(body)).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  for (const [path, methods] of Object.entries(body.paths as Record<string, object>)) {
    for (const method of Object.keys(methods)) {
      expect([path, (await fetch(url + path.replace('{id}', 'x'), { method })).status]).toEqual([path, 401]);
    }
  }
});

test('docs/http.md is current; `npm run docs:http` makes it so', async () => {
  expect(readFileSync(FILE, 'utf8')).toBe(await httpDocs());
});
