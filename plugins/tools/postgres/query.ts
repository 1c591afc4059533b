import pg from 'pg';
import { z } from 'zod';
import { quote, strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { jsonIn } from '../../../core/values/json.ts';
import { isExact } from '../../../core/values/scan.ts';
import type { Settings } from './options.ts';
import { transaction, type Database } from './transaction.ts';

type Parser = (text: string) => unknown;
const parserOf = pg.types.getTypeParser as (oid: number) => Parser;

const FLOATS = [700, 701];
const TEXT_ARRAY = 1009;
const JSONS = [114, 3802];
const JSON_ARRAYS = [199, 3807];
// Booleans, 2- and 4-byte integers, and arrays of those, of text and of UUIDs.
const EXACT_IN_JSON = [16, 21, 23, 1000, 1005, 1007, TEXT_ARRAY, 1015, 2951];
// Of 8-byte integers, numerics, floats, dates and timestamps.
const OTHER_ARRAYS = [1016, 1231, 1021, 1022, 1182, 1115, 1185];

/** A json value, or an array of them in any number of dimensions. One that is past Belayer's limits stays text. */
function parseJson(given: unknown): unknown {
  if (typeof given !== 'string') return Array.isArray(given) ? given.map(parseJson) : given;
  const value = jsonIn(given);
  return value === undefined ? given : value;
}

/** What JSON cannot hold exactly stays in PostgreSQL's own words: the driver would round it or shift its zone. */
function getTypeParser(oid: number): Parser {
  if (FLOATS.includes(oid)) return (text) => (isExact(text) ? Number(text) : text);
  if (JSONS.includes(oid)) return parseJson;
  if (JSON_ARRAYS.includes(oid)) return (text) => parseJson(parserOf(TEXT_ARRAY)(text));
  if (OTHER_ARRAYS.includes(oid)) return parserOf(TEXT_ARRAY);
  return EXACT_IN_JSON.includes(oid) ? parserOf(oid) : String;
}

/** A read-only transaction does not stop a superuser's functions from writing files or ending sessions. */
async function refuseSuperuser(database: Database): Promise<void> {
  const { rowCount } = await database.query(
    "SELECT FROM pg_roles WHERE rolsuper AND pg_has_role(session_user, oid, 'member')",
  );
  if (rowCount) {
    throw new NotApplied(
      'Queries are not run as a superuser. Give postgres() a queryUrl with a role that can only read.',
    );
  }
}

const input = strictObject({
  sql: z
    .string()
    .regex(
      /^(?:[\s(]|--[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*(select|with|values|table)\b/i,
      'This is not a query.\nWrite one SELECT, with $1, $2 and so on for its values.',
    )
    .describe('One SELECT, with $1, $2 and so on for its values'),
  values: z.array(z.unknown()).default([]),
  limit: z.int().positive().max(10_000).default(1000).describe('The most rows to return'),
});
const output = z.object({
  rows: z.array(z.record(z.string(), z.unknown())),
  truncated: z.boolean().describe('There were more rows than `limit`'),
});

export function queryTool<Name extends string>({
  name,
  url,
  queryUrl,
  timeout,
  timeoutMs,
}: Settings<Name>): ToolOf<`${Name}.query`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${name}.query`,
    description: 'Run one read-only SQL query on PostgreSQL',
    effect: 'read',
    service: 'postgres',
    untrusted: true,
    timeout,
    input,
    output,
    preview: ({ sql, values }) => ({
      summary: 'Query the database',
      details: { SQL: sql, Values: JSON.stringify(values) },
    }),
    apply: ({ sql, values, limit }, { signal }) =>
      transaction({ url: queryUrl ?? url, timeoutMs }, 'read', signal, async (database) => {
        await refuseSuperuser(database);
        // The extended protocol takes one statement only, and a cursor takes only a query.
        const declare = { text: `DECLARE found NO SCROLL CURSOR FOR ${sql}`, values, queryMode: 'extended' };
        await database.query(declare);
        const { rows, fields } = await database.query<Record<string, unknown>>({
          text: `FETCH ${limit + 1} FROM found`,
          types: { getTypeParser },
        });
        const twice = fields.find((field, i) => fields.findIndex((other) => other.name === field.name) < i);
        if (twice) throw new NotApplied(`Two columns are called ${quote(twice.name)}. Rename one with AS.`);
        return { rows: rows.slice(0, limit), truncated: rows.length > limit };
      }),
  });
}
