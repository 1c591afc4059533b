import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import type { Notice } from '../../index.ts';
import { emailChannel } from '../../plugins/channels/email/index.ts';
import { slackChannel } from '../../plugins/channels/slack/index.ts';
import { webhookChannel } from '../../plugins/channels/webhook/index.ts';
import { startSmtp, type TestSmtp } from '../support/smtp.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

const SECRETS = ['old', 'new'].map((each) => `whsec_${Buffer.alloc(32, each).toString('base64')}`);
const world = createWorld();
const posts: { path: string; headers: Record<string, string>; body: string }[] = [];
const receiver = createServer((request, response) => {
  void text(request).then((body) => {
    posts.push({ path: request.url ?? '', headers: request.headers as Record<string, string>, body });
    if (request.url !== '/silent') response.writeHead(request.url === '/broken/s3cret' ? 500 : 200).end(body);
  });
});
let stack: Stack;
let smtp: TestSmtp;

beforeAll(async () => {
  smtp = await startSmtp();
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const base = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  stack = await startStack({
    tools: world.tools,
    policy: { rules: [{ id: 'slow', match: { tools: ['book'] }, cancel_window: '1h' }] },
    channels: [
      webhookChannel({ name: 'silent', url: `${base}/silent`, secret: SECRETS }),
      webhookChannel({ name: 'broken', url: `${base}/broken/s3cret`, secret: SECRETS }),
      webhookChannel({ url: `${base}/hook`, secret: SECRETS }),
      slackChannel({ url: `${base}/slack` }),
      emailChannel({
        url: smtp.url,
        from: 'Belayer <belayer@example.com>',
        to: ({ audience }) => [...audience.users, ...audience.roles].map((name) => `${name}@example.com`),
      }),
    ],
  });
});
afterAll(async () => {
  receiver.close().closeAllConnections();
  await stack.stop();
  await smtp.stop();
});

const begin = (id: string, ...steps: ReturnType<typeof step>[]) =>
  stack.as('uma').submit({ id, apply: true, plan: { steps } });
const arrived = <T>(find: () => T | undefined) => vi.waitUntil(find, { timeout: 30_000 }) as Promise<T>;
const posted = (path: string, about: string) => posts.filter((post) => post.path === path && post.body.includes(about));
const hook = async (about: string) => JSON.parse((await arrived(() => posted('/hook', about)[0])).body).data as Notice;
const mail = (about: string) => arrived(() => smtp.messages.find(({ subject }) => subject?.includes(about)));

describe.concurrent('beside a channel that hangs and one that fails', () => {
  it('a request is posted with a signature that the Standard Webhooks library accepts under either secret', async () => {
    await begin('signed', step('send', 'a', { parameters: { name: 'café ☕' } }));
    const request = await stack.as('ann').waitForRequest('signed');
    const { body, headers } = await arrived(() => posted('/hook', 'task signed')[0]);
    for (const secret of SECRETS) {
      expect(new Webhook(secret).verify(body, headers)).toMatchObject({
        type: 'notice.request',
        data: { id: headers['webhook-id'], summary: 'Send café ☕', url: `${stack.url}/#/requests/${request?.id}` },
      });
    }
    expect(() => new Webhook(SECRETS[0]!).verify(body.replace('café', 'cafe'), headers)).toThrow('No matching');
  });

  it('a mail scanner that fetches every link changes nothing', async () => {
    await begin('scanned', step('pay', 'scanned.a', { parameters: { cents: 7500 } }));
    const message = await mail('task scanned');
    expect(message.recipients).toEqual(['approver@example.com']);
    const state = async () => [await stack.as('ann').task('scanned'), await stack.as('ann').audit({ task: 'scanned' })];
    const before = await state();
    const all = [
      message.text,
      (await hook('task scanned')).text,
      (await arrived(() => posted('/slack', 'task scanned')[0])).body,
    ];
    const links = all.flatMap((each) => each?.match(/http:[^\s|]+/g) ?? []);
    expect(links).toHaveLength(3);
    // Some scanners send the fragment as part of the path.
    for (const link of [...links, links[0]!.replace('/#/', '/'), links[0]!.replace('/#/', '/v1/')]) {
      for (const method of ['GET', 'HEAD'])
        expect(await (await fetch(link, { method })).text()).not.toContain('scanned');
    }
    expect(await state()).toEqual(before);
    expect(world.effects('scanned')).toEqual([]);
  });

  it('hostile text stays text, and secrets are masked', async () => {
    const name = '<!channel> <http://x.example|ok> &\r\nBcc: eve@example.com\n\u001b[2J\u202e 4242 4242 4242 4242';
    await begin('hostile', step('send', 'a', { parameters: { name, note: 'only a parameter' } }));
    const shown =
      'Send <!channel> <http://x.example|ok> &\\nBcc: eve@example.com\\n\\u{1b}[2J\\u{202e} [masked:card:4242]';
    const notice = await hook('task hostile');
    expect(notice.summary).toBe(shown);
    expect(JSON.stringify(notice)).not.toContain('only a parameter');

    const message = await mail('task hostile');
    expect(message).toMatchObject({ html: false, subject: 'Confirmation: send, in the task hostile' });
    expect(message.recipients).toEqual(['uma@example.com', 'approver@example.com']);
    expect(message.text?.split('\n')).toContain(`| ${shown}`);

    const { body } = await arrived(() => posted('/slack', 'task hostile')[0]);
    expect(body.match(/<[^>]*>/g)).toEqual([`<${notice.url}|Open it in the inbox>`]);
    expect(JSON.parse(body).blocks[1].text).toMatchObject({
      type: 'plain_text',
      text: expect.stringContaining('&lt;!channel&gt; &lt;http://x.example|ok&gt; &amp;\\n'),
    });
  });

  it('a staged step, a flagged write and an unknown outcome are told of', async () => {
    await begin('staged', step('book', 'staged.a'));
    await stack.as('ann').decide((await stack.as('ann').waitForRequest('staged'))!.id, { action: 'approve' });
    expect(await hook('About to run: book')).toMatchObject({
      kind: 'staged',
      url: `${stack.url}/#/tasks/staged`,
      runs_at: (await stack.as('ann').task('staged')).plan.steps[0]?.runs_at,
    });

    world.script('write flagged.b', 'throw');
    const flags = [{ code: 'odd', message: 'Nobody asked for this.' }];
    await begin('flagged', step('write', 'flagged.a', { flags }), step('write', 'flagged.b'));
    expect(await hook('Flagged write')).toMatchObject({ kind: 'flagged', warnings: ['Nobody asked for this.'] });
    expect(await hook('Outcome unknown')).toMatchObject({ kind: 'attention', audience: { roles: ['operator'] } });
    expect(posted('/hook', 'task flagged')).toHaveLength(2);
  });

  it('the failing channel is tried again under the same id, and the log holds neither content nor its address', async () => {
    await begin('retried', step('send', 'retried.private'));
    await arrived(() => posted('/broken/s3cret', 'task retried')[1]);
    const ids = posted('/broken/s3cret', 'task retried').map(({ headers }) => headers['webhook-id']);
    expect(new Set(ids).size).toBe(1);
    expect(posted('/hook', 'task retried')).toHaveLength(1);
    expect(stack.logs.join('')).toContain('"code":"HTTP_500"');
    expect(stack.logs.join('')).not.toMatch(/s3cret|retried\.private/);
  });
});

it('a breaker that an operator trips is told of', async () => {
  await stack.as('ann').tripBreaker('refund-spike');
  expect(await hook('Breaker tripped')).toMatchObject({ breaker: 'refund-spike', url: `${stack.url}/#/breakers` });
});
