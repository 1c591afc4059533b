import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack } from '../../../core/tool/types.ts';
import { named } from '../named.ts';
import { rootOf, rootShape, type RootOptions } from '../root.ts';
import { encodingSchema } from './encoding.ts';
import { readTool, searchTool } from './read.ts';
import { readTableTool } from './table/tool.ts';
import { deleteTool, purgeTool } from './trash.ts';
import { replaceTool, writeTool } from './write.ts';

export interface FilesOptions<Name extends string = string> extends RootOptions {
  /** Outsiders can write these files, as in a folder of uploads. Default false. */
  untrusted?: boolean;
  /**
   * Such as `shift_jis`, for files that are not Unicode and for new ones.
   * Without it, only Unicode is read and written.
   */
  encoding?: string;
  /** What the tools' names begin with. Default `files`. */
  name?: Name;
}

const optionsSchema = strictObject({
  ...rootShape,
  untrusted: z.boolean().default(false),
  encoding: encodingSchema.optional(),
  name: z.string().default('files'),
});

type FilesTool<Name extends string> =
  | ReturnType<typeof readTool<Name>>
  | ReturnType<typeof searchTool<Name>>
  | ReturnType<typeof readTableTool<Name>>
  | ReturnType<typeof replaceTool<Name>>
  | ReturnType<typeof writeTool<Name>>
  | ReturnType<typeof deleteTool<Name>>
  | ReturnType<typeof purgeTool<Name>>;

/** The tools `files.read`, `read_table`, `search`, `write`, `replace`, `delete` and `purge`, confined to one folder. */
export function files<Name extends string = 'files'>(options: FilesOptions<Name>): Pack<FilesTool<Name>> {
  const { name, untrusted, encoding, ...where } = named(
    options,
    orRefuse(check(optionsSchema, options), 'invalid_config', 'The files pack'),
  );
  const settings = { name, root: rootOf(where), untrusted, encoding };
  return [
    readTool(settings),
    readTableTool(settings),
    searchTool(settings),
    writeTool(settings),
    replaceTool(settings),
    deleteTool(settings),
    purgeTool(settings),
  ];
}
