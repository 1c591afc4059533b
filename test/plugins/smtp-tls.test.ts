import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Notice } from '../../core/channel/types.ts';
import { isLoopback } from '../../core/config/oidc.ts';
import { emailChannel } from '../../plugins/channels/email/index.ts';
import { email } from '../../plugins/tools/email/index.ts';
import { toolCall, toolNamed } from '../../runtime/testing/index.ts';
import { startSmtp, type SmtpBehaviour } from '../support/smtp.ts';

// The servers are on loopback, and are made to pass for remote ones.
vi.mock(import('../../core/config/oidc.ts'), { spy: true });
beforeEach(() => void vi.mocked(isLoopback).mockReturnValue(false));

const [from, to] = ['shop@example.com', 'sam@example.com'];
const NOTICE = { id: 'n1', title: 'Hello', text: 'Hello' } as Notice;
const pack = (url: string) =>
  toolCall(toolNamed(email({ url, from }), 'email.send'), { to, subject: 'Hello', body: 'Hello' }).apply();
const channel = (url: string) => emailChannel({ url, from, to }).send(NOTICE, { signal: new AbortController().signal });

async function server(behaviour: Partial<SmtpBehaviour> = {}) {
  const smtp = await startSmtp({ password: 'secret', ...behaviour });
  onTestFinished(() => smtp.stop());
  return { smtp, url: smtp.url.replace('//', '//shop:secret@') };
}

describe.each([
  ['the pack', pack],
  ['the channel', channel],
])('%s', (_, send) => {
  test.each(['', '?requireTLS=false', '?ignoreTLS=true', '?opportunisticTLS=true'])(
    'keeps its password from a server without STARTTLS, given %j',
    async (query) => {
      const { smtp, url } = await server();
      await expect(send(url + query)).rejects.toThrow(/did not start TLS.*smtps:/);
      expect([smtp.logins, smtp.messages]).toEqual([[], []]);
    },
  );

  test('logs in after STARTTLS, and only if it accepts the certificate', async () => {
    const { smtp, url } = await server({ startTls: true });
    await expect(send(url)).rejects.toThrow('certificate');
    await send(`${url}?tls.rejectUnauthorized=false`);
    expect([smtp.logins, smtp.messages.length]).toEqual([['encrypted'], 1]);
  });

  test('needs no TLS without a password, or on loopback', async () => {
    const [open, local] = [await server({ password: undefined }), await server()];
    await send(open.smtp.url);
    vi.mocked(isLoopback).mockReset();
    await send(local.url);
    expect([open.smtp.messages.length, local.smtp.logins]).toEqual([1, ['clear']]);
  });
});

test("the refusal is a plain failure of the step, and the channel's check finds it too", async () => {
  const { smtp, url } = await server();
  await expect(pack(url)).rejects.toMatchObject({ name: 'NotApplied' });
  await expect(emailChannel({ url, from, to }).check?.()).rejects.toThrow('did not start TLS');
  expect(smtp.logins).toEqual([]);
});
