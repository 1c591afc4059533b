import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { requireUnchanged } from '../precondition.ts';
import { Api, markOf, sameText, type Host } from './api.ts';

const commentSchema = z.object({ id: z.int(), html_url: z.string(), body: z.string() });
type Comment = z.output<typeof commentSchema>;
type Saved = { mark: string };

const resultOf = ({ id, html_url }: Comment): { id: number; url: string } => ({ id, url: html_url });

async function issueOf(api: Api, number: number): Promise<{ title: string; state: string }> {
  const issue = await api.find(`/issues/${number}`, z.object({ title: z.string(), state: z.string() }));
  if (!issue) throw new NotApplied(`There is no pull request or issue #${number}. Check the number.`);
  return issue;
}

/** Comments come oldest first, so ours wins over a reply that quotes it. */
async function findOurs(api: Api, number: number, { mark }: Saved): Promise<Comment | undefined> {
  for await (const comment of api.list(`/issues/${number}/comments`, {}, commentSchema)) {
    if (comment.body.includes(mark)) return comment;
  }
  return undefined;
}

const input = strictObject({
  number: z.int().positive(),
  body: z.string().max(65_000).regex(/\S/, 'The comment is empty.\nWrite something.').describe('Markdown'),
});
const output = z.object({ id: z.int(), url: z.string() });

export function commentTool<Name extends string>(
  pack: Name,
  host: Host,
): ToolOf<`${Name}.comment`, typeof input, z.output<typeof output>> {
  return defineTool({
    name: `${pack}.comment`,
    description: 'Comment on a pull request or an issue',
    effect: 'write',
    tier: 3,
    service: 'github',
    input,
    output,
    facts: () => ({ external: true }),
    async preview({ number, body }, context) {
      const issue = await issueOf(new Api(host, context), number);
      return {
        summary: `Comment on ${host.repository}#${number}`,
        consequence: 'Its watchers are notified, and a notice cannot be recalled',
        details: { On: `${issue.title} (${issue.state})`, Comment: body },
        undo: 'Deletes the comment, unless it was edited since',
        precondition: issue,
      };
    },
    async apply({ number, body }, context) {
      const api = new Api(host, context);
      requireUnchanged(context, await issueOf(api, number), `The title or state of #${number}`);
      const mark = markOf(context);
      await context.save({ mark });
      return resultOf(
        commentSchema.parse(await api.change('POST', `/issues/${number}/comments`, { body: `${body}\n\n${mark}` })),
      );
    },
    async undo({ number, body }, result, context) {
      const api = new Api(host, context);
      const saved = context.saved as Saved | undefined;
      const id = (result as typeof result | null)?.id;
      const comment =
        saved && (await (id ? api.find(`/issues/comments/${id}`, commentSchema) : findOurs(api, number, saved)));
      if (saved && id && !comment) return;
      if (!comment) throw new NotApplied('The comment was not found. If there is one, delete it by hand.');
      if (!sameText(comment.body, `${body}\n\n${saved.mark}`)) {
        throw new NotApplied(`Someone has edited ${comment.html_url} since, so it was kept. Delete it by hand.`);
      }
      await api.change('DELETE', `/issues/comments/${comment.id}`);
    },
    async reconcile({ number }, context) {
      const comment = context.saved && (await findOurs(new Api(host, context), number, context.saved as Saved));
      return comment ? { outcome: 'applied', result: resultOf(comment) } : { outcome: 'absent' };
    },
  });
}
