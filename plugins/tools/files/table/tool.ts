import { z } from 'zod';
import { strictObject } from '../../../../core/errors/problem.ts';
import { defineTool } from '../../../../core/tool/define.ts';
import { NotApplied } from '../../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../../core/tool/types.ts';
import { beforeEffect } from '../../precondition.ts';
import { pathSchema } from '../../root.ts';
import { missing, readBytes } from '../disk.ts';
import { encodingField } from '../encoding.ts';
import type { Settings } from '../settings.ts';
import { decodeText } from '../text.ts';
import { columnsOf, columnsSchema } from './columns.ts';
import { DATE_ORDERS } from './dates.ts';
import { DECIMAL_MARKS } from './numbers.ts';
import { rowsOf } from './rows.ts';
import { TOTALS } from './totals.ts';

const input = strictObject({
  path: pathSchema,
  columns: columnsSchema,
  decimal: z.enum(DECIMAL_MARKS).optional().describe('The decimal mark. Needed only if the file does not settle it'),
  date_order: z.enum(DATE_ORDERS).optional().describe('Needed only if the file does not settle it'),
  totals: z.enum(TOTALS).optional().describe('Whether the last row is totals. Needed only if that is in doubt'),
  encoding: encodingField,
});

const money = z.object({ minor: z.int(), currency: z.string() });
const output = z.object({
  rows: z
    .array(z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), money, z.null()])))
    .describe('Each has the fields of `columns`. A date is text such as 2026-04-30'),
});

export function readTableTool<Name extends string>({
  name,
  root,
  untrusted,
  encoding: pack,
}: Settings<Name>): ToolOf<`${Name}.read_table`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${name}.read_table`,
    description: 'Read a CSV or TSV file into typed rows',
    effect: 'read',
    untrusted,
    input,
    output,
    facts: ({ path }) => ({ paths: [root.locate(path).path] }),
    preview: ({ path }) => ({ summary: `Read the table ${root.locate(path).path}` }),
    apply: ({ path: given, columns, decimal, date_order: dateOrder, totals, encoding: call }) =>
      beforeEffect(async () => {
        const place = root.locate(given);
        const { path } = place;
        const bytes = await readBytes(place);
        if (!bytes) throw missing(path);
        const text = decodeText(bytes, path, { call, pack });
        if (!text) throw new NotApplied(`${path} is not text. If it is a workbook, save the sheet as CSV.`);
        return { rows: rowsOf(text.content, { path, columns: columnsOf(columns), decimal, dateOrder, totals }) };
      }),
  });
}
