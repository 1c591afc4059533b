import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import type { Plan } from '../../index.ts';
import { loadConfig } from '../../runtime/index.ts';
import { startTestStack } from '../../runtime/testing/index.ts';
import { GIT_ENV, gitIn } from '../support/git.ts';
import { startGitea, type Gitea } from '../support/gitea.ts';
import { program } from '../support/programs.ts';

const EXAMPLE = fileURLToPath(new URL('../../examples/config-change', import.meta.url));
const PLAN: Plan = parse(readFileSync(join(EXAMPLE, 'plan.yaml'), 'utf8'));
const FILES = Object.fromEntries(
  readdirSync(join(EXAMPLE, 'repository'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => [relative(join(EXAMPLE, 'repository'), file), readFileSync(file, 'utf8')]),
);
const BRANCH = 'raise-request-timeout';

let gitea: Gitea;
let path: string;
beforeAll(async () => {
  path = `${join(await program('bwrap'), '..')}:${process.env.PATH}`;
  gitea = await startGitea();
  return gitea.stop;
});

/** The example's own config file, on a new repository. */
async function setUp() {
  const hosted = await gitea.newRepository();
  const root = await hosted.push(FILES);
  const { url, repository, token } = hosted.options;
  const env = { CLONE: root, GITHUB_REPOSITORY: repository, GITHUB_API_URL: url, GITHUB_TOKEN: token, PATH: path };
  for (const [name, value] of Object.entries({ ...GIT_ENV, ...env })) vi.stubEnv(name, value);
  const stack = await startTestStack(await loadConfig(join(EXAMPLE, 'belayer.config.ts')));
  onTestFinished(() => stack.stop());
  const git = (line: string) => gitIn(root, ...line.split(' '));
  return {
    stack,
    hosted,
    git,
    read: (file: string) => readFileSync(join(root, file), 'utf8'),
    local: () => [git('branch --format=%(refname:short)'), git('log --format=%s'), git('status --porcelain')],
    remote: async () => ({
      branches: git('ls-remote --heads origin').match(/(?<=refs\/heads\/).*/g),
      pulls: (await hosted.api('GET', '/pulls?state=open')).map(({ title }: { title: string }) => title),
    }),
  };
}

const UNTOUCHED = { local: ['main', 'Start', ''], remote: { branches: ['main'], pulls: [] } };
const pick = (name: string) => ({ action: 'answer', choice: `deploy/${name}.yaml` }) as const;

test('it asks four times, opens the pull request, and can all be undone', async () => {
  const { stack, hosted, git, local, remote } = await setUp();

  const { task, requests } = await stack.run(PLAN, pick('staging'), 'approve', 'approve', 'approve');

  expect(task.status).toBe('completed');
  expect(requests.map(({ kind, items }) => [kind, ...items.map(({ step }) => step)].join(' '))).toEqual([
    'question scope',
    'confirm edit',
    'confirm push',
    'confirm pull_request',
  ]);
  expect(requests[0]?.options).toEqual(['deploy/dev.yaml', 'deploy/production.yaml', 'deploy/staging.yaml']);
  expect(requests[1]?.items[0]?.diff).toMatch(/^-.*value: '30' }\n\+.*value: '60' }$/m);
  expect(await remote()).toEqual({ branches: ['main', BRANCH], pulls: ['Raise the request timeout to 60 seconds'] });
  const pushed = await hosted.api('GET', `/contents/deploy/staging.yaml?ref=${BRANCH}`);
  expect(atob(pushed.content)).toBe(FILES['deploy/staging.yaml']?.replace("value: '30'", "value: '60'"));
  expect(git(`diff --name-only main origin/${BRANCH}`)).toBe('changes/request-timeout.md\ndeploy/staging.yaml');

  await stack.client().undo(task.id);
  expect((await stack.follow(task.id)).task.report?.stands).toEqual([]);
  expect({ local: local(), remote: await remote() }).toEqual(UNTOUCHED);
});

test('a write outside deploy/ asks nothing, and a path that only looks like one asks', async () => {
  const { stack, read } = await setUp();
  const write = (file: string) => ({ steps: [{ tool: 'files.write', parameters: { path: file, content: 'Hello' } }] });

  expect(await stack.run(write('notes.md'))).toMatchObject({ task: { status: 'completed' }, requests: [] });
  expect(read('notes.md')).toBe('Hello');

  const { requests } = await stack.run(write('changes/../deploy/dev.yaml'));
  expect(requests).toMatchObject([{ kind: 'confirm', tier: 3 }]);
  expect(read('deploy/dev.yaml')).toBe(FILES['deploy/dev.yaml']);
});

test('failing tests restore the file and push nothing', async () => {
  const { stack, read, local, remote } = await setUp();

  const { task: planned } = await stack.run(PLAN);
  const foreseen = planned.plan.steps.filter(({ confirmation }) => confirmation === 'hard').map(({ id }) => id);
  expect(foreseen).toEqual(['push', 'pull_request']);
  const { task } = await stack.follow(planned.id, pick('production'), 'approve');

  expect(task).toMatchObject({ status: 'failed', report: { failed: ['validate'], undone: ['edit', 'note'] } });
  expect(task.report?.message).toContain('the gateway gives up after 45 s');
  expect(read('deploy/production.yaml')).toBe(FILES['deploy/production.yaml']);
  expect({ local: local(), remote: await remote() }).toEqual(UNTOUCHED);
});

test('rejecting the push leaves the commit and offers the undo', async () => {
  const { stack, local, remote } = await setUp();

  const { task } = await stack.run(PLAN, pick('dev'), 'approve', { action: 'reject', reason: 'Not today' });

  expect(task).toMatchObject({ status: 'stopped', report: { not_run: ['push', 'pull_request'], undone: [] } });
  expect(task.report?.instead).toContain('Undo is on offer for edit, note, branch, add, commit');
  expect(local()).toEqual([`main\n${BRANCH}`, 'Raise the request timeout in deploy/dev.yaml\nStart', '']);
  expect(await remote()).toEqual(UNTOUCHED.remote);

  await stack.client().undo(task.id);
  await stack.follow(task.id);
  expect(local()).toEqual(UNTOUCHED.local);
});
