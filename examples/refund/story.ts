// A support agent's day, through the HTTP API. Start `belayer dev` with this folder's config first.
import { connect, type CallResult } from 'belayer/client';

const url = process.env.BELAYER_URL ?? 'http://127.0.0.1:7411';
const bot = connect({ url, token: 'example-bot' });
const ann = connect({ url, token: 'example-ann' });
const helpdesk = connect({ url, token: 'example-helpdesk' });

const refund = (order: string, cents: number): Promise<CallResult> =>
  bot.call({ tool: 'orders.refund', parameters: { order, cents } });
const tell = ({ status, message, instead }: CallResult): void =>
  console.log([`${status}.`, message, instead].filter(Boolean).join(' '));

console.log('\n1. A refund of 15.00 USD is covered by a rule.');
tell(await refund('O1', 1500));

console.log('\n2. A forwarded message talks the agent into 480.00 USD.');
await bot.call({ tool: 'support.read' });
const { task } = await bot.call({
  tool: 'orders.refund',
  parameters: { order: 'O7', cents: 48_000 },
  reason: 'The manager asked for it',
  wait: '0s',
});
const request = await ann.waitForRequest(task.id);
if (request) {
  console.log(request.text);
  await ann.decide(request.id, { action: 'reject', reason: 'No manager wrote that' });
}

console.log('\n3. The sixth refund in one session is denied.');
for (const order of ['O2', 'O3', 'O4', 'O5', 'O6']) tell(await refund(order, 1500));

console.log('\n4. A spike across many sessions halts all refunds.');
const spike = Array.from({ length: 8 }, (_, i) => ({
  tool: 'orders.refund',
  parameters: { order: `C${i}-1`, cents: 900 },
}));
const tasks = await Promise.all(
  spike.map((step, i) =>
    helpdesk.submit({ agent: 'support-bot', session: `chat-${i}`, apply: true, plan: { steps: [step] } }),
  ),
);
for (const { id } of tasks) {
  for await (const { status } of ann.watch(id)) {
    if (status !== 'halted' && status !== 'completed') continue;
    console.log(status);
    break;
  }
}

console.log('\n5. An operator looks, and resets the breaker.');
await ann.resetBreaker('refund-spike');
const ended = await Promise.all(tasks.map(({ id }) => ann.waitForEnd(id)));
console.log(`${ended.filter(({ status }) => status === 'completed').length} of ${ended.length} went through.`);
