import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { email } from '../../plugins/tools/email/index.ts';
import { checkTool, toolCall, toolNamed } from '../../runtime/testing/index.ts';
import { folderWith } from '../support/folder.ts';
import { startSmtp } from '../support/smtp.ts';

const MESSAGE = {
  to: 'Doe, Sam <sam@example.com>',
  bcc: 'kim@example.com',
  subject: 'Café 🍝',
  body: 'At eight.\n',
  attachments: [{ filename: 'map.png', content: 'AP8=', encoding: 'base64' }],
};

async function mailbox() {
  const smtp = await startSmtp();
  onTestFinished(() => smtp.stop());
  const folder = folderWith();
  const tools = email({ url: smtp.url, from: 'shop@example.com', drafts: folder });
  const draft = async (message: object = MESSAGE, user?: string) =>
    (await toolCall(toolNamed(tools, 'email.draft'), message, { user }).apply()) as { id: string; path: string };
  const send = (id: string, user?: string) => toolCall(toolNamed(tools, 'email.send_draft'), { id }, { user });
  const files = () =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.eml'))
      .map((name) => join(folder, name));
  return { smtp, folder, tools, draft, send, files };
}

test.each(['send', 'draft', 'send_draft'])('email.%s keeps the tool contract', async (verb) => {
  const passed = await checkTool(async () => {
    const { smtp, tools, draft, files } = await mailbox();
    return {
      tool: toolNamed(tools, `email.${verb}`),
      parameters: verb === 'send_draft' ? { id: (await draft()).id } : MESSAGE,
      observe: () => [smtp.messages.length, files().map((path) => readFileSync(path, 'utf8'))],
      editOutside: () => appendFileSync(files()[0] ?? '', 'P.S.'),
    };
  });
  expect(passed).toContain('apply works');
});

test('a draft sends nothing, and later arrives as written, once', async () => {
  const { smtp, draft, send } = await mailbox();
  const { id } = await draft();
  expect(smtp.connections).toBe(0);
  const racing = [send(id), send(id)];
  for (const step of racing)
    expect((await step.preview()).facts).toEqual({ recipients: ['sam@example.com', 'kim@example.com'] });
  await Promise.allSettled(racing.map((step) => step.apply()));
  expect(smtp.messages).toMatchObject([
    {
      to: { value: [{ name: 'Doe, Sam' }] },
      recipients: ['sam@example.com', 'kim@example.com'],
      subject: MESSAGE.subject,
      text: MESSAGE.body,
      attachments: [{ content: Buffer.from([0, 255]) }],
    },
  ]);
  await expect(send(id).preview()).rejects.toThrow('already gone');
});

test("a person's edit is sent only once it has been previewed", async () => {
  const { smtp, draft, send } = await mailbox();
  const { id, path } = await draft();
  const step = send(id);
  await step.preview();
  writeFileSync(path, '\uFEFFTo: jo@example.com\r\nFrom: boss@example.com\r\nSubject: New\r\n\r\nÀ neuf heures.\r\n');
  await expect(step.apply()).rejects.toThrow('changed after the preview');
  await send(id).apply();
  expect(smtp.messages).toMatchObject([
    { recipients: ['jo@example.com'], from: { text: 'shop@example.com' }, text: 'À neuf heures.\n' },
  ]);
});

test.each([
  ['To: jo\n\nHi', 'not an e-mail address'],
  ['To: jo@example.com\nContent-Type: text/html\n\n<p>Hi', 'has HTML'],
])('a draft edited to %j is refused', async (text, message) => {
  const { draft, send } = await mailbox();
  const { id, path } = await draft();
  writeFileSync(path, text);
  await expect(send(id).preview()).rejects.toThrow(message);
});

test('a draft that the server refuses is still there', async () => {
  const { smtp, draft, send, files } = await mailbox();
  const { id, path } = await draft();
  smtp.mode = 'refuse-content';
  await expect(send(id).apply()).rejects.toThrow('Nothing was sent');
  expect(files()).toEqual([path]);
});

test("a draft is its user's alone, and stays in the folder whatever the user is called", async () => {
  const { draft, send, files } = await mailbox();
  const { id, path } = await draft(MESSAGE, '..');
  expect(files()).toEqual([path]);
  await expect(send(id, 'bob').preview()).rejects.toThrow('no such draft');
});
