import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack } from '../../../core/tool/types.ts';
import { named } from '../named.ts';
import { commentTool } from './comment.ts';
import { pullRequestTool } from './pull-request.ts';

export interface GithubOptions<Name extends string = string> {
  /** `owner/name`. A plan cannot change it. */
  repository: string;
  /** Default: `GITHUB_TOKEN`, read at each call. */
  token?: string | undefined;
  /** Default `https://api.github.com`. GitHub Enterprise Server's ends in `/api/v3`, and Gitea's in `/api/v1`. */
  url?: string | undefined;
  /** What the tools' names begin with. Default `github`. */
  name?: Name;
}

const optionsSchema = strictObject({
  repository: z.string().regex(/^\w[\w.-]*\/(?!\.+$)[\w.-]+$/, 'This is not a repository.\nWrite it as owner/name.'),
  token: z.string().optional(),
  url: z
    .string()
    .regex(
      /^https?:\/\/[^\s@?#]+$/,
      'This is not the URL of an API.\nWrite one such as https://git.example.com/api/v1.',
    )
    .default('https://api.github.com'),
  name: z.string().default('github'),
});

type GithubTool<Name extends string> = ReturnType<typeof pullRequestTool<Name>> | ReturnType<typeof commentTool<Name>>;

/** The tools `github.open_pull_request` and `github.comment`, for one repository on GitHub or a host with its API. */
export function github<Name extends string = 'github'>(options: GithubOptions<Name>): Pack<GithubTool<Name>> {
  const { name, repository, token, url } = named(
    options,
    orRefuse(check(optionsSchema, options), 'invalid_config', 'The GitHub pack'),
  );
  const host = { repository, token, url: url.replace(/\/+$/, '') };
  return [pullRequestTool(name, host), commentTool(name, host)];
}
