import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { NotApplied } from 'belayer';
import { checkTool, toolCall, toolNamed } from 'belayer/testing';
import { git } from 'belayer/tools/git';
import { github, type GithubOptions } from 'belayer/tools/github';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { GIT_ENV, gitIn } from '../support/git.ts';
import { startGitea, type Gitea, type Hosted } from '../support/gitea.ts';

let gitea: Gitea;
let hosted: Hosted;
beforeAll(async () => {
  gitea = await startGitea();
  hosted = await gitea.newRepository();
  await hosted.api('POST', '/contents/README', { content: btoa('Start'), new_branch: 'main' });
  return gitea.stop;
});

const toolOf = (name: string, options?: Partial<GithubOptions>) =>
  toolNamed(github({ ...hosted.options, ...options }), `github.${name}`);
const addCommit = (where: object) =>
  hosted.api('POST', `/contents/${randomUUID()}`, { content: btoa('x'), message: 'Add a file', ...where });
async function newBranch() {
  const head = `fix/${randomUUID()}`;
  await addCommit({ branch: 'main', new_branch: head });
  return head;
}
async function openPulls(head: string) {
  const pulls: { number: number; title: string; body: string; head: { ref: string } }[] = await hosted.api(
    'GET',
    '/pulls?state=open',
  );
  return pulls.filter((pull) => pull.head.ref === head).map(({ number, title, body }) => ({ number, title, body }));
}
async function opened(head: string) {
  const call = toolCall(toolOf('open_pull_request'), { head, title: 'Fix' });
  return { call, ...((await call.apply()) as { number: number }) };
}

/** Passes everything on to Gitea, but with pages of one item, and answers a POST with 502 or not at all. */
async function lossyProxy(loss: 'drop' | '502') {
  const { origin, pathname } = new URL(hosted.options.url);
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      const headers = { authorization: request.headers.authorization ?? '', 'content-type': 'application/json' };
      const answer = await fetch(origin + request.url?.replace('limit=50', 'limit=1'), {
        method: request.method,
        headers,
        ...(body && { body }),
      });
      const link = answer.headers.get('link') ?? '';
      if (request.method !== 'POST') response.writeHead(answer.status, { link }).end(await answer.text());
      else if (loss === 'drop') response.destroy();
      else response.writeHead(502).end();
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${pathname}`;
}

test('opening a pull request keeps the tool contract', async () => {
  const head = await newBranch();
  const passed = await checkTool(async () => {
    for (const { number } of await openPulls(head)) await hosted.api('PATCH', `/pulls/${number}`, { state: 'closed' });
    return {
      tool: toolOf('open_pull_request'),
      parameters: { head, title: '"Fix" & <b>', body: 'Why\r\n\r\nBecause ' },
      observe: () => openPulls(head),
      editOutside: async () => hosted.api('PATCH', `/pulls/${(await openPulls(head))[0]?.number}`, { title: 'Theirs' }),
    };
  });
  expect(passed).toHaveLength(7);
});

test('commenting keeps the tool contract', async () => {
  const passed = await checkTool(async () => {
    const { number } = await hosted.api('POST', '/issues', { title: 'A question' });
    await hosted.api('POST', `/issues/${number}/comments`, { body: 'Done' });
    const observe = () => hosted.api('GET', `/issues/${number}/comments`);
    const editOutside = async () =>
      hosted.api('PATCH', `/issues/comments/${(await observe())[1].id}`, { body: 'Theirs' });
    return { tool: toolOf('comment'), parameters: { number, body: 'Done' }, observe, editOutside };
  });
  expect(passed).toHaveLength(7);
});

test.each(['drop', '502'] as const)('a reply lost by %s is unknown, is not resent, and is reconciled', async (loss) => {
  const head = await newBranch();
  const call = toolCall(toolOf('open_pull_request', { url: await lossyProxy(loss) }), { head, title: 'Fix' });
  await expect(call.apply()).rejects.toMatchObject({ name: 'Error' });
  const pulls = await openPulls(head);
  expect(pulls).toHaveLength(1);
  await opened(await newBranch());
  expect(await call.reconcile()).toMatchObject({ outcome: 'applied', result: { number: pulls[0]?.number } });
});

test("a duplicate is not applied, and the other's pull request is not taken for ours", async () => {
  const head = await newBranch();
  await opened(head);
  const second = toolCall(toolOf('open_pull_request'), { head, title: 'Fix' });
  await expect(second.apply()).rejects.toMatchObject({
    name: 'NotApplied',
    message: expect.stringContaining('already exists'),
  });
  expect(await second.reconcile()).toEqual({ outcome: 'absent' });
});

test('the preview lists the commits, and a later one stops both the opening and the undo', async () => {
  const head = await newBranch();
  const stale = toolCall(toolOf('open_pull_request'), { head, title: 'Fix', body: 'Why' });
  expect((await stale.preview()).details).toMatchObject({
    From: head,
    Into: 'main',
    Body: 'Why',
    Commits: expect.stringMatching(/^\w{10} Add a file$/),
  });
  expect(stale.facts()).toEqual({ external: true });
  const { call } = await opened(head);
  await addCommit({ branch: head });
  await expect(stale.apply()).rejects.toThrow('changed after the preview');
  await expect(call.undo()).rejects.toThrow('pushed to');
});

test('a merged pull request cannot be undone', async () => {
  const { call, number } = await opened(await newBranch());
  // Gitea refuses a merge until it has checked for conflicts.
  await vi.waitFor(() => hosted.api('POST', `/pulls/${number}/merge`, { Do: 'merge' }), {
    timeout: 60_000,
    interval: 300,
  });
  await expect(call.undo()).rejects.toThrow('has been merged');
});

test('a wrong setting is named, and is never an unknown outcome', async () => {
  vi.stubEnv('GITHUB_TOKEN', '');
  const wrong: [Partial<GithubOptions>, string][] = [
    [{}, 'no branch none'],
    [{ token: 'wrong' }, 'Check the token'],
    [{ token: undefined }, 'set GITHUB_TOKEN'],
    [{ repository: 'ops/none' }, 'Check `repository`'],
    [{ url: new URL(hosted.options.url).origin }, '`url`'],
  ];
  for (const [options, message] of wrong) {
    const call = toolCall(toolOf('open_pull_request', options), { head: 'none', title: 'Fix' });
    await expect(call.apply()).rejects.toMatchObject({ name: 'NotApplied', message: expect.stringContaining(message) });
  }
  await expect(toolCall(toolOf('comment'), { number: 9999, body: 'Hi' }).apply()).rejects.toThrow(NotApplied);
  expect(() => toolCall(toolOf('open_pull_request'), { head: '../../other', title: 'Fix' })).toThrow(
    'not a branch name',
  );
});

test("a push over HTTP and its undo work, and show nothing of the URL's token", async () => {
  for (const [name, value] of Object.entries(GIT_ENV)) vi.stubEnv(name, value);
  const repository = await gitea.newRepository();
  const root = await repository.push({ a: '' });
  gitIn(root, 'branch', 'fix');
  const push = toolCall(toolNamed(git({ root }), 'git.push'), { branch: 'fix' });
  expect(JSON.stringify([await push.preview(), await push.apply()])).not.toContain(repository.options.token);
  expect(gitIn(root, 'ls-remote', 'origin', 'fix')).toContain('refs/heads/fix');
  await push.undo();
  expect(gitIn(root, 'ls-remote', 'origin', 'fix')).toBe('');
});
