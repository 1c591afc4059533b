import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { createTransport, type SendMailOptions } from 'nodemailer';
import { expect, onTestFinished, test } from 'vitest';
import { startMailCatcher, type MailCatcher } from '../../runtime/dev/mail-catcher.ts';
import type { CaughtMail } from '../../runtime/dev/mail-store.ts';
import { folderWith } from '../support/folder.ts';

async function started(data = folderWith()): Promise<MailCatcher> {
  const catcher = await startMailCatcher({ data });
  onTestFinished(() => catcher.stop());
  return catcher;
}

function send({ smtpUrl }: MailCatcher, mail: SendMailOptions) {
  return createTransport(smtpUrl).sendMail({ from: 'shop@example.com', to: 'sam@example.com', ...mail });
}

async function caught({ mailUrl }: MailCatcher): Promise<CaughtMail[]> {
  return ((await (await fetch(`${mailUrl}/messages`)).json()) as { items: CaughtMail[] }).items;
}

test('mail is listed newest first, with blind copies and its source, and is still there after a restart', async () => {
  const data = folderWith();
  const first = await started(data);
  const attachments = [{ filename: 'menu.txt', content: 'soup' }];
  await send(first, { subject: 'Grüße', text: 'One', bcc: 'kim@example.com', attachments });
  await first.stop();
  const second = await started(data);
  await send(second, { subject: 'Later', html: '<p>Two</p>' });

  const messages = await caught(second);
  expect(messages).toMatchObject([
    { subject: 'Later', text: 'Two' },
    {
      subject: 'Grüße',
      text: 'One',
      to: 'sam@example.com',
      recipients: ['sam@example.com', 'kim@example.com'],
      attachments: [{ filename: 'menu.txt', size: 4 }],
    },
  ]);
  expect(await (await fetch(`${second.mailUrl}/messages/${messages[0]?.id}/source`)).text()).toContain('<p>Two</p>');
});

test("a message's text stays text on the page", async () => {
  const catcher = await started();
  await send(catcher, { subject: '<b>Bold</b> \u202egpj.exe', text: '</pre><script>alert(1)</script>' });
  const page = await (await fetch(catcher.mailUrl)).text();
  expect(page).toContain('&lt;b&gt;Bold&lt;/b&gt; \\u{202e}gpj.exe');
  expect(page).toContain('&lt;/pre&gt;&lt;script&gt;');
});

test('only mail is served, and only under a loopback name', async () => {
  const { mailUrl } = await started(folderWith({ 'other.eml': 'private' }));
  expect((await fetch(`${mailUrl}/messages/..%2Fother/source`)).status).toBe(404);
  const [response] = (await once(get(mailUrl, { headers: { host: 'example.com' } }), 'response')) as [IncomingMessage];
  expect(response.resume().statusCode).toBe(403);
});

test('a message that is broken off is not kept, and the next one is', async () => {
  const catcher = await started();
  const socket = connect(Number(new URL(catcher.smtpUrl).port), '127.0.0.1');
  for (const line of ['HELO test', 'MAIL FROM:<a@example.com>', 'RCPT TO:<b@example.com>', 'DATA', 'Subject: Half']) {
    await once(socket, 'data');
    socket.write(`${line}\r\n`);
  }
  socket.resetAndDestroy();
  await send(catcher, { subject: 'Whole' });
  expect(await caught(catcher)).toMatchObject([{ subject: 'Whole' }]);
});

test('a message over the limit is refused', async () => {
  const catcher = await started();
  const raw = `Subject: Large\r\n\r\n${`${'x'.repeat(1022)}\r\n`.repeat(33 * 1024)}`;
  await expect(send(catcher, { raw })).rejects.toMatchObject({ responseCode: 552 });
  expect(await caught(catcher)).toEqual([]);
});
