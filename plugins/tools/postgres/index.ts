import { check } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack, Tool } from '../../../core/tool/types.ts';
import { named } from '../named.ts';
import { grantTools } from './grant.ts';
import { optionsSchema, type PostgresOptions } from './options.ts';
import { queryTool } from './query.ts';
import { softDeleteTool, updateTool } from './update.ts';

export type { PostgresOptions, PostgresTableOptions } from './options.ts';

type IfDeletable<Table, Then> = Table extends unknown ? ('softDelete' extends keyof Table ? Then : never) : never;

type PostgresTool<Name extends string, Tables, Grants> =
  | ReturnType<typeof queryTool<Name>>
  | (Tables extends undefined
      ? never
      : | ReturnType<typeof updateTool<Name>>
        | IfDeletable<Tables[keyof Tables], ReturnType<typeof softDeleteTool<Name>>>)
  | (Grants extends undefined ? never : ReturnType<typeof grantTools<Name>>[number]);

/** The tool `postgres.query` and, as far as the options allow them, `update`, `soft_delete`, `grant` and `revoke`. */
export function postgres<
  Name extends string = 'postgres',
  Tables extends PostgresOptions['tables'] = undefined,
  Grants extends PostgresOptions['grants'] = undefined,
>(options: PostgresOptions<Name> & { tables?: Tables; grants?: Grants }): Pack<PostgresTool<Name, Tables, Grants>> {
  const settings = named(options, orRefuse(check(optionsSchema, options), 'invalid_config', 'The PostgreSQL pack'));
  const tables = Object.keys(settings.tables);
  const deletable = tables.filter((table) => settings.tables[table]?.softDelete);
  const tools: Tool[] = [
    queryTool(settings),
    ...(tables.length > 0 ? [updateTool(settings, tables)] : []),
    ...(deletable.length > 0 ? [softDeleteTool(settings, deletable)] : []),
    ...(settings.grants ? grantTools(settings, settings.grants) : []),
  ];
  return tools as Pack<PostgresTool<Name, Tables, Grants>>;
}
