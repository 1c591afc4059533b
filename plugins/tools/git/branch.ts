import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { requireUnchanged } from '../precondition.ts';
import { branchSchema, short, type Open, type Repository } from './repository.ts';

const output = z.object({ branch: z.string(), from: z.string().nullable(), commit: z.string() });
type Made = z.output<typeof output>;

async function workOut(repository: Repository, branch: string): Promise<Made> {
  if (await repository.commitAt(`refs/heads/${branch}`)) {
    throw new NotApplied(`The branch ${branch} exists already. Choose another name.`);
  }
  const commit = await repository.commitAt('HEAD');
  if (!commit) throw new NotApplied('The repository has no commit to branch from. Make one first.');
  return { branch, from: await repository.branch(), commit };
}

const input = strictObject({ name: branchSchema });

export function branchTool<Name extends string>(
  pack: Name,
  open: Open,
): ToolOf<`${Name}.branch`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${pack}.branch`,
    description: 'Start a branch at the present commit, and switch to it',
    effect: 'write',
    input,
    output,
    async preview({ name }, context) {
      const made = await workOut(open(context), name);
      const from = made.from ?? short(made.commit);
      return {
        summary: `Start the branch ${name} from ${from}`,
        undo: `Switches back to ${from} and deletes the branch, unless it has new commits`,
        precondition: made,
      };
    },
    async apply({ name }, context) {
      const made = await workOut(open(context), name);
      requireUnchanged(context, made, 'The present branch');
      await context.save(made);
      await open(context).git(['switch', '--no-track', '--create', name]);
      return made;
    },
    async undo({ name }, _result, context) {
      const repository = open(context);
      const made = context.saved as Made | undefined;
      const tip = await repository.commitAt(`refs/heads/${name}`);
      if (!made || !tip) return;
      if (tip !== made.commit) {
        throw new NotApplied(
          `The branch ${name} has new commits, so it was kept. Undo them first, or delete it by hand.`,
        );
      }
      if ((await repository.branch()) === name) {
        await repository.git(['switch', ...(made.from ? ['--no-guess', made.from] : ['--detach', made.commit])]);
      }
      await repository.git(['branch', '--delete', '--force', name]);
    },
    async reconcile({ name }, context) {
      const made = context.saved as Made | undefined;
      if (!made || !(await open(context).commitAt(`refs/heads/${name}`))) return { outcome: 'absent' };
      return (await open(context).branch()) === name ? { outcome: 'applied', result: made } : { outcome: 'unsure' };
    },
  });
}
