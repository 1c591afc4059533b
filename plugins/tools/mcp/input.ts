// Checks parameters against an imported JSON Schema. It refuses only what the schema certainly refuses.
import { Ajv, type DefinedError, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { z } from 'zod';
import type { JsonObject } from '../../../core/values/json.ts';
import { issuesOf } from './issues.ts';

/** Syntax of other languages, such as Python's `\A`, which JavaScript without the `u` flag reads as plain letters. */
const FOREIGN_SYNTAX = /\\[^\W\d_bBdDfnrsStvwWx]|\[:\w+:\]/;

/** The `u` flag is needed for `\p{L}`, but it rejects common spellings such as `[\w-.]`. */
function regExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch (error) {
    if (FOREIGN_SYNTAX.test(pattern)) throw error;
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  logger: false,
  allErrors: true,
  verbose: true,
  ownProperties: true,
  // JSON Schema makes `format` a hint, and servers differ on what is an address or a UUID.
  validateFormats: false,
  // In binary, 19.99 is not exactly a multiple of 0.01.
  multipleOfPrecision: 3,
  code: { regExp: Object.assign(regExp, { code: 'regExp' }) },
};

/** Undefined where the schema cannot be read, as with a `$ref` to another document. The server then checks the call. */
function compile(schema: JsonObject): ValidateFunction | undefined {
  const dialect = typeof schema.$schema === 'string' ? schema.$schema : '';
  // MCP's default is 2020-12, but older servers write draft 7 without saying so.
  const validators = /draft-0\d/.test(dialect) ? [Ajv] : dialect.includes('2019-09') ? [Ajv2019] : [Ajv2020, Ajv];
  for (const Validator of validators) {
    try {
      // Ajv rejects draft 4's `id`, and would answer with a promise if the schema had `$async`.
      return new Validator(OPTIONS).removeKeyword('id').compile({ ...schema, $async: false });
    } catch {
      // The next dialect may fit.
    }
  }
  return undefined;
}

/** Checks parameters without changing them, and describes itself with the server's own JSON Schema. */
export function inputOf({ id: _id, ...schema }: JsonObject): z.ZodType<JsonObject> {
  // Compiled at first use, since a server may have hundreds of tools.
  let compiled: { validate: ValidateFunction | undefined } | undefined;
  return z
    .unknown()
    .check(({ value, issues }) => {
      const { validate } = (compiled ??= { validate: compile(schema) });
      if (validate && !validate(value)) issues.push(...issuesOf(validate.errors as DefinedError[]));
    })
    .meta(schema) as z.ZodType<JsonObject>;
}
