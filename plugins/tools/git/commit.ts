import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { listed } from '../listed.ts';
import { requireUnchanged } from '../precondition.ts';
import { fields, PLAIN_DIFF, short, type Open, type Repository } from './repository.ts';

const output = z.object({ commit: z.string(), branch: z.string(), parent: z.string().nullable() });
type Made = z.output<typeof output>;
type Staged = { branch: string; parent: string | null; content: string };

const STAGED = ['diff', '--cached', ...PLAIN_DIFF];

async function workOut(repository: Repository, pack: string): Promise<[Staged, string[]]> {
  const branch = await repository.branch();
  if (!branch) throw new NotApplied('No branch is checked out. Start one first.');
  for (const ref of ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD']) {
    if (await repository.commitAt(ref))
      throw new NotApplied('A merge, cherry-pick or revert is under way. Finish it by hand.');
  }
  const raw = await repository.git([...STAGED, '--raw', '--no-abbrev', '-z']);
  const paths = fields(raw).filter((_, i) => i % 2 === 1);
  if (paths.length === 0) throw new NotApplied(`Nothing is staged. Use ${pack}.add first.`);
  repository.refuseDenied(paths, 'commit');
  return [{ branch, parent: await repository.commitAt('HEAD'), content: hashJson(raw) }, paths];
}

const input = strictObject({
  message: z
    .string()
    .refine((text) => text.trim() && !text.includes('\0'), 'This is not a message.\nSay what changed.'),
});

export function commitTool<Name extends string>(
  pack: Name,
  open: Open,
): ToolOf<`${Name}.commit`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${pack}.commit`,
    description: 'Commit what is staged, in the local repository',
    effect: 'write',
    input,
    output,
    async preview({ message }, context) {
      const repository = open(context);
      const [staged, paths] = await workOut(repository, pack);
      const author = (await repository.git(['var', 'GIT_AUTHOR_IDENT'])).replace(/>[^>]*$/, '>');
      return {
        ...(await repository.shownPatch(STAGED)),
        summary: `Commit ${listed(paths)} to ${staged.branch}`,
        details: { Message: message, Author: author },
        undo: 'Removes the commit and leaves its changes staged, unless it was pushed or built on',
        precondition: staged,
        facts: { paths },
      };
    },
    async apply({ message }, context) {
      const repository = open(context);
      // The tree is fixed before the check, so that what is staged a moment later cannot slip in.
      const tree = await repository.git(['write-tree']);
      const [staged] = await workOut(repository, pack);
      requireUnchanged(context, staged, 'The branch or what is staged');
      const { branch, parent } = staged;
      const signed = (await repository.ask(['config', '--type=bool', 'commit.gpgSign'])) === 'true';
      // Made before the branch moves, so that its id can be saved first.
      const words = ['commit-tree', ...(parent ? ['-p', parent] : []), ...(signed ? ['-S'] : []), tree];
      const made = { commit: await repository.git(words, { stdin: `${message.trimEnd()}\n` }), branch, parent };
      await context.save(made);
      await repository.git(['update-ref', '-m', 'commit', `refs/heads/${branch}`, made.commit, parent ?? '']);
      return made;
    },
    async undo(_input, _result, context) {
      if (!context.saved) return;
      const repository = open(context);
      const { commit, branch, parent } = context.saved as Made;
      const ref = `refs/heads/${branch}`;
      const tip = await repository.commitAt(ref);
      if (tip === parent) return;
      const kept = (why: string): NotApplied => new NotApplied(`The commit ${short(commit)} was kept, since ${why}.`);
      if (tip !== commit) throw kept(`${branch} has moved on. Revert it by hand`);
      if ((await repository.branch()) !== branch) throw kept(`${branch} is not checked out. Switch to it first`);
      if (await repository.git(['for-each-ref', '--contains', commit, 'refs/remotes'])) {
        throw kept('it has been pushed. Undo the push first');
      }
      await repository.git(['update-ref', '-m', 'undo commit', ...(parent ? [ref, parent] : ['-d', ref]), commit]);
    },
    async reconcile(_input, context) {
      const made = context.saved as Made | undefined;
      if (!made) return { outcome: 'absent' };
      const tip = await open(context).commitAt(`refs/heads/${made.branch}`);
      if (tip && (await open(context).contains(tip, made.commit))) return { outcome: 'applied', result: made };
      return { outcome: tip === made.parent ? 'absent' : 'unsure' };
    },
  });
}
