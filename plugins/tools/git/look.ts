import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { pathsSchema, type Root } from '../root.ts';
import { fields, literal, PLAIN_DIFF, type Open, type Repository } from './repository.ts';

/** Git stores a link as a link, so only the folders above it are resolved. */
export function pathsIn(root: Root, paths: string | string[] = '.'): string[] {
  return [paths].flat().map((path) => root.locate(path, { followLastLink: false }).path);
}

const pathList = z.array(z.string());
const statusInput = strictObject({});
const statusOutput = z.object({
  branch: z.string().nullable(),
  commit: z.string().nullable(),
  clean: z.boolean(),
  staged: pathList,
  unstaged: pathList,
  untracked: pathList,
});

export function statusTool<Name extends string>(
  pack: Name,
  open: Open,
): ToolOf<`${Name}.status`, typeof statusInput, z.output<typeof statusOutput>> {
  return defineTool({
    name: `${pack}.status`,
    description: 'Show the branch, and the files that have changed',
    effect: 'read',
    input: statusInput,
    output: statusOutput,
    async apply(_input, context) {
      const repository = open(context);
      const entries = fields(await repository.git(['status', '--porcelain', '-z', '--no-renames', '-uall']));
      const marked = (marks: RegExp): string[] =>
        entries.filter((entry) => marks.test(entry)).map((entry) => entry.slice(3));
      return {
        branch: await repository.branch(),
        commit: await repository.commitAt('HEAD'),
        clean: entries.length === 0,
        staged: marked(/^[^ ?]/),
        unstaged: marked(/^.[^ ?]/),
        untracked: marked(/^\?/),
      };
    },
  });
}

const diffInput = strictObject({
  path: pathsSchema.optional(),
  staged: z.boolean().optional().describe('What a commit would hold. Default: what is not yet staged'),
});
const diffOutput = z.object({
  diff: z.string(),
  truncated: z.boolean(),
  paths: z.array(z.string()),
  withheld: z.array(z.string()).describe('Denied files that changed, and are left out'),
});

export function diffTool<Name extends string>(
  pack: Name,
  open: Open,
  root: Root,
): ToolOf<`${Name}.diff`, typeof diffInput, z.output<typeof diffOutput>> {
  async function select(repository: Repository, { path, staged }: z.output<typeof diffInput>) {
    const diff = ['diff', ...PLAIN_DIFF, ...(staged ? ['--cached'] : [])];
    const within = pathsIn(root, path).map(literal);
    const changed = fields(await repository.git([...diff, '--name-only', '-z', '--', ...within]));
    const withheld = changed.filter((each) => root.denies(each));
    const words = [...diff, '--', ...within, ...withheld.map((each) => `:(exclude,literal)${each}`)];
    return { words, withheld, paths: changed.filter((each) => !root.denies(each)) };
  }

  return defineTool({
    name: `${pack}.diff`,
    description: 'Show changes that are not yet committed',
    effect: 'read',
    input: diffInput,
    output: diffOutput,
    facts: ({ path }) => ({ paths: pathsIn(root, path) }),
    preview: async (parameters, context) => ({
      summary: `Show the ${parameters.staged ? 'staged' : 'unstaged'} changes`,
      facts: { paths: (await select(open(context), parameters)).paths },
    }),
    async apply(parameters, context) {
      const { words, ...lists } = await select(open(context), parameters);
      const { diff, truncated } = await open(context).patch(words);
      return { diff, truncated, ...lists };
    },
  });
}
