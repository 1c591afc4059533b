import { expect, test } from 'vitest';
import { KEYS } from './process.ts';
import { step, useShop } from './shop.ts';

const shop = useShop();
const { terminal } = shop;
const { down, enter, interrupt } = KEYS;

test('run asks for the plan, an edit and the typed amount', async () => {
  const run = terminal(['run', shop.file('a', { steps: [step('hold', 'A'), step('refund', 'A', { cents: 90 })] })]);
  await run.sees('Reject');
  run.type(down, enter);
  await run.sees(/Go ahead\?[^]*Reject/);
  run.type(down, down, enter);
  await run.sees('Another one');
  run.type(down, enter);
  await run.sees('cents: whole number');
  run.type('00', enter);
  await run.sees('Changed: cents');
  run.type(enter);
  await run.sees(/cents = 9000[^]*Go ahead\?[^]*Reject/);
  run.type(down, enter);
  await run.sees('To approve, type: 90.00 USD');
  run.type(enter);
  await run.sees('That is not the phrase');
  expect(shop.effects('A')).toEqual(['held']);
  run.type('90.00 USD', enter);
  expect(await run.exit).toBe(0);
  expect(shop.effects('A')).toEqual(['held', 'refunded 9000']);
  expect(run.stdout).toContain('\u001b[32m');
});

test('Enter alone approves nothing, and NO_COLOR leaves out colour', async () => {
  const request = await shop.gate('B', step('refund', 'B', { cents: 100 }));
  const run = terminal(['status', 'B', '--follow'], { NO_COLOR: '1' });
  await run.sees(/Go ahead\?[^]*Reject/);
  run.type(enter);
  expect(await run.exit).toBe(3);
  expect((await shop.client.request(request.id)).status).toBe('open');
  expect(run.stdout.replaceAll('\u001b', 'ESC')).not.toMatch(/ESC\[3\dm/);
});

test('a prompt gives way to a decision made elsewhere, and the countdown can be cancelled', async () => {
  const request = await shop.gate('C', step('ship', 'C'));
  const run = terminal(['status', 'C', '--follow']);
  await run.sees(/Go ahead\?[^]*Reject/);
  await shop.client.decide(request.id, { action: 'approve' });
  await run.sees('settled elsewhere: approve by local');
  await run.sees(/Runs in 59:\d\d/);
  run.type('c');
  await run.sees('The step ship will not run');
  expect(await run.exit).toBe(4);
  expect(shop.effects('C')).toEqual([]);
});

test('Ctrl-C leaves a staged step as it is, and r runs it now', async () => {
  await shop.client.decide((await shop.gate('D', step('ship', 'D'))).id, { action: 'approve' });
  const left = terminal(['status', 'D', '--follow']);
  await left.sees('Runs in');
  left.type(interrupt);
  await left.sees('step 1 still runs when its window ends');
  await left.sees('belayer cancel D --step ship');
  expect(await left.exit).toBe(3);

  const back = terminal(['status', 'D', '--follow']);
  await back.sees('Runs in');
  back.type('r');
  expect(await back.exit).toBe(0);
  expect(shop.effects('D')).toEqual(['shipped']);
});

test('the countdown of a batch shows every step that its keys act on', async () => {
  const hold = { ...step('hold', 'E'), group: 'both', min_tier: 3 as const };
  const request = await shop.gate('E', hold, { ...step('ship', 'E'), group: 'both', needs: ['hold'] });
  await shop.client.decide(request.id, { action: 'approve' });
  const run = terminal(['status', 'E', '--follow']);
  await run.sees(/1\/2 staged .*\r?\n.*2\/2 staged .*\r?\n +Runs in/);
  run.type('r');
  expect(await run.exit).toBe(0);
  expect(shop.effects('E')).toEqual(['held', 'shipped']);
});

test('an edit that the dry run refuses shows the cause, and its form opens again with what was typed', async () => {
  const request = await shop.gate('F', step('refund', 'F', { cents: 1 }));
  const run = terminal(['status', 'F', '--follow']);
  await run.sees(/Go ahead\?[^]*Reject/);
  run.type(down, down, enter);
  await run.sees('Another one');
  run.type(down, enter);
  await run.sees('cents: whole number');
  run.type('3', enter);
  await run.sees('Changed: cents');
  run.type(enter);
  await run.sees(/no refund of 13 cents[^]*Go ahead\?[^]*Reject/);
  expect((await shop.client.request(request.id)).status).toBe('open');
  run.type(down, down, enter);
  await run.sees('Another one');
  run.type(enter);
  await run.sees('cents: whole number');
  run.type('5', enter);
  await run.sees('Changed: cents');
  run.type(enter);
  await run.sees('cents = 135');
});

test('an edit adds a line to a short text, and keeps its tab and its trailing spaces', async () => {
  await shop.gate('T', step('refund', 'T\tone ', { cents: 1 }));
  const run = terminal(['status', 'T', '--follow']);
  await run.sees(/Go ahead\?[^]*Reject/);
  run.type(down, down, enter);
  await run.sees('Another one');
  run.type(enter);
  await run.sees('for another line');
  run.type('\\', enter);
  await run.sees('when done');
  run.type('two ', '\t', enter);
  await run.sees('Changed: order');
  run.type(enter);
  await expect
    .poll(async () => (await shop.client.task('T')).request?.items[0]?.parameters)
    .toEqual({ order: 'T\tone \ntwo ', cents: 1 });
});

test('a result that a later step cannot use is refused, and can be put right', async () => {
  await shop.gate('G', step('hang_up', 'G'), { tool: 'orders.hold', parameters: { order: { $ref: 'hang_up.order' } } });
  const run = terminal(['status', 'G', '--follow']);
  const opensForm = async () => {
    await run.sees(/What happened\?[^]*did not happen/);
    run.type(down, enter);
    await run.sees('Its result as JSON');
  };
  await opensForm();
  run.type('{"id": 1}', enter);
  await run.sees('refers to hang_up.order, which this lacks');
  await opensForm();
  run.type('\u007f', ', "order": "G"}', enter);
  expect(await run.exit).toBe(0);
  expect(shop.effects('G')).toEqual(['held']);
});

const asking = {
  id: 'form',
  tool: 'ask',
  parameters: {
    question: 'Which laptop?',
    schema: {
      type: 'object',
      properties: { tag: { type: 'string', minLength: 2 }, count: { type: 'integer', default: 1 } },
      required: ['tag', 'count'],
    },
  },
};

test('a form is asked field by field, an event is waited for, and a month is not', async () => {
  const steps = [asking, { id: 'back', wait: { event: 'back' } }, { wait: { for: { $ref: 'back.data.keep' } } }];
  const run = terminal(['run', shop.file('w', { steps }), '--apply', '--id', 'W']);
  await run.sees(/Fill in the form[^]*Reject/);
  run.type(down, enter);
  await run.sees('tag');
  run.type('0', enter);
  await run.sees('Write at least 2 characters.');
  run.type('7', enter);
  await run.sees('count: whole number');
  run.type(enter);
  await run.sees('Send it');
  run.type(down, enter);
  await run.sees(`belayer event W back --payload '{"keep": …}'`);
  expect((await shop.cli('event', 'W', 'back', '--payload', '{"keep": "long"}')).stderr).toContain('was not taken');
  expect((await shop.cli('event', 'W', 'back', '--payload', '{"keep": "30d"}')).code).toBe(0);
  await run.sees(/It goes on in (30d|29d 23h)[^]*goes on waiting/);
  expect(await run.exit).toBe(3);
  expect((await shop.client.task('W')).plan.steps.map(({ result }) => result)).toEqual([
    { answer: { tag: '07', count: 1 } },
    { data: { keep: '30d' } },
    null,
  ]);
});

test('--field reads each value as its type, and takes no default for an answer', async () => {
  const { id } = await shop.gate('X', asking);
  const answer = ['answer', id, '--field', 'tag=07'];
  expect(await shop.cli(...answer)).toMatchObject({ code: 2, stderr: expect.stringContaining('answer.count') });
  await shop.cli(...answer, '--field', 'count=2');
  expect((await shop.client.waitForEnd('X')).plan.steps[0]?.result).toEqual({ answer: { tag: '07', count: 2 } });
});
