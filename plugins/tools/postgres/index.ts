import { check } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { grantTools } from './grant.ts';
import { optionsSchema, type PostgresOptions } from './options.ts';
import { queryTool } from './query.ts';
import { softDeleteTool, updateTool } from './update.ts';

export type { PostgresOptions, PostgresTableOptions } from './options.ts';

/** The tool `postgres.query` and, as far as the options allow them, `update`, `soft_delete`, `grant` and `revoke`. */
export function postgres(options: PostgresOptions): Tool[] {
  const settings = orRefuse(check(optionsSchema, options), 'invalid_config', 'The PostgreSQL pack');
  const tables = Object.keys(settings.tables);
  const deletable = tables.filter((table) => settings.tables[table]?.softDelete);
  return [
    queryTool(settings),
    ...(tables.length > 0 ? [updateTool(settings, tables)] : []),
    ...(deletable.length > 0 ? [softDeleteTool(settings, deletable)] : []),
    ...(settings.grants ? grantTools(settings, settings.grants) : []),
  ];
}
