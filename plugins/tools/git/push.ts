import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { count } from '../../../core/values/prose.ts';
import { beforeEffect, requireUnchanged } from '../precondition.ts';
import { moveRemote, readRemote, type Remote } from './remote.ts';
import { branchSchema, fields, PLAIN_DIFF, short, type Open, type Repository } from './repository.ts';

const output = z.object({
  url: z.string(),
  branch: z.string(),
  commit: z.string(),
  previous: z.string().nullable().describe('Where the remote branch was. Null for a new one'),
});
type Push = z.output<typeof output>;

async function workOut(repository: Repository, name: string, given: string | undefined): Promise<[Push, Remote]> {
  const branch = given ?? (await repository.branch());
  if (!branch) throw new NotApplied('No branch is checked out. Name the branch to push.');
  const commit = await repository.commitAt(`refs/heads/${branch}`);
  if (!commit) throw new NotApplied(`There is no branch ${branch} with a commit. Check the name.`);
  const remote = await readRemote(repository, name);
  const previous = remote.tips.get(branch) ?? null;
  if (previous === commit)
    throw new NotApplied(`${name} has ${branch} at this commit already. There is nothing to push.`);
  if (previous && !(await repository.contains(commit, previous))) {
    throw new NotApplied(
      `${branch} on ${name} has commits that are not here. Pull them first: a push is never forced.`,
    );
  }
  return [{ url: remote.url, branch, commit, previous }, remote];
}

/** Input for `git log --stdin` that selects the commits which the remote lacks. */
async function unsent(repository: Repository, name: string, commit: string, { tips }: Remote): Promise<string> {
  const lookUp = async (names: string[]): Promise<string[]> =>
    (await repository.git(['cat-file', '--batch-check=%(objectname)'], { stdin: `${names.join('\n')}\n` })).split('\n');
  const known = (line = ''): boolean => /^[0-9a-f]+$/.test(line);
  const exact = await lookUp([...tips.values()]);
  // A branch that has moved on since the last fetch is taken to hold what it held then.
  const fetched = await lookUp([...tips.keys()].map((branch) => `refs/remotes/${name}/${branch}`));
  const held = exact.map((line, i) => (known(line) ? line : fetched[i])).filter(known);
  return `${[commit, ...held.map((id) => `^${id}`)].join('\n')}\n`;
}

const input = strictObject({ branch: branchSchema.optional().describe('Default: the one that is checked out') });

export function pushTool<Name extends string>(
  pack: Name,
  open: Open,
  name: string,
): ToolOf<`${Name}.push`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${pack}.push`,
    description: 'Push a branch to the remote, never by force',
    effect: 'write',
    tier: 3,
    timeout: '2m',
    input,
    output,
    facts: () => ({ external: true }),
    async preview({ branch }, context) {
      const repository = open(context);
      const [push, remote] = await workOut(repository, name, branch);
      const stdin = await unsent(repository, name, push.commit, remote);
      // Commit by commit, since what one adds and the next removes is published too.
      const log = ['log', '--stdin', '--reverse', '--root', '--cc', ...PLAIN_DIFF];
      const paths = [...new Set(fields(await repository.git([...log, '--format=', '--name-only', '-z'], { stdin })))];
      repository.refuseDenied(paths, 'publish');
      const commits = fields(await repository.git([...log, '--no-patch', '-z', '--format=%h %B'], { stdin }));
      const { diff, flags = [] } = await repository.shownPatch([...log, '--format=commit %h'], { stdin });
      const toDefault = { code: 'default_branch', message: `${push.branch} is the remote's default branch` };
      return {
        summary: `Push ${count(commits.length, 'commit')} to ${push.previous ? '' : 'the new branch '}${push.branch} on ${name}`,
        consequence: 'Whoever can read the remote can copy them, and its automation may run',
        details: [
          { label: 'Remote', value: push.url },
          ...commits.map((text) => ({ label: 'Commit', value: text.trim() })),
        ],
        diff,
        flags: push.branch === remote.defaultBranch ? [...flags, toDefault] : flags,
        undo: `${push.previous ? `Forces the remote branch back to ${short(push.previous)}` : 'Deletes the remote branch'}, unless someone has pushed to it since`,
        precondition: push,
        facts: { external: true, paths },
      };
    },
    async apply({ branch }, context) {
      const [push] = await beforeEffect(() => workOut(open(context), name, branch));
      requireUnchanged(context, push, 'The branch, here or on the remote,');
      await context.save(push);
      await moveRemote(open(context), name, { branch: push.branch, from: push.previous, to: push.commit });
      return push;
    },
    async undo(_input, _result, context) {
      if (!context.saved) return;
      const { url, branch, commit, previous } = context.saved as Push;
      const remote = await beforeEffect(() => readRemote(open(context), name));
      if (remote.url !== url) throw new NotApplied(`${name} no longer points at ${url}. Point it back first.`);
      const tip = remote.tips.get(branch) ?? null;
      if (tip === previous) return;
      if (tip !== commit)
        throw new NotApplied(`Someone has changed ${branch} on ${name} since, so it was kept. Revert by hand.`);
      await moveRemote(open(context), name, { branch, from: commit, to: previous });
    },
    async reconcile(_input, context) {
      const push = context.saved as Push | undefined;
      if (!push) return { outcome: 'absent' };
      const remote = await readRemote(open(context), name);
      if (remote.url !== push.url) return { outcome: 'unsure' };
      const tip = remote.tips.get(push.branch) ?? null;
      if (tip && (await open(context).contains(tip, push.commit))) return { outcome: 'applied', result: push };
      return { outcome: tip === push.previous ? 'absent' : 'unsure' };
    },
  });
}
