// The packs under a real stack, where what an undo or a second check needs has been through the ledger.
import { chmodSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import type { JsonObject } from '../../core/values/json.ts';
import { calendar } from '../../plugins/tools/calendar/index.ts';
import { email } from '../../plugins/tools/email/index.ts';
import { files } from '../../plugins/tools/files/index.ts';
import { shell } from '../../plugins/tools/shell/index.ts';
import { startTestStack, type TestStack } from '../../runtime/testing/index.ts';
import { startRadicale, type TestCalendar } from '../support/radicale.ts';

let root: string;
let diary: TestCalendar;
let stack: TestStack;
beforeAll(async () => {
  root = mkdtempSync(join(tmpdir(), 'belayer-'));
  const radicale = await startRadicale();
  diary = await radicale.newCalendar();
  const touch = { description: 'Touch', effect: 'draft', parameters: { file: 'path' } } as const;
  stack = await startTestStack(({ smtpUrl }) => ({
    tools: [
      files({ root }),
      calendar({ url: diary.url, timeZone: 'Europe/Paris' }),
      email({ url: smtpUrl, from: 'shop@example.com' }),
      shell({ root, commands: { touch: { ...touch, run: ['touch', '{{file}}'] } } }),
    ],
    policy: { rules: [{ id: 'deploy', match: { paths: ['deploy.yaml'] }, tier: 3, cancel_window: '1h' }] },
  }));
  return async () => {
    await Promise.all([stack.stop(), radicale.stop()]);
    rmSync(root, { recursive: true });
  };
});

async function done(tool: string, parameters: JsonObject, ...answers: 'approve'[]): Promise<string> {
  const { task } = await stack.run({ steps: [{ id: 'change', tool, parameters }] }, ...answers);
  expect(task.status).toBe('completed');
  return task.id;
}

async function undo(id: string) {
  await stack.client().undo(id);
  return (await stack.follow(id)).task;
}

test('a file that changes in the cancel window is left alone, and a new request shows the difference', async () => {
  const [client, file] = [stack.client(), join(root, 'deploy.yaml')];
  writeFileSync(file, 'replicas: 1\n');
  const write = { id: 'change', tool: 'files.write', parameters: { path: 'deploy.yaml', content: 'replicas: 2\n' } };
  const {
    task,
    requests: [first],
  } = await stack.run({ steps: [write] });
  expect(first?.items[0]?.diff).toContain('-replicas: 1\n+replicas: 2\n');
  await client.decide(first?.id ?? '', { action: 'approve' });
  await expect.poll(async () => (await client.task(task.id)).status).toBe('staged');
  writeFileSync(file, 'replicas: 9\n');

  const { requests } = await stack.follow(task.id);

  expect(readFileSync(file, 'utf8')).toBe('replicas: 9\n');
  expect(requests).toMatchObject([{ kind: 'confirm', flags: [{ code: 'changed' }], recommended: 'reject' }]);
  expect(requests[0]?.items[0]?.diff).toContain('-replicas: 9\n+replicas: 2\n');
  await stack.follow(task.id, 'approve');
  expect(readFileSync(file, 'utf8')).toBe('replicas: 2\n');
});

test("someone's later edit of a file survives the undo, which says why and can be tried again", async () => {
  const file = join(root, 'edited.txt');
  writeFileSync(file, 'first');
  const id = await done('files.write', { path: 'edited.txt', content: 'ours' });
  writeFileSync(file, 'theirs');

  const task = await undo(id);

  expect(task).toMatchObject({ status: 'needs_attention', request: { kind: 'undo_failed' } });
  expect(task.plan.steps[0]?.status).toBe('undo_failed');
  expect(task.request?.text).toMatch(/Someone has changed edited\.txt since/);
  expect(readFileSync(file, 'utf8')).toBe('theirs');

  writeFileSync(file, 'ours');
  expect((await stack.follow(id, 'retry')).task.report?.undone).toEqual(['change']);
  expect(readFileSync(file, 'utf8')).toBe('first');
});

test("someone's later edit of an event survives the undo, which says why", async () => {
  const id = await done('calendar.create', { title: 'Ours', start: '2030-03-14T19:30' });
  await diary.edit('SUMMARY:Ours', 'SUMMARY:Theirs');

  const task = await undo(id);

  expect(task).toMatchObject({ status: 'needs_attention', request: { kind: 'undo_failed' } });
  expect(task.request?.text).toMatch(/Someone .*the event/);
  expect(Object.values(await diary.events())).toEqual([expect.stringContaining('SUMMARY:Theirs')]);
});

test.each([
  ['utf16le', '\uFEFFcafé = 1\r\nend\r\n'],
  ['latin1', 'café = 1\r\nend\n'],
] as const)('a %s file keeps its encoding, line ends and mode through an edit and its undo', async (encoding, text) => {
  const file = join(root, encoding);
  const state = () => [readFileSync(file).toString(encoding), statSync(file).mode & 0o777];
  writeFileSync(file, text, encoding);
  chmodSync(file, 0o750);

  const id = await done('files.replace', { path: encoding, encoding, old_text: 'é = 1\nend', new_text: 'é = 2\nend' });
  expect(state()).toEqual([text.replace('1', '2'), 0o750]);

  await undo(id);
  expect(state()).toEqual([text, 0o750]);
});

test('text that looks like an option or a header line stays text', async () => {
  await done('shell.touch', { file: '--version' });
  expect(readFileSync(join(root, '--version'), 'utf8')).toBe('');

  const body = 'Bcc: eve@example.com\n\n.\nRCPT TO:<eve@example.com>';
  await done('email.send', { to: 'sam@example.com', subject: 'Bcc: eve@example.com', body }, 'approve');
  expect(await stack.mail()).toMatchObject([
    { recipients: ['sam@example.com'], subject: 'Bcc: eve@example.com', text: expect.stringContaining(body) },
  ]);
});
