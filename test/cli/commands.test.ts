import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { belayer } from './process.ts';
import { step, useShop } from './shop.ts';

const shop = useShop();
const { cli, effects } = shop;

test('plan shows what would happen and changes nothing; apply starts it and stops at the gate', async () => {
  const refund = step('refund', 'A', { cents: { $ref: 'get.cents' } });
  const file = shop.file('a', { task_description: 'Refund A', steps: [step('get', 'A'), step('hold', 'A'), refund] });
  const planned = await cli('plan', file, '--id', 'A');
  expect(planned.code).toBe(0);
  expect(planned.stdout).toContain('cents = {{get.cents}} (known after step 1)');
  expect(planned.stdout).toContain('Plan: 3 steps. 1 to read, 1 to write, 1 irreversible.');
  expect(planned.stdout).toContain('belayer apply A');
  expect(planned.stdout).not.toContain('\u001b');
  expect(effects('A')).toEqual([]);

  const applied = await cli('apply', 'A');
  expect(applied.code).toBe(3);
  expect(applied.stdout).toContain('cents = 1200');
  expect(effects('A')).toEqual(['held']);

  const [, request = ''] = /belayer approve (\S+)/.exec(applied.stdout) ?? [];
  expect((await cli('inbox', '--task', 'A')).stdout).toContain(request);
  const approved = await cli('approve', request, '--follow');
  expect(approved).toMatchObject({ code: 0, stdout: expect.stringContaining('Completed.') });
  expect(await cli('reject', request)).toMatchObject({ code: 4, stderr: expect.stringContaining('local') });
  expect(effects('A')).toEqual(['held', 'refunded 1200']);
});

test('tasks are found by words, tool and date, and records by who acted', async () => {
  const file = shop.file('found', { task_description: 'Hold F-4711', steps: [step('hold', 'F')] });
  await cli('plan', file, '--id', 'found');
  const [found, early, empty, backwards, acted, nobody] = await Promise.all([
    cli('tasks', '-q', 'hold #4711', '--tool', 'orders.hold', '--since', '2020-01-01'),
    cli('tasks', '--search', '4711', '--until', '2020-01-01'),
    cli('tasks', '-q', '#'),
    cli('audit', '--since', '2020-01-02', '--until', '2020-01-01'),
    cli('audit', '--task', 'found', '--actor', 'local'),
    cli('audit', '--actor', 'nobody'),
  ]);
  expect(found.stdout).toContain('Hold F-4711');
  expect(early.stdout).toContain('No task');
  expect(empty.stderr).toContain('no word to look for');
  expect(backwards.stderr).toMatch(/since[^]*after the end of the period/);
  expect(acted.stdout).toContain('local');
  expect(nobody.stdout).toContain('No records.');
});

test('with no terminal, run decides nothing, whatever is piped to it', async () => {
  const file = shop.file('b', { steps: [step('hold', 'B')] });
  const { code, stdout } = await belayer(['run', file, '--id', 'B'], { cwd: shop.cwd, input: 'y\nyes\n\n' });
  expect(code).toBe(3);
  expect(stdout).toContain('belayer apply B');
  expect(effects('B')).toEqual([]);
});

test('an invalid plan gets all its problems, each placed in its file, and is not stored', async () => {
  const input = `steps:
  - { id: a, tool: orders.gett }
  - { id: b, tool: orders.hold, parameters: { order: 7 } }
  - { id: c, tool: orders.refund, parameters: { order: X, cents: { $ref: d.cents } } }
  - { id: d, tool: orders.get, parameters: { order: X } }
  - { id: d, tool: orders.get, parameters: { order: X } }
`;
  const { code, json } = await belayer(['plan', '-', '--id', 'bad', '--json'], { cwd: shop.cwd, input });
  expect(code).toBe(2);
  const at = (line: number, column: number, words: string) => ({
    file: '<stdin>',
    line,
    column,
    message: expect.stringContaining(words),
  });
  expect(json()).toMatchObject({
    code: 'invalid_plan',
    problems: [
      at(2, 14, 'Unknown tool'),
      at(3, 47, 'Expected text'),
      at(4, 59, 'forward reference'),
      at(6, 7, 'duplicate'),
    ],
  });
  await expect(shop.client.task('bad')).rejects.toMatchObject({ code: 'not_found' });
});

test('a failure rolls back and exits 5', async () => {
  const { code, stdout } = await cli(
    'run',
    shop.file('c', { steps: [step('hold', 'C'), step('refuse', 'C')] }),
    '--apply',
  );
  expect(code).toBe(5);
  expect(stdout).toMatch(/done .*Hold order C[^]*The shop said no[^]*undone .*Hold order C/);
  expect(effects('C')).toEqual(['held', 'freed']);
});

test('an unknown outcome exits 6 until it is resolved', async () => {
  const file = shop.file('d', { steps: [step('hang_up', 'D'), step('hold', 'D')] });
  const { code, json } = await cli('run', file, '--apply', '--json');
  expect(code).toBe(6);
  const { stdout } = await cli('inbox', json().request.id);
  expect(stdout).toMatch(/What went wrong\n│ +The line dropped/);
  expect(stdout).toMatch(/happen\? .*\n│ Step 1 of 2/);
  expect((await cli('resolve', json().request.id, 'applied', '--result', '{}', '--follow')).code).toBe(0);
  expect(effects('D')).toEqual(['held']);
});

test('an edit opens a new request, whose phrase must be given', async () => {
  const first = await shop.gate('E', step('refund', 'E', { cents: 1000 }));
  expect((await cli('edit', first.id, 'cents=lots')).code).toBe(2);
  const edited = await cli('edit', first.id, 'cents=9000');
  const second = await shop.client.waitForRequest('E');
  expect(edited.stdout).toContain(`belayer approve ${second?.id} --phrase`);
  const refusals = await Promise.all([cli('approve', first.id), cli('approve', second?.id ?? ''), cli('approve', 'E')]);
  expect(refusals.map(({ code }) => code)).toEqual([4, 4, 2]);
  expect(refusals[2].stderr).toContain(`Its open request is ${second?.id}`);
  expect((await cli('approve', second?.id ?? '', '--phrase', '90.00 USD', '--follow')).code).toBe(0);
  expect(effects('E')).toEqual(['refunded 9000']);
});

test('an answer picks an option, and a rejection keeps what undo then takes back', async () => {
  const ask = { id: 'which', tool: 'ask', parameters: { question: 'Which?', options: ['F1', 'F2'] } };
  const hold = { tool: 'orders.hold', parameters: { order: { $ref: 'which.choice' } } };
  const question = await shop.gate('F', ask, hold, step('refund', 'F2', { cents: 100 }));
  const { request } = (await cli('answer', question.id, '--option', '2', '--follow', '--json')).json();
  expect((await cli('reject', request.id, '--reason', 'Not owed', '--follow')).code).toBe(4);
  expect(effects('F2')).toEqual(['held']);
  expect((await cli('undo', 'F')).code).toBe(0);
  expect(effects('F2')).toEqual(['held', 'freed']);
});

test('a staged step can be cancelled, or released by name', async () => {
  for (const id of ['G', 'H']) {
    await shop.client.decide((await shop.gate(id, step('ship', id))).id, { action: 'approve' });
    await expect.poll(async () => (await shop.client.task(id)).status).toBe('staged');
  }
  expect(await cli('status', 'G')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('belayer release G ship'),
  });
  const codes = await Promise.all([cli('cancel', 'G'), cli('release', 'H', 'ship')]);
  expect(codes.map(({ code }) => code)).toEqual([0, 0]);
  await Promise.all(['G', 'H'].map((id) => shop.client.waitForEnd(id)));
  expect([effects('G'), effects('H')]).toEqual([[], ['shipped']]);
  expect((await cli('cancel', 'H')).code).toBe(4);
});

test('tasks, tools and the audit trail are listed and exported', async () => {
  await shop.client.submit({
    id: '-I',
    apply: true,
    plan: { task_description: '\u001b[2Jx', steps: [step('hold', 'I')] },
  });
  await shop.client.waitForEnd('-I');
  const { items: records } = await shop.client.audit({ task: '-I' });
  const [tasks, tools, jsonl, csv] = await Promise.all([
    cli('tasks', '--limit', '1'),
    cli('tools'),
    cli('audit', '--task=-I', '--format', 'jsonl'),
    cli('audit', '--task=-I', '--format', 'csv'),
  ]);
  expect(tasks.stdout).toMatch(/-I +completed +1\/1 .*\n {2}\\u\{1b\}\[2Jx\n/);
  expect(tools.stdout).toContain('orders.hold  write, from tier 2, can be undone');
  expect(
    jsonl.stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(records);
  expect(csv.stdout.match(/,'-I,local,/g)).toHaveLength(records.length);
});

test('the local token is not sent to a server that --url names', async () => {
  const elsewhere = shop.url.replace('127.0.0.1', 'localhost');
  expect(await cli('tasks', '--url', elsewhere)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs a token'),
  });
});

test('a plan for a dev whose config is another, or has changed, comes with a warning', async () => {
  const file = shop.file('stale', { steps: [step('get', 'S')] });
  expect((await cli('plan', file, '--config', 'belayer.config.ts')).stderr).toBe('');
  expect((await cli('plan', file, '--config', 'other.ts')).stderr).toContain('has belayer.config.ts, not other.ts');
  appendFileSync(join(shop.cwd, 'belayer.config.ts'), '\n');
  expect((await cli('plan', file)).stderr).toContain('belayer.config.ts has changed since dev started');
});
