import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { email } from '../../plugins/tools/email/index.ts';
import { startSmtp, type TestSmtp } from '../support/smtp.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { driving } from './driving.ts';

let smtp: TestSmtp;
let stack: Stack;
beforeAll(async () => {
  smtp = await startSmtp();
  stack = await startStack({ tools: email({ url: smtp.url, from: 'shop@example.com', timeout: '3s' }) });
});
beforeEach(() => void Object.assign(smtp, { mode: 'accept', refuse: [], messages: [] }));
afterAll(() => stack.stop());
const { begin, asked, answer, ended } = driving((principal) => stack.as(principal));

async function send(id: string, to = ['sam@example.com']) {
  await begin(id, [{ tool: 'email.send', parameters: { to, subject: id, body: 'Hello' } }]);
  await answer(id, 'approve');
}

it.each(['hang', 'drop'] as const)(
  'is unknown, with one message, if the server stores it and then does a %s',
  async (mode) => {
    smtp.mode = mode;
    await send(mode);
    expect((await asked(mode)).kind).toBe('unknown_outcome');
    expect(smtp.messages).toHaveLength(1);
  },
);

it('is done, and says so, if one recipient of three is refused', async () => {
  smtp.refuse = ['gone@example.com'];
  await send('partly', ['sam@example.com', 'gone@example.com', 'kim@example.com']);
  expect((await ended('partly')).plan.steps[0]).toMatchObject({
    status: 'done',
    result: { refused: ['gone@example.com'] },
  });
  expect(smtp.messages.map(({ recipients }) => recipients)).toEqual([['sam@example.com', 'kim@example.com']]);
});

it('has failed if the connection is refused', async () => {
  await smtp.stop();
  await send('closed');
  expect((await ended('closed')).plan.steps[0]).toMatchObject({ status: 'failed', attempts: 1 });
});
