import { z } from 'zod';
import { quote, strictObject } from '../../../core/errors/problem.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { pathSchema, pathsSchema } from '../root.ts';
import { MAX_BYTES, missing } from './disk.ts';
import { editTool, type editOutput } from './edit.ts';
import { encodingField } from './encoding.ts';
import type { Settings } from './settings.ts';
import { withLineFeeds } from './text.ts';

const text = z.string().refine((value) => !value.includes('\0'), 'This is not text.\nRemove the NUL characters.');

const writeInput = strictObject({
  path: pathSchema.optional(),
  content: text.optional(),
  files: z
    .array(strictObject({ path: pathSchema, content: text }))
    .min(1)
    .max(1000)
    .optional()
    .describe('In place of `path` and `content`'),
  encoding: encodingField,
}).refine(
  ({ path, content, files }) => [path, content].every((field) => (field === undefined) === (files !== undefined)),
  'This does not say what to write.\nGive `path` and `content`, or else `files`.',
);

export function writeTool<Name extends string>(
  settings: Settings<Name>,
): ToolOf<`${Name}.write`, typeof writeInput, z.output<typeof editOutput>> {
  return editTool(settings, {
    name: `${settings.name}.write`,
    description: 'Create or overwrite one text file, or several together',
    input: writeInput,
    edits: ({ path = '', content = '', files = [{ path, content }] }) =>
      files.map((file) => ({ path: file.path, change: () => file.content })),
  });
}

const replaceInput = strictObject({
  path: pathsSchema,
  old_text: text.min(1).describe('Plain text, not a pattern. Each file must hold it once'),
  new_text: text,
  all: z.boolean().optional().describe('Replace it however often it occurs'),
  encoding: encodingField,
});

export function replaceTool<Name extends string>(
  settings: Settings<Name>,
): ToolOf<`${Name}.replace`, typeof replaceInput, z.output<typeof editOutput>> {
  return editTool(settings, {
    name: `${settings.name}.replace`,
    description: 'Replace exact text in one file, or in several together',
    input: replaceInput,
    edits: ({ path: paths, old_text, new_text, all }) =>
      [...new Set([paths].flat())].map((path) => ({
        path,
        change(content) {
          if (content === undefined) throw missing(path);
          const pieces = content.split(withLineFeeds(old_text));
          const count = pieces.length - 1;
          if (count === 0)
            throw new NotApplied(`${path} does not hold ${quote(old_text)}. Read it, and copy the text.`);
          if (count > 1 && !all) {
            throw new NotApplied(
              `${path} holds ${quote(old_text)} ${count} times. Give more of the text, or set \`all\`.`,
            );
          }
          if (count * new_text.length > MAX_BYTES) throw new NotApplied(`${path} would be over the limit of 5 MiB.`);
          return pieces.join(withLineFeeds(new_text));
        },
      })),
  });
}
