import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { listed } from '../listed.ts';
import { beforeEffect, requireUnchanged } from '../precondition.ts';
import { pathsSchema, TRASH, type FileInRoot, type Root } from '../root.ts';
import { missing } from './disk.ts';
import type { Settings } from './settings.ts';

const output = z.object({ trash_id: z.string(), paths: z.array(z.string()) });
type Trashed = z.output<typeof output>;

const statsOf = (file: string): Stats | undefined => lstatSync(file, { throwIfNoEntry: false });

/** Each deletion has a folder in the trash, where its files keep their paths. */
function binOf(root: Root, id: string): string {
  const trash = join(root.folder(), TRASH);
  if ([trash, join(trash, id)].some((folder) => statsOf(folder)?.isDirectory() === false)) {
    throw new NotApplied(`${TRASH} is a link or a file, or holds one in place of a folder. Remove it.`);
  }
  return join(trash, id);
}

function contentsOf(bin: string, folder = ''): string[] {
  if (!existsSync(bin)) return [];
  return readdirSync(join(bin, folder), { withFileTypes: true })
    .flatMap((entry) =>
      entry.isDirectory() ? contentsOf(bin, posix.join(folder, entry.name)) : posix.join(folder, entry.name),
    )
    .toSorted();
}

/** Moves them all, or else moves back those that went. */
async function moveAll(moves: { from: string; to: string }[]): Promise<void> {
  const done = [];
  try {
    for (const move of moves) {
      await mkdir(dirname(move.to), { recursive: true });
      await rename(move.from, move.to);
      done.push(move);
    }
  } catch (cause) {
    for (const { from, to } of done) await rename(to, from);
    throw new NotApplied(`No file was moved: ${(cause as Error).message}`, { cause });
  }
}

const deleteInput = strictObject({ path: pathsSchema });

export function deleteTool<Name extends string>({
  name,
  root,
}: Settings<Name>): ToolOf<`${Name}.delete`, typeof deleteInput, z.output<typeof output>> {
  // Deleting a link removes the link, and leaves what it points to.
  const locate = (path: string): FileInRoot => root.locate(path, { followLastLink: false });
  const placesOf = (paths: string | string[]): FileInRoot[] => [
    ...new Map([paths].flat().map((path) => [locate(path).path, locate(path)])).values(),
  ];
  const versionsOf = (places: FileInRoot[]): Record<string, string> =>
    Object.fromEntries(
      places.map(({ path, file }) => {
        const stats = statsOf(file);
        if (!stats) throw missing(path);
        if (stats.isDirectory()) throw new NotApplied(`${path} is a folder. Name the files in it.`);
        return [path, `${stats.size} bytes, changed ${stats.mtime.toISOString()}`];
      }),
    );
  return defineTool({
    name: `${name}.delete`,
    description: 'Move files to the trash',
    effect: 'write',
    input: deleteInput,
    output,
    facts: ({ path }) => ({ paths: placesOf(path).map((place) => place.path) }),
    preview({ path }) {
      const versions = versionsOf(placesOf(path));
      return {
        summary: `Move ${listed(Object.keys(versions))} to the trash`,
        details: Object.entries(versions).map(([label, value]) => ({ label, value })),
        undo: 'Moves them back, unless they were purged or something has taken their place',
        precondition: versions,
      };
    },
    async apply({ path }, context) {
      const places = placesOf(path);
      requireUnchanged(context, versionsOf(places), 'A file');
      const trashed = {
        trash_id: hashJson(context.idempotencyKey).slice(0, 16),
        paths: places.map((each) => each.path),
      };
      const bin = binOf(root, trashed.trash_id);
      await context.save(trashed);
      await beforeEffect(async () => {
        if (await mkdir(dirname(bin), { recursive: true })) await writeFile(join(dirname(bin), '.gitignore'), '*\n');
      });
      await moveAll(places.map((place) => ({ from: place.file, to: join(bin, place.path) })));
      return trashed;
    },
    async undo(_input, _result, { saved }) {
      if (!saved) return;
      const { trash_id, paths } = saved as Trashed;
      const bin = binOf(root, trash_id);
      const held = new Set(contentsOf(bin));
      const moves = paths.flatMap((path) => {
        const { file } = locate(path);
        if (held.has(path) && statsOf(file)) {
          throw new NotApplied(
            `There is a new ${path}, so nothing was restored. The old one is in ${TRASH}/${trash_id}.`,
          );
        }
        if (!held.has(path) && !statsOf(file)) throw new NotApplied(`${path} was purged, and cannot be restored.`);
        return held.has(path) ? [{ from: join(bin, path), to: file }] : [];
      });
      await moveAll(moves);
      if (contentsOf(bin).length === 0) await rm(bin, { recursive: true, force: true });
    },
    reconcile(_input, { saved }) {
      const trashed = saved as Trashed | undefined;
      if (!trashed) return { outcome: 'absent' };
      const { length } = contentsOf(binOf(root, trashed.trash_id));
      if (length === trashed.paths.length) return { outcome: 'applied', result: trashed };
      return {
        outcome: length === 0 && trashed.paths.every((path) => statsOf(locate(path).file)) ? 'absent' : 'unsure',
      };
    },
  });
}

const purgeInput = (name: string) =>
  strictObject({
    trash_id: z.string().regex(/^[0-9a-f]{16}$/, `This is not a trash id.\nUse the one that ${name}.delete gave.`),
  });

export function purgeTool<Name extends string>({
  name,
  root,
}: Settings<Name>): ToolOf<`${Name}.purge`, ReturnType<typeof purgeInput>, z.output<typeof output>> {
  function pathsIn(id: string): string[] {
    const paths = contentsOf(binOf(root, id));
    if (paths.length === 0) throw new NotApplied(`The trash holds nothing under ${id}. It was restored or purged.`);
    return paths;
  }
  return defineTool({
    name: `${name}.purge`,
    description: 'Destroy files that are in the trash',
    effect: 'irreversible',
    tier: 4,
    input: purgeInput(name),
    output,
    facts: ({ trash_id }) => ({ permanent: true, paths: contentsOf(binOf(root, trash_id)) }),
    preview({ trash_id }) {
      const paths = pathsIn(trash_id);
      return {
        summary: `Destroy the deleted ${listed(paths)}`,
        consequence: 'The files are gone for good, and their deletion can no longer be undone',
        details: paths,
        precondition: paths,
      };
    },
    async apply({ trash_id }, context) {
      const paths = pathsIn(trash_id);
      requireUnchanged(context, paths, 'The trash');
      await context.save({ trash_id, paths });
      await rm(binOf(root, trash_id), { recursive: true });
      return { trash_id, paths };
    },
    reconcile({ trash_id }, { saved }) {
      const purged = saved as Trashed | undefined;
      const { length } = contentsOf(binOf(root, trash_id));
      if (!purged || length === purged.paths.length) return { outcome: 'absent' };
      return length === 0 ? { outcome: 'applied', result: purged } : { outcome: 'unsure' };
    },
  });
}
