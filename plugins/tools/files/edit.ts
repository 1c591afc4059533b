import { createTwoFilesPatch, FILE_HEADERS_ONLY, formatPatch } from 'diff';
import { z } from 'zod';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Tool, ToolContext } from '../../../core/tool/types.ts';
import { listed } from '../listed.ts';
import { beforeEffect, requireUnchanged } from '../precondition.ts';
import { type Root } from '../root.ts';
import { hashOf, MAX_BYTES, missingFolders, readBytes, removeIfEmpty, swapFiles, textOf, type Swap } from './disk.ts';
import { encode, requireReversible, type Named } from './encoding.ts';
import type { Settings } from './settings.ts';
import { encodeLike, MAX_EDITS, withLineFeeds } from './text.ts';

interface Edit {
  path: string;
  /** From the present content, if there is a file, to the new. */
  change(content: string | undefined): string;
}

/** A swap, with the text on each side of it for the preview. */
type Rewrite = Swap & { old: string; now: string; encoding: string };

/** What undo and reconcile need: each file's old bytes in base64, and the hash of its new ones. */
type Saved = { files: { path: string; before: string | null; after: string | null }[]; folders: string[] };

const savedOf = ({ saved }: ToolContext): Saved | undefined => saved as Saved | undefined;
const bytesOf = (base64: string | null): Buffer | null => (base64 === null ? null : Buffer.from(base64, 'base64'));
const hashesOf = (swaps: Swap[]): Record<string, string | null> =>
  Object.fromEntries(swaps.map(({ path, before }) => [path, hashOf(before)]));
const changes = ({ before, after }: Swap): boolean => hashOf(before) !== hashOf(after);

async function workOut(root: Root, edits: Edit[], named: Named): Promise<Rewrite[]> {
  const swaps: Rewrite[] = [];
  let size = 0;
  for (const edit of edits) {
    const place = root.locate(edit.path);
    const clash = swaps.find(
      ({ path }) => `${path}/`.startsWith(`${place.path}/`) || place.path.startsWith(`${path}/`),
    );
    if (clash) throw new NotApplied(`${edit.path} and ${clash.path} are in the same place. Name each file once.`);
    const before = await readBytes(place);
    const old = before ? textOf(before, place.path, named) : undefined;
    const encoding = old?.encoding ?? named.call ?? named.pack ?? 'utf-8';
    if (before) requireReversible(before, encoding, place.path);
    const content = edit.change(old?.content);
    const after = old ? encodeLike(old, content, place.path) : encode(content, encoding, place.path);
    if ((size += Math.max(before?.length ?? 0, after.length)) > MAX_BYTES) {
      throw new NotApplied('The files come to more than the limit of 5 MiB. Change fewer or smaller ones in a step.');
    }
    const now = withLineFeeds(content.replace(/^\uFEFF/, ''));
    swaps.push({ ...place, before, after, old: old?.content ?? '', now, encoding });
  }
  return swaps;
}

function diffOf({ path, before, old, now }: Rewrite): string {
  const [oldFileName, newFileName] = [before ? `a/${path}` : '/dev/null', `b/${path}`];
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(oldFileName, newFileName, old, now, undefined, undefined, options);
  if (patch !== undefined) return patch;
  // Too different to compare quickly, so all of both is shown.
  const marked = (mark: string, text: string): string[] =>
    (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => mark + line.replace('\n', ''));
  const [gone, come] = [marked('-', old), marked('+', now)];
  const hunk = { oldStart: 1, oldLines: gone.length, newStart: 1, newLines: come.length, lines: gone.concat(come) };
  const headers = { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined };
  return formatPatch({ ...headers, hunks: [hunk] }, FILE_HEADERS_ONLY);
}

/** Each saved file as it is now, and whether that is as the step left it, as it found it, or neither. */
async function inspect(root: Root, { files }: Saved): Promise<(Swap & { state: 'ours' | 'original' | 'theirs' })[]> {
  const found = [];
  for (const { path, before, after } of files) {
    const place = root.locate(path, { followLastLink: false });
    const [now, original] = [await readBytes(place), bytesOf(before)];
    const state = hashOf(now) === after ? 'ours' : hashOf(now) === hashOf(original) ? 'original' : 'theirs';
    found.push({ ...place, before: now, after: original, state } as const);
  }
  return found;
}

export const editOutput = z.object({ paths: z.array(z.string()).describe('The files that changed') });

/** A tool that changes text files, given how its parameters become edits. */
export function editTool<Input extends { encoding?: string | undefined }, Name extends string, Given>(
  { root, encoding: pack }: Settings,
  {
    edits,
    ...tool
  }: Pick<Tool<Input, unknown, Name, Given>, 'name' | 'description' | 'input'> & { edits: (input: Input) => Edit[] },
): Tool<Input, z.output<typeof editOutput>, Name, Given> {
  const rewritesOf = (input: Input): Promise<Rewrite[]> => workOut(root, edits(input), { call: input.encoding, pack });
  const resultOf = ({ files }: Saved): { paths: string[] } => ({ paths: files.map(({ path }) => path) });
  return defineTool({
    ...tool,
    effect: 'write',
    output: editOutput,
    facts: (input) => ({ paths: edits(input).map(({ path }) => root.locate(path).path) }),
    async preview(input) {
      const swaps = await rewritesOf(input);
      const changed = swaps.filter(changes);
      const verb = changed.every(({ before }) => before === null) ? 'Create' : 'Edit';
      const names = (some: Swap[]): string => listed(some.map(({ path }) => path));
      const details = changed.flatMap(({ path, encoding }) =>
        encoding === 'utf-8' ? [] : { label: `Encoding of ${path}`, value: encoding },
      );
      return {
        summary: changed.length > 0 ? `${verb} ${names(changed)}` : `Leave ${names(swaps)} unchanged`,
        ...(details.length > 0 && { details }),
        diff: changed.map(diffOf).join(''),
        undo: 'Puts back what was there, unless someone has changed it since',
        precondition: hashesOf(swaps),
      };
    },
    async apply(input, context) {
      const swaps = await beforeEffect(() => rewritesOf(input));
      requireUnchanged(context, hashesOf(swaps), 'A file');
      const changed = swaps.filter(changes);
      const saved: Saved = {
        files: changed.map(({ path, before, after }) => ({
          path,
          before: before?.toString('base64') ?? null,
          after: hashOf(after),
        })),
        folders: (await Promise.all(changed.map(missingFolders))).flat(),
      };
      await context.save(saved);
      await swapFiles(changed).catch(async (error: unknown) => {
        await removeIfEmpty(root.folder(), saved.folders);
        throw error;
      });
      return resultOf(saved);
    },
    async undo(_input, _result, context) {
      const saved = savedOf(context);
      if (!saved) return;
      const files = await beforeEffect(() => inspect(root, saved));
      const theirs = files.filter(({ state }) => state === 'theirs').map(({ path }) => path);
      if (theirs.length > 0) {
        throw new NotApplied(`Someone has changed ${listed(theirs)} since, so nothing was restored. Merge it by hand.`);
      }
      await swapFiles(files.filter(({ state }) => state === 'ours'));
      await removeIfEmpty(root.folder(), saved.folders);
    },
    async reconcile(_input, context) {
      const saved = savedOf(context);
      if (!saved) return { outcome: 'absent' };
      const states = (await inspect(root, saved)).map(({ state }) => state);
      if (states.every((state) => state === 'ours')) return { outcome: 'applied', result: resultOf(saved) };
      return { outcome: states.every((state) => state === 'original') ? 'absent' : 'unsure' };
    },
  });
}
