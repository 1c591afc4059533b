import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { requireUnchanged } from '../precondition.ts';
import { Api, markOf, sameText, type Host } from './api.ts';

const branch = z
  .string()
  .max(250)
  .regex(
    /^(?![./])(?!.*(\.\.|\/\.))[^\p{Cc}\s~^:?*[\\]+$/u,
    'This is not a branch name.\nName a branch of this repository.',
  );

const input = strictObject({
  head: branch.describe('The branch with the changes'),
  base: branch.optional().describe('Default: the default branch'),
  title: z
    .string()
    .trim()
    .max(255)
    .regex(/^\P{Cc}+$/u, 'This must be one line of text.\nPut the rest in `body`.'),
  body: z.string().max(65_000).default('').describe('Markdown'),
});
type Input = z.output<typeof input>;

const pullSchema = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.string(),
  title: z.string(),
  body: z.string().nullable(),
  merged_at: z.string().nullish(),
  base: z.object({ ref: z.string() }),
});
type Pull = z.output<typeof pullSchema>;

// GitHub calls a branch's commit `sha`, and Gitea calls it `id`.
const branchSchema = z.object({ commit: z.object({ sha: z.string().optional(), id: z.string().optional() }) });
const comparisonSchema = z.object({
  total_commits: z.int(),
  commits: z.array(z.object({ sha: z.string(), commit: z.object({ message: z.string() }) })),
});

type Target = { base: string; commit: string };
/** `newest` is the last pull request that existed before ours, where a search for ours can stop. */
type Saved = Target & { mark: string; newest: number };

const inUrl = (name: string): string => name.split('/').map(encodeURIComponent).join('/');
const bodyOf = ({ body }: Input, mark: string): string => `${body}\n\n${mark}`.trimStart();
const resultOf = ({ number, html_url }: Pull): { number: number; url: string } => ({ number, url: html_url });

async function tipOf(api: Api, name: string): Promise<string | undefined> {
  const found = await api.find(`/branches/${inUrl(name)}`, branchSchema);
  return found?.commit.sha ?? found?.commit.id;
}

async function targetOf(api: Api, { head, base }: Input): Promise<Target> {
  const commit = await tipOf(api, head);
  if (!commit) throw new NotApplied(`The repository has no branch ${head}. Push it first.`);
  if (base && !(await tipOf(api, base))) throw new NotApplied(`The repository has no branch ${base}. Check \`base\`.`);
  return { base: base ?? (await api.get('', z.object({ default_branch: z.string() }))).default_branch, commit };
}

async function findOurs(api: Api, { mark, newest }: Saved): Promise<Pull | undefined> {
  let ours;
  // Newest first, so that ours wins over a later one whose author copied the text.
  for await (const pull of api.list('/pulls', { state: 'all' }, pullSchema)) {
    if (pull.number <= newest) break;
    if (pull.body?.includes(mark)) ours = pull;
  }
  return ours;
}

const output = z.object({ number: z.int(), url: z.string() });

export function pullRequestTool<Name extends string>(
  pack: Name,
  host: Host,
): ToolOf<`${Name}.open_pull_request`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${pack}.open_pull_request`,
    description: 'Open a pull request',
    effect: 'write',
    tier: 3,
    service: 'github',
    input,
    output,
    facts: () => ({ external: true }),
    async preview(parameters, context) {
      const api = new Api(host, context);
      const { head, title, body } = parameters;
      const target = await targetOf(api, parameters);
      const { commits, total_commits } = await api.get(
        `/compare/${inUrl(target.base)}...${inUrl(head)}`,
        comparisonSchema,
      );
      if (total_commits === 0) throw new NotApplied(`${head} has no commit that ${target.base} lacks. Push one first.`);
      const lines = commits.map(({ sha, commit }) => `${sha.slice(0, 10)} ${commit.message.split('\n')[0]}`);
      if (total_commits > lines.length) lines.push(`and ${total_commits - lines.length} more`);
      return {
        summary: `Open the pull request "${title}" in ${host.repository}`,
        consequence: 'Its watchers are notified, and its checks may run',
        details: { From: head, Into: target.base, Title: title, Body: body, Commits: lines.join('\n') },
        undo: 'Closes it, unless it was merged, edited or pushed to since. It stays visible',
        precondition: target,
      };
    },
    async apply(parameters, context) {
      const api = new Api(host, context);
      const target = await targetOf(api, parameters);
      requireUnchanged(context, target, `The branch ${parameters.head}`);
      const [last] = await api.get('/pulls?state=all&per_page=1&limit=1', z.array(pullSchema));
      const mark = markOf(context);
      await context.save({ ...target, mark, newest: last?.number ?? 0 });
      const pull = {
        head: parameters.head,
        base: target.base,
        title: parameters.title,
        body: bodyOf(parameters, mark),
      };
      return resultOf(pullSchema.parse(await api.change('POST', '/pulls', pull)));
    },
    async undo(parameters, result, context) {
      const api = new Api(host, context);
      const saved = context.saved as Saved | undefined;
      const number = (result as typeof result | null)?.number;
      const pull = saved && (await (number ? api.get(`/pulls/${number}`, pullSchema) : findOurs(api, saved)));
      if (!pull) throw new NotApplied('The pull request was not found. If there is one, close it by hand.');
      if (pull.merged_at) throw new NotApplied(`${pull.html_url} has been merged. Revert it by hand.`);
      if (pull.state === 'closed') return;
      const same = sameText(pull.title, parameters.title) && sameText(pull.body, bodyOf(parameters, saved.mark));
      if (!same || pull.base.ref !== saved.base || (await tipOf(api, parameters.head)) !== saved.commit) {
        throw new NotApplied(
          `Someone has edited or pushed to ${pull.html_url} since, so it is still open. Close it by hand.`,
        );
      }
      await api.change('PATCH', `/pulls/${pull.number}`, { state: 'closed' });
    },
    async reconcile(_parameters, context) {
      const pull = context.saved && (await findOurs(new Api(host, context), context.saved as Saved));
      return pull ? { outcome: 'applied', result: resultOf(pull) } : { outcome: 'absent' };
    },
  });
}
