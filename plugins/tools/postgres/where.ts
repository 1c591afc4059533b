import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { isObject } from '../../../core/values/json.ts';
import { bind, type Table } from './table.ts';

const OPERATORS = { not: 'IS DISTINCT FROM', lt: '<', lte: '<=', gt: '>', gte: '>=' } as const;

/** A whole number this large has already been rounded, and would name another row or store another value. */
export function isExact(value: unknown): boolean {
  return !Number.isInteger(value) || Number.isSafeInteger(value);
}
export const INEXACT = 'This number is too large to be exact.\nPut it in quotes.';

const scalar = z.union([z.string(), z.number().refine(isExact, INEXACT), z.boolean()]);
const bound = scalar.optional();

const condition = z.union(
  [
    scalar,
    z.null(),
    z.array(scalar).min(1).max(10_000),
    strictObject({ not: scalar.nullish(), lt: bound, lte: bound, gt: bound, gte: bound }).refine(
      (comparisons) => Object.keys(comparisons).length > 0,
      'There is no comparison.\nGive one of not, lt, lte, gt, gte.',
    ),
  ],
  { error: 'This is not a condition.\nGive a value, null, a list of values, or an object of not, lt, lte, gt, gte.' },
);

export const whereSchema = z
  .record(z.string(), condition)
  .refine((where) => Object.keys(where).length > 0, 'There is no condition.\nSay which rows, such as { id: 7 }.')
  .describe('Conditions by column, all of which must hold');
export type Where = z.output<typeof whereSchema>;

export function whereSql(table: Table, where: Where, values: unknown[]): string {
  return Object.entries(where)
    .flatMap(([name, wanted]) => {
      const column = table.column(name);
      const place = (value: unknown): string => bind(values, column, value);
      if (wanted === null) return `${column.sql} IS NULL`;
      if (Array.isArray(wanted)) return `${column.sql} IN (${wanted.map(place).join(', ')})`;
      if (!isObject(wanted)) return `${column.sql} = ${place(wanted)}`;
      return Object.entries(wanted).map(
        ([operator, value]) => `${column.sql} ${OPERATORS[operator as keyof typeof OPERATORS]} ${place(value)}`,
      );
    })
    .join(' AND ');
}
