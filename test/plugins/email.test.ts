import { pino } from 'pino';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { check } from '../../core/errors/problem.ts';
import { formatProblem } from '../../core/errors/refusal.ts';
import { NotApplied, type Tool, type ToolContext } from '../../index.ts';
import { email } from '../../plugins/tools/email/index.ts';
import { startSmtp, type SmtpBehaviour } from '../support/smtp.ts';

const MESSAGE = { to: 'sam@example.com', subject: 'Dinner', body: 'At eight.' };

function toolFor(url?: string): Tool {
  return email({ url, from: 'The Shop <shop@example.com>' })[0] as Tool;
}

function contextWith(overrides: Partial<ToolContext> = {}): ToolContext {
  const ids = { task: 't', step: 's', user: 'ann', session: 't', idempotencyKey: 'key' };
  const rest = { precondition: undefined, saved: undefined, save: async () => {}, log: pino({ enabled: false }) };
  return { ...ids, ...rest, signal: new AbortController().signal, ...overrides };
}

async function send(url: string | undefined, fields: object = {}, context: Partial<ToolContext> = {}) {
  const tool = toolFor(url);
  return tool.apply(tool.input.parse({ ...MESSAGE, ...fields }), contextWith(context));
}

async function server(behaviour: Partial<SmtpBehaviour> = {}) {
  const smtp = await startSmtp(behaviour);
  onTestFinished(() => smtp.stop());
  return smtp;
}

describe('a message', () => {
  const full = {
    to: ['Sam <Sam@Example.com>', 'Doe, Jo <jo@example.com>'],
    cc: 'kim@bücher.example',
    bcc: ['hidden@example.com', 'jo@example.com'],
    subject: 'Café at 8 🍝',
    body: 'One\n.\n<b>Two</b>\n',
    attachments: [
      { filename: 'menu.txt', content: 'U291cA==', encoding: 'base64' },
      { filename: 'map.png', content: 'AP8=', encoding: 'base64' },
      { filename: 'note.txt', content: '/etc/hostname' },
    ],
  };

  test('arrives as written, with blind copies in the envelope only', async () => {
    const smtp = await server();
    await send(smtp.url, full);
    expect(smtp.messages).toMatchObject([
      {
        from: { value: [{ name: 'The Shop', address: 'shop@example.com' }] },
        to: { value: [{ name: 'Sam' }, { name: 'Doe, Jo', address: 'jo@example.com' }] },
        recipients: ['Sam@example.com', 'jo@example.com', 'kim@bücher.example', 'hidden@example.com'],
        subject: full.subject,
        text: full.body,
        attachments: [
          { filename: 'menu.txt', content: Buffer.from('Soup') },
          { contentType: 'image/png', content: Buffer.from([0, 255]) },
          { content: Buffer.from('/etc/hostname') },
        ],
      },
    ]);
    expect(JSON.stringify(smtp.messages[0]?.headerLines)).not.toContain('hidden');
  });

  test('is previewed in full, and names each recipient to policy once', async () => {
    const tool = toolFor();
    expect(tool.facts?.(full)).toEqual({
      external: true,
      recipients: ['sam@example.com', 'jo@example.com', 'kim@xn--bcher-kva.example', 'hidden@example.com'],
    });
    expect((await tool.preview?.(full, contextWith()))?.details).toEqual([
      { label: 'From', value: 'The Shop <shop@example.com>' },
      { label: 'To', value: 'Sam <Sam@example.com>, "Doe, Jo" <jo@example.com>' },
      { label: 'Cc', value: 'kim@xn--bcher-kva.example' },
      { label: 'Bcc', value: 'hidden@example.com, jo@example.com' },
      { label: 'Subject', value: full.subject },
      { label: 'Body', value: full.body },
      { label: 'Attachment', value: 'menu.txt (4 bytes)\nSoup' },
      { label: 'Attachment', value: expect.stringMatching(/^map.png \(2 bytes\)\nSHA-256 [0-9a-f]{64}$/) },
      { label: 'Attachment', value: 'note.txt (13 bytes)\n/etc/hostname' },
    ]);
  });

  test('has a Message-ID that follows the idempotency key', async () => {
    const smtp = await server();
    const result = await send(smtp.url);
    await send(smtp.url);
    await send(smtp.url, {}, { idempotencyKey: 'another' });
    const [first, repeat, other] = smtp.messages.map(({ messageId }) => messageId);
    expect(result).toEqual({ message_id: first, accepted: ['sam@example.com'], refused: [] });
    expect(repeat).toBe(first);
    expect(other).not.toBe(first);
  });

  test.each([
    [{ to: 'sam' }, 'to: This is not an e-mail address'],
    [{ to: [] }, 'to: There is no recipient'],
    [{ to: 7 }, 'to: An address is needed'],
    [{ to: 'a@example.com, b@example.com' }, 'to: This is not'],
    [{ to: 'a@example.com, B <b@example.com>' }, 'to: This is not'],
    [{ cc: ['a@example.com', 'b@example.com\r\nBcc: c@example.com'] }, 'cc.1: This is not'],
    [{ subject: 'Hi\r\nBcc: c@example.com' }, 'subject: This must be one line'],
    [{ subject: '=?utf-8?B?T3RoZXI=?=' }, 'subject: This must be one line'],
    [{ from: 'boss@example.com' }, 'Unknown field "from"'],
    [{ attachments: [{ filename: 'a', content: '', path: 'a.txt' }] }, 'Unknown field "path"'],
    [{ attachments: [{ filename: 'a', content: { path: 'a.txt' } }] }, 'content: Expected text'],
    [{ attachments: [{ filename: '../a', content: '' }] }, 'filename: This is a name, not a path'],
    [{ attachments: [{ filename: 'a', content: 'no!', encoding: 'base64' }] }, 'content: This is not base64'],
  ])('with %j is refused', (fields, expected) => {
    const checked = check(toolFor().input, { ...MESSAGE, ...fields });
    expect(checked.ok ? [] : checked.problems.map(formatProblem)).toEqual([expect.stringContaining(expected)]);
  });
});

describe('the outcome', () => {
  test('is done when only some recipients are refused, and names them', async () => {
    const smtp = await server({ refuse: ['b@example.com'] });
    const result = await send(smtp.url, { to: ['a@example.com', 'b@example.com', 'c@example.com'] });
    expect(result).toMatchObject({ accepted: ['a@example.com', 'c@example.com'], refused: ['b@example.com'] });
    expect(smtp.messages).toHaveLength(1);
  });

  test.each<Partial<SmtpBehaviour>>([
    { refuse: ['sam@example.com'] },
    { mode: 'refuse-content' },
    { mode: 'drop-before-data' },
    { password: 'another' },
  ])('is not applied when the server has %j', async (behaviour) => {
    const smtp = await server(behaviour);
    const url = behaviour.password ? smtp.url.replace('//', '//shop:secret@') : smtp.url;
    await expect(send(url)).rejects.toThrow(NotApplied);
    expect([smtp.connections, smtp.messages.length]).toEqual([1, 0]);
  });

  test('is not applied when the connection is refused', async () => {
    const smtp = await server();
    await smtp.stop();
    await expect(send(smtp.url)).rejects.toThrow(NotApplied);
  });

  test.each(['drop', 'hang'] as const)('is unknown after store and %s, with no second try', async (mode) => {
    const smtp = await server({ mode });
    const timeout = new AbortController();
    const outcome = send(`${smtp.url}?pool=true`, {}, { signal: timeout.signal }).catch((error: unknown) => error);
    await expect.poll(() => smtp.messages).toHaveLength(1);
    if (mode === 'hang') timeout.abort();
    expect(await outcome).toMatchObject({ name: 'Error', message: expect.stringContaining('may have sent it') });
    expect([smtp.connections, smtp.messages.length]).toEqual([1, 1]);
  });
});

describe('the server', () => {
  test('is logged in to with the password in the URL', async () => {
    const smtp = await server({ password: 'p@ss/word' });
    await send(smtp.url.replace('//', '//shop:p%40ss%2Fword@'));
    expect(smtp.messages).toHaveLength(1);
  });

  test('is SMTP_URL when the pack has no url, and without either nothing is sent', async () => {
    vi.stubEnv('SMTP_URL', undefined);
    await expect(send(undefined)).rejects.toMatchObject({
      name: 'NotApplied',
      message: expect.stringContaining('set SMTP_URL'),
    });
    const smtp = await server();
    vi.stubEnv('SMTP_URL', smtp.url);
    await send(undefined);
    expect(smtp.messages).toHaveLength(1);
  });

  test('and the sender are checked when the config loads, without quoting the password', () => {
    const configure = () => email({ url: 'shop:secret@localhost', from: 'shop' });
    expect(configure).toThrow(/url: This is not an SMTP URL.*\n.*from: This is not an e-mail address/);
    expect(configure).not.toThrow(/secret/);
  });

  test('is refused plainly, with nothing sent, where a password is not encoded and breaks the URL', async () => {
    const url = 'smtp://shop:top#secret@localhost:587';
    const warn = vi.spyOn(process, 'emitWarning');
    expect(() => toolFor(url)).toThrow('url: This is not an SMTP URL');
    vi.stubEnv('SMTP_URL', url);
    await expect(send(undefined)).rejects.toMatchObject({
      name: 'NotApplied',
      message: expect.stringContaining('set SMTP_URL'),
    });
    expect(warn).not.toHaveBeenCalled();
  });
});
