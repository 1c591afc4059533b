import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack } from '../../../core/tool/types.ts';
import { named } from '../named.ts';
import { rootOf, rootShape, type RootOptions } from '../root.ts';
import { addTool } from './add.ts';
import { branchTool } from './branch.ts';
import { commitTool } from './commit.ts';
import { diffTool, statusTool } from './look.ts';
import { pushTool } from './push.ts';
import { Repository, type Open } from './repository.ts';

export interface GitOptions<Name extends string = string> extends RootOptions {
  /** The one remote that is pushed to. A plan cannot change it. Default `origin`. */
  remote?: string;
  /** Default: as git is configured. */
  author?: { name: string; email: string };
  /** What the tools' names begin with. Default `git`. */
  name?: Name;
}

const optionsSchema = strictObject({
  ...rootShape,
  remote: z
    .string()
    .regex(/^\w[\w.-]*$/, 'This is not the name of a remote.\nGive a name such as origin, and not a URL.')
    .default('origin'),
  author: strictObject({ name: z.string().min(1), email: z.string().min(1) }).optional(),
  name: z.string().default('git'),
});

type GitTool<Name extends string> =
  | ReturnType<typeof statusTool<Name>>
  | ReturnType<typeof diffTool<Name>>
  | ReturnType<typeof branchTool<Name>>
  | ReturnType<typeof addTool<Name>>
  | ReturnType<typeof commitTool<Name>>
  | ReturnType<typeof pushTool<Name>>;

/** The tools `git.status`, `diff`, `branch`, `add`, `commit` and `push`, for the repository whose top is `root`. */
export function git<Name extends string = 'git'>(options: GitOptions<Name>): Pack<GitTool<Name>> {
  const { name, remote, author, ...where } = named(
    options,
    orRefuse(check(optionsSchema, options), 'invalid_config', 'The git pack'),
  );
  const root = rootOf(where);
  const identity = author && {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_COMMITTER_NAME: author.name,
    GIT_COMMITTER_EMAIL: author.email,
  };
  const open: Open = ({ signal }) => new Repository(root, identity ?? {}, signal);
  return [
    statusTool(name, open),
    diffTool(name, open, root),
    branchTool(name, open),
    addTool(name, open, root),
    commitTool(name, open),
    pushTool(name, open, remote),
  ];
}
