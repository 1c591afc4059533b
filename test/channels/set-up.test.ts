import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { checkConfig } from '../../core/config/settings.ts';
import { breakerNotice } from '../../core/notice/compose.ts';
import { complete } from '../../core/notice/text.ts';
import { emailChannel } from '../../plugins/channels/email/index.ts';
import { slackChannel } from '../../plugins/channels/slack/index.ts';
import { webhookChannel } from '../../plugins/channels/webhook/index.ts';
import { startHttp } from '../support/http.ts';
import { startSmtp } from '../support/smtp.ts';

const secret = `whsec_${'a'.repeat(43)}=`;
const url = 'https://hooks.example/s3cret';
const context = { signal: new AbortController().signal };
const mail = { from: 'belayer@example.com', to: 'ann@example.com' };

it.each([
  [() => slackChannel({ url: undefined }), 'Set the environment variable'],
  [() => slackChannel({ url: 'https://ann:s3cret@hooks.example' }), 'with no password'],
  [() => webhookChannel({ url, secret: 's3cret' }), 'openssl rand'],
  [() => webhookChannel({ url, secret: [] }), 'not a webhook secret'],
  [() => emailChannel({ ...mail, to: 'ann@example.com\nBcc: eve@example.com' }), 'not an e-mail address'],
  [() => emailChannel({ ...mail, url: 'smtp://ann:top/s3cret@localhost' }), 'not an SMTP URL'],
  [() => checkConfig({ channels: [slackChannel({ url }), slackChannel({ url })] }), 'The name "slack" is used twice'],
  [() => checkConfig({ channels: [slackChannel({ url, roles: ['aprover'] })] }), 'Did you mean "approver"?'],
  [() => checkConfig({ channels: [slackChannel] }), 'channels.0'],
  [() => checkConfig({ channels: [null] }), 'channels.0'],
  [() => checkConfig({ notices: { escalate_after: '2d' } }), 'By then a request has expired'],
])('a wrong setting is named with its remedy, and no secret is quoted (%#)', (make, words) => {
  expect(make).toThrow(words);
  expect(make).not.toThrow('s3cret');
});

it('a redirect is not followed, and counts as unsent', async () => {
  const server = await startHttp((_, response) => response.writeHead(307, { location: '/elsewhere' }).end());
  const notice = complete('id', breakerNotice('fuse', null, 0).notice, undefined);
  const sending = webhookChannel({ url: server.url, secret }).send(notice, context);
  await expect(sending).rejects.toMatchObject({ code: 'HTTP_307' });
  expect(server.requests).toHaveLength(1);
});

describe('a check tells nobody anything', () => {
  it('and finds a wrong mail password, or no mail server', async () => {
    const smtp = await startSmtp({ password: 'right' });
    onTestFinished(() => smtp.stop());
    const check = (password: string) =>
      emailChannel({ ...mail, url: smtp.url.replace('//', `//ann:${password}@`) }).check!(context);
    await check('right');
    await expect(check('wrong')).rejects.toThrow('Wrong password');
    expect(smtp.messages).toEqual([]);
    vi.stubEnv('SMTP_URL', '');
    await expect(emailChannel(mail).check!(context)).rejects.toThrow('set SMTP_URL');
  });

  it('and finds a revoked Slack hook, or a receiver that is down', async () => {
    const server = await startHttp(({ url: path }, response) => response.writeHead(path === '/live' ? 400 : 404).end());
    const webhook = webhookChannel({ url: `${server.url}/live`, secret });
    await slackChannel({ url: `${server.url}/live` }).check!(context);
    await webhook.check!(context);
    await expect(slackChannel({ url: `${server.url}/revoked` }).check!(context)).rejects.toThrow('answered 404');
    expect(server.requests.map(({ method, body }) => `${method} ${body}`)).toEqual(['POST {}', 'HEAD ', 'POST {}']);
    server.stop();
    await expect(webhook.check!(context)).rejects.toThrow('gave no answer');
  });
});
