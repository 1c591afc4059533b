import { z } from 'zod';
import { check, strictObject } from '../../../core/problem.ts';
import { orRefuse } from '../../../core/refusal.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { rootOf, rootShape, type RootOptions } from '../root.ts';
import { readTool, searchTool } from './read.ts';
import { deleteTool, purgeTool } from './trash.ts';
import { replaceTool, writeTool } from './write.ts';

export interface FilesOptions extends RootOptions {
  /** Outsiders can write these files, as in a folder of uploads. Default false. */
  untrusted?: boolean;
}

const optionsSchema = strictObject({ ...rootShape, untrusted: z.boolean().default(false) });

/** The tools `files.read`, `search`, `write`, `replace`, `delete` and `purge`, confined to one folder. */
export function files(options: FilesOptions): Tool[] {
  const { untrusted, ...where } = orRefuse(check(optionsSchema, options), 'invalid_config', 'The files pack');
  const root = rootOf(where);
  return [
    readTool(root, untrusted),
    searchTool(root, untrusted),
    writeTool(root),
    replaceTool(root),
    deleteTool(root),
    purgeTool(root),
  ];
}
