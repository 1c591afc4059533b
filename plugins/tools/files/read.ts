import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import { quote, strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { beforeEffect } from '../precondition.ts';
import { pathSchema, type FileInRoot } from '../root.ts';
import { missing, readBytes, textOf } from './disk.ts';
import { encodingField } from './encoding.ts';
import type { Settings } from './settings.ts';
import { decodeText } from './text.ts';

const readInput = strictObject({ path: pathSchema, encoding: encodingField });
const readOutput = z.object({
  path: z.string(),
  content: z.string().describe('With line feeds, whatever the file uses'),
  encoding: z.string(),
});

export function readTool<Name extends string>({
  name,
  root,
  untrusted,
  encoding: pack,
}: Settings<Name>): ToolOf<`${Name}.read`, typeof readInput, z.output<typeof readOutput>> {
  return defineTool({
    name: `${name}.read`,
    description: 'Read a text file',
    effect: 'read',
    untrusted,
    input: readInput,
    output: readOutput,
    facts: ({ path }) => ({ paths: [root.locate(path).path] }),
    preview: ({ path }) => ({ summary: `Read ${root.locate(path).path}` }),
    apply: ({ path, encoding: call }) =>
      beforeEffect(async () => {
        const place = root.locate(path);
        const bytes = await readBytes(place);
        if (!bytes) throw missing(place.path);
        const { content, encoding } = textOf(bytes, place.path, { call, pack });
        return { path: place.path, content, encoding };
      }),
  });
}

const searchInput = strictObject({
  text: z.string().regex(/^[^\r\n]+$/, 'This must be one line of text.\nSearch for a part of a line.'),
  path: pathSchema.default('.').describe('The folder or file to look in'),
  // Narrower than a full glob, since groups and long runs of wildcards can make a match take minutes.
  name: z
    .string()
    .max(200)
    .regex(/^[^*/\\()[\]|+]*(\*[^*/\\()[\]|+]*){0,3}$/, 'This is not a name pattern.\nWrite one such as *.{yaml,yml}.')
    .refine(
      (name) => name !== '' && name.split('{').length <= 3,
      'This is not a name pattern.\nWrite one such as *.md.',
    )
    .default('*')
    .describe('Only files named like this: *.yaml'),
  ignore_case: z.boolean().default(false),
  limit: z.int().min(1).max(1000).default(100),
  encoding: encodingField,
});

const searchOutput = z.object({
  hits: z.array(z.object({ path: z.string(), line: z.int(), text: z.string() })),
  paths: z.array(z.string()).describe('The files of the hits, once each'),
  truncated: z.boolean().describe('There are more hits than `limit`'),
  skipped: z.array(z.string()).describe('What was too large, could not be opened or needs `encoding`, up to 100'),
});
type Found = z.output<typeof searchOutput>;

const LINE_CHARACTERS = 500;

async function search(
  { root, encoding: pack }: Settings,
  input: z.output<typeof searchInput>,
  signal: AbortSignal,
): Promise<Found> {
  const found: Found = { hits: [], paths: [], truncated: false, skipped: [] };
  const named = picomatch(input.name, { dot: true, nocase: true });
  const fold = (text: string): string => (input.ignore_case ? text.toLowerCase() : text);
  const wanted = fold(input.text);

  async function scan(place: FileInRoot): Promise<void> {
    const bytes = await readBytes(place);
    if (!bytes) throw missing(place.path);
    const text = decodeText(bytes, place.path, { call: input.encoding, pack });
    for (const [i, line] of (text?.content.split('\n') ?? []).entries()) {
      const at = fold(line).indexOf(wanted);
      if (at < 0) continue;
      if ((found.truncated = found.hits.length === input.limit)) return;
      const start = line.length > LINE_CHARACTERS ? Math.max(0, at - 100) : 0;
      found.hits.push({ path: place.path, line: i + 1, text: line.slice(start, start + LINE_CHARACTERS) });
    }
  }

  async function walk(place: FileInRoot): Promise<void> {
    const entries = await readdir(place.file, { withFileTypes: true }).catch(() => undefined);
    if (!entries) return scan(place);
    for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      if (found.truncated || signal.aborted) return;
      const child = { path: posix.join(place.path, entry.name), file: join(place.file, entry.name) };
      // Links are passed over: what they lead to is either outside, or found under its own name.
      const visit = entry.isDirectory()
        ? entry.name !== 'node_modules' && walk
        : entry.isFile() && named(entry.name) && scan;
      if (visit && !root.denies(child.path)) await visit(child).catch(() => found.skipped.push(child.path));
    }
  }

  await walk(root.locate(input.path));
  signal.throwIfAborted();
  return { ...found, paths: [...new Set(found.hits.map(({ path }) => path))], skipped: found.skipped.slice(0, 100) };
}

export function searchTool<Name extends string>(
  settings: Settings<Name>,
): ToolOf<`${Name}.search`, typeof searchInput, z.output<typeof searchOutput>> {
  const { name, root, untrusted } = settings;
  return defineTool({
    name: `${name}.search`,
    description: 'Find the lines that hold some text',
    effect: 'read',
    untrusted,
    input: searchInput,
    output: searchOutput,
    facts: ({ path }) => ({ paths: [root.locate(path).path] }),
    async preview(input, { signal }) {
      const { path } = root.locate(input.path);
      // Policy is shown the files that would be quoted, or a search of a parent would get past a rule about them.
      const { paths } = await search(settings, input, signal);
      return { summary: `Search ${path} for ${quote(input.text)}`, facts: { paths: [path, ...paths] } };
    },
    apply: (input, { signal }) => beforeEffect(() => search(settings, input, signal)),
  });
}
