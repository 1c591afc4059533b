import { z } from 'zod';
import { quote, strictObject, suggest } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { rowChange, type Result } from './change.ts';
import type { Settings } from './options.ts';
import { formatImage } from './rows.ts';
import { INEXACT, isExact, whereSchema } from './where.ts';

const updateInput = (settings: Settings, tables: string[]) =>
  strictObject({
    table: z.enum(tables),
    set: z
      .record(z.string(), z.unknown().refine(isExact, INEXACT))
      .refine((set) => Object.keys(set).length > 0, 'There is nothing to set.\nGive values, such as { status: paid }.')
      .describe('New values by column. They are never read as SQL'),
    where: whereSchema,
  }).superRefine(({ table, set }, context) => {
    const allowed = settings.tables[table]?.columns;
    if (!allowed) return;
    for (const name of Object.keys(set).filter((each) => !allowed.includes(each))) {
      const message = `This column may not be set.\n${suggest(name, allowed, 'allowed columns')}`;
      context.addIssue({ code: 'custom', path: ['set', name], message });
    }
  });

export function updateTool<Name extends string>(
  settings: Settings<Name>,
  tables: string[],
): ToolOf<`${Name}.update`, ReturnType<typeof updateInput>, Result> {
  const input = updateInput(settings, tables);
  return defineTool({
    name: `${settings.name}.update`,
    description: `Set columns in up to ${settings.maxRows} rows of a PostgreSQL table`,
    input,
    ...rowChange<z.output<typeof input>>(settings, {
      verb: 'Update',
      format: formatImage,
      edit: ({ set, where }, table) => ({
        where,
        set: Object.entries(set).map(([name, value]) => {
          const column = table.column(name);
          if (!table.key.includes(column)) return { column, value };
          throw new NotApplied(
            `${quote(name)} is in the primary key, by which an undo finds the row. It cannot be set.`,
          );
        }),
      }),
    }),
  });
}

const softDeleteInput = (tables: string[]) => strictObject({ table: z.enum(tables), where: whereSchema });

export function softDeleteTool<Name extends string>(
  settings: Settings<Name>,
  tables: string[],
): ToolOf<`${Name}.soft_delete`, ReturnType<typeof softDeleteInput>, Result> {
  const input = softDeleteInput(tables);
  return defineTool({
    name: `${settings.name}.soft_delete`,
    description: `Mark up to ${settings.maxRows} rows of a PostgreSQL table as deleted`,
    input,
    ...rowChange<z.output<typeof input>>(settings, {
      verb: 'Soft-delete',
      // The dry run's time is not the one that will be stored.
      format: (after) =>
        Object.entries(after)
          .map(([name, text]) => `${name} = ${text === 't' ? '"t"' : 'the time of deletion'}`)
          .join(),
      edit({ where }, table) {
        const column = table.column(settings.tables[table.name]?.softDelete ?? '');
        if (column.type === 'boolean')
          return { where, only: `${column.sql} IS NOT TRUE`, set: [{ column, sql: 'true' }] };
        if (!/^(timestamp|date)/.test(column.type)) {
          throw new NotApplied(
            `${quote(column.name)} is of type ${column.type}. Set softDelete to a timestamp or boolean column.`,
          );
        }
        return { where, only: `${column.sql} IS NULL`, set: [{ column, sql: 'now()' }] };
      },
    }),
  });
}
