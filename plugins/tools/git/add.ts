import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Preview, ToolOf } from '../../../core/tool/types.ts';
import { listed } from '../listed.ts';
import { beforeEffect, requireUnchanged } from '../precondition.ts';
import { pathsSchema, type Root } from '../root.ts';
import { pathsIn } from './look.ts';
import { fields, literal, PLAIN_DIFF, type Open, type Repository } from './repository.ts';

/** An index entry's mode and object id. Both are zeros where there is no entry. */
type Change = { path: string; before: string; after: string };
type Saved = { head: string | null; changes: Change[] };

/** Stages into a copy of the index. A dry run also keeps the new objects out of the repository. */
async function rehearse(repository: Repository, paths: string[], dry: boolean): Promise<[Change[], Partial<Preview>]> {
  const inGit = async (name: string): Promise<string> =>
    resolve(repository.root.folder(), await repository.git(['rev-parse', '--git-path', name]));
  const [index, objects] = [await inGit('index'), await inGit('objects')];
  const scratch = await mkdtemp(join(tmpdir(), 'belayer-git-'));
  try {
    const aside = {
      GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
    };
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), ...(dry && aside) };
    await mkdir(aside.GIT_OBJECT_DIRECTORY);
    // Git compares the index's own time with each file's, to notice an edit made in the same instant.
    if (existsSync(index)) await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const before = await repository.git(['write-tree'], { env });
    await repository.git(['add', '--', ...paths.map(literal)], { env });
    const compare = ['diff-tree', '-r', ...PLAIN_DIFF, before, await repository.git(['write-tree'], { env })];
    const raw = await repository.git([...compare, '-z'], { env });
    const changes = [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
      ([, oldMode, mode, oldId, id, path = '']) => ({ path, before: `${oldMode} ${oldId}`, after: `${mode} ${id}` }),
    );
    repository.refuseDenied(pathsOf(changes), 'stage');
    const garbled = changes.find(({ path }) => path.includes('\uFFFD'));
    if (garbled) throw new NotApplied(`The name of ${garbled.path} is not UTF-8. Rename it first.`);
    return [changes, dry ? await repository.shownPatch([...compare, '-p'], { env }) : {}];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

const pathsOf = (changes: Change[]): string[] => changes.map(({ path }) => path);

async function setEntries(repository: Repository, changes: Change[], side: 'before' | 'after'): Promise<void> {
  const stdin = changes.map((change) => `${change[side]}\t${change.path}\0`).join('');
  await repository.git(['update-index', '-z', '--index-info'], { stdin });
}

/** Tells whether the index now holds one side of a change. */
async function readIndex(repository: Repository): Promise<(change: Change, side: 'before' | 'after') => boolean> {
  const lines = fields(await repository.git(['ls-files', '--stage', '-z']));
  const entries = new Map(lines.map((line) => [line.slice(line.indexOf('\t') + 1), line.split(' ', 2).join(' ')]));
  return (change, side) => entries.get(change.path) === (change[side].startsWith('000000') ? undefined : change[side]);
}

const input = strictObject({ path: pathsSchema });
const output = z.object({ paths: z.array(z.string()).describe('The files that were staged') });

export function addTool<Name extends string>(
  pack: Name,
  open: Open,
  root: Root,
): ToolOf<`${Name}.add`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${pack}.add`,
    description: 'Stage the changes in files or folders',
    effect: 'write',
    input,
    output,
    facts: ({ path }) => ({ paths: pathsIn(root, path) }),
    async preview({ path }, context) {
      const [changes, patch] = await rehearse(open(context), pathsIn(root, path), true);
      return {
        ...patch,
        summary: `Stage ${listed(pathsOf(changes)) || listed(pathsIn(root, path))}`,
        undo: 'Unstages these changes and keeps the files, unless they were staged again or committed',
        precondition: changes,
        facts: { paths: [...new Set([...pathsIn(root, path), ...pathsOf(changes)])] },
      };
    },
    async apply({ path }, context) {
      const repository = open(context);
      const [changes] = await beforeEffect(() => rehearse(repository, pathsIn(root, path), false));
      requireUnchanged(context, changes, 'A file');
      await context.save({ head: await repository.commitAt('HEAD'), changes });
      await setEntries(repository, changes, 'after');
      return { paths: pathsOf(changes) };
    },
    async undo(_input, _result, context) {
      const repository = open(context);
      const { head, changes = [] } = (context.saved ?? {}) as Partial<Saved>;
      const holds = await readIndex(repository);
      const pending = changes.filter((change) => !holds(change, 'before'));
      if (pending.length === 0) return;
      if (head !== (await repository.commitAt('HEAD'))) {
        throw new NotApplied('There has been a commit or a switch since, so nothing was unstaged. Undo that first.');
      }
      const theirs = pathsOf(pending.filter((change) => !holds(change, 'after')));
      if (theirs.length > 0) {
        throw new NotApplied(`Someone has staged ${listed(theirs)} since, so nothing was unstaged. Do it by hand.`);
      }
      await setEntries(repository, pending, 'before');
    },
    async reconcile(_input, context) {
      if (!context.saved) return { outcome: 'absent' };
      const { changes } = context.saved as Saved;
      const holds = await readIndex(open(context));
      if (changes.every((change) => holds(change, 'after')))
        return { outcome: 'applied', result: { paths: pathsOf(changes) } };
      return { outcome: changes.every((change) => holds(change, 'before')) ? 'absent' : 'unsure' };
    },
  });
}
