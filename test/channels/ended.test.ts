import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { describe, expect, it, onTestFinished } from 'vitest';
import { SYSTEM } from '../../core/actor.ts';
import type { Channel, Notice } from '../../index.ts';
import { readGauges } from '../../ledger/administration/gauges.ts';
import { run } from '../../ledger/run.ts';
import { eraseDue } from '../../ledger/tasks/erase.ts';
import { abandonNotices, takeNotice } from '../../ledger/tasks/notices.ts';
import { webhookChannel } from '../../plugins/channels/webhook/index.ts';
import { send, sendNotices } from '../../worker/notices.ts';
import { KINDS, useLedgers } from '../ledger/ledgers.ts';
import { ANN } from '../policy/pure.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { createWorld, step } from '../support/world.ts';

const secret = `whsec_${Buffer.alloc(32, 'key').toString('base64')}`;
const ledgers = useLedgers();

/** A service's webhook, which checks each signature. While it is down, its port refuses connections. */
async function startReceiver() {
  const got: Notice[] = [];
  const state = { losesAnswers: false };
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      got.push((new Webhook(secret).verify(body, request.headers as Record<string, string>) as { data: Notice }).data);
      if (state.losesAnswers) response.destroy();
      else response.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const down = () => server.close().closeAllConnections();
  onTestFinished(down);
  const up = () => once(server.listen(port, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${port}`, got, state, down, up };
}

async function setUp(kind: (typeof KINDS)[number] = 'sqlite', others: Channel[] = [], filter: object = {}) {
  const [world, receiver] = [createWorld(), await startReceiver()];
  const channel = webhookChannel({ url: receiver.url, secret, kinds: ['ended'], ...filter });
  const policy = {
    ...NO_WINDOWS,
    rules: [{ id: 'never', match: { tools: ['put'] }, action: 'deny' as const, reason: 'Not here.' }],
  };
  const tasks = await manyTasks(await ledgers.place(kind), {
    tools: world.tools,
    policy,
    channels: [channel, ...others],
  });
  /** Tries each notice that is due once, and gives what the receiver got. */
  async function deliver(to = channel) {
    const due = [];
    for (let taken; (taken = await takeNotice(tasks.ledger, to.name));) due.push(taken);
    for (const taken of due) await send(tasks.ledger, to, taken, 'https://belayer.example');
    return receiver.got.splice(0);
  }
  return { ...tasks, world, receiver, deliver };
}

const plan = (...steps: ReturnType<typeof step>[]) => ({ steps });

it('each way of ending is told of once, with its status and no content', async () => {
  const { begin, answer, tell, pass, drive, world, deliver, task } = await setUp();
  const confidential = { parameters: { note: 'confidential' }, reason: 'confidential' };
  world.script('write bad', 'refuse', 'refuse');
  await begin('completed', { ...plan(step('write', 'a', confidential)), task_description: 'confidential' });
  await begin('partial', plan(step('write', 'bad', { ...confidential, optional: true }), step('write', 'a')));
  await begin('failed', plan(step('write', 'a'), step('write', 'bad', confidential)));
  await begin('denied', plan(step('put', 'a', confidential)));
  for (const id of ['rejected', 'cancelled', 'terminated', 'displaced', 'expired'])
    await begin(id, plan(step('send', 'confidential')));
  await answer('rejected', { action: 'reject', reason: 'confidential' });
  await tell('cancelled', { type: 'cancel' });
  await tell('cancelled', { type: 'cancel' });
  await tell('terminated', { type: 'terminated', heard: 0 }, SYSTEM);
  await tell('displaced', { type: 'displaced' }, SYSTEM);
  pass('25h');
  await drive('expired');

  const got = await deliver();
  expect(got.map(({ task: id, end }) => `${id}: ${end?.status} ${end?.reason} ${end?.partial}`).toSorted()).toEqual([
    'cancelled: stopped cancelled false',
    'completed: completed completed false',
    'denied: failed denied false',
    'displaced: failed failed false',
    'expired: stopped expired false',
    'failed: failed failed false',
    'partial: completed completed true',
    'rejected: stopped rejected false',
    'terminated: stopped terminated false',
  ]);
  expect(JSON.stringify(got)).not.toMatch(/confidential|Not here/);
  const { version, session, endedAt } = await task('failed');
  const counts = { total: 2, done: 0, failed: 1, undone: 1, not_run: 0 };
  expect(got.find((notice) => notice.task === 'failed')).toMatchObject({
    kind: 'ended',
    title: 'Task failed: failed',
    created_at: new Date(endedAt!).toISOString(),
    url: 'https://belayer.example/#/tasks/failed',
    end: { version, counts, session, user: 'ann', requested_by: 'ann', follows: null },
  });
});

it('an end after an undo has an id of its own and a higher version, and replaces no earlier end', async () => {
  const { begin, tell, deliver } = await setUp();
  await begin('t', plan(step('write', 'a'), step('write', 'b')));
  await tell('t', { type: 'undo', steps: ['b'] });
  await tell('t', { type: 'undo', steps: ['a'] });
  const got = (await deliver()).toSorted((a, b) => a.end!.version - b.end!.version);
  expect(got.map(({ end }) => end?.counts.undone)).toEqual([0, 1, 2]);
  expect([new Set(got.map(({ id }) => id)).size, new Set(got.map(({ end }) => end?.version)).size]).toEqual([3, 3]);
});

it('a task that a late result reopens is told of again', async () => {
  const { begin, answer, world, task, ledger, deliver } = await setUp();
  world.script('write a', 'throw');
  await begin('t', plan(step('write', 'a')));
  await answer('t', { action: 'not_applied' });
  const [first] = await deliver();
  const { dispatch, claimedAt, phase } = (await task('t')).steps[0]!.attempts[0]!;
  const late = {
    dispatch,
    claim: { index: 0, claimedAt, phase },
    ended: { outcome: 'returned', result: null },
  } as const;
  await run(ledger, 't', { type: 'record', ...late }, SYSTEM);
  expect(await deliver()).toEqual([]);
  await answer('t', { action: 'applied' });
  const [second] = await deliver();
  expect([first?.end?.counts, second?.end?.counts]).toMatchObject([{ failed: 1 }, { failed: 0, undone: 1 }]);
  expect(second!.end!.version).toBeGreaterThan(first!.end!.version);
});

it('an end that the same command takes back is not told of, and the one that follows is', async () => {
  const { begin, pass, ledger, drive, deliver } = await setUp();
  await begin('t', plan(step('write', 'a'), step('send', 'b')));
  pass('25h');
  const { events } = await run(ledger, 't', { type: 'undo' }, ANN);
  expect(events.map(({ name }) => name)).toEqual(expect.arrayContaining(['task_ended', 'task_reopened']));
  expect(await deliver()).toEqual([]);
  await drive('t');
  expect(await deliver()).toMatchObject([{ end: { reason: 'expired', counts: { undone: 1 } } }]);
});

it('an end that was not stored is not told of', async () => {
  const { begin, ledger, deliver } = await setUp();
  await begin('t', plan(step('send', 'a')));
  const alongside = () => Promise.reject(new Error('Rolled back.'));
  await expect(run(ledger, 't', { type: 'cancel' }, ANN, { alongside })).rejects.toThrow('Rolled back.');
  expect(await deliver()).toEqual([]);
  await run(ledger, 't', { type: 'cancel' }, ANN);
  expect(await deliver()).toHaveLength(1);
});

it('only a channel that lists the kind gets it, whatever its roles', async () => {
  const told: Notice[] = [];
  const usual: Channel = { name: 'usual', send: async (notice) => void told.push(notice) };
  const { begin, tell, deliver } = await setUp('sqlite', [usual], { roles: ['operator'] });
  await begin('t', plan(step('send', 'a')));
  await deliver(usual);
  await tell('t', { type: 'cancel' });
  await deliver(usual);
  expect(told).toMatchObject([{ kind: 'request', end: null }]);
  expect(await deliver()).toMatchObject([{ kind: 'ended' }]);
});

it('an end whose answer was lost comes again, the same in every field', async () => {
  const { begin, receiver, pass, deliver } = await setUp();
  await begin('t', plan(step('write', 'a')));
  receiver.state.losesAnswers = true;
  const first = await deliver();
  receiver.state.losesAnswers = false;
  pass('1s');
  expect([first.length, await deliver()]).toEqual([1, first]);
  pass('1h');
  expect(await deliver()).toEqual([]);
});

describe.each(KINDS)('on %s', (kind) => {
  it("every end outlasts its receiver's downtime and its task's erasure, while another channel goes on", async () => {
    const other = await startReceiver();
    const beside = webhookChannel({ name: 'other', url: other.url, secret, kinds: ['ended'] });
    const { begin, ledger, receiver, pass, deliver } = await setUp(kind, [beside]);
    const ids = Array.from({ length: 12 }, (_, index) => `t${index}`).toSorted();
    const tasksAt = ({ got }: typeof other) => got.map(({ task }) => task!).toSorted();
    async function workUntilAllAreAt(at: typeof other) {
      const stopping = new AbortController();
      const sending = sendNotices(ledger, undefined, stopping.signal);
      onTestFinished(() => stopping.abort());
      await expect.poll(() => at.got.length, { timeout: 30_000 }).toBe(ids.length);
      stopping.abort();
      await sending;
    }
    receiver.down();
    for (const id of ids) await begin(id, plan(step('write', 'a')));
    await workUntilAllAreAt(other);

    for (const span of ['1h', '2d', '90d']) {
      pass(span);
      expect([await abandonNotices(ledger), await deliver()]).toEqual([[], []]);
    }
    expect(await eraseDue(ledger, 100)).toBe(ids.length);
    expect((await readGauges(ledger)).notices).toEqual([{ channel: 'webhook', count: ids.length }]);

    await receiver.up();
    pass('15m');
    await workUntilAllAreAt(receiver);
    expect([tasksAt(receiver), tasksAt(other)]).toEqual([ids, ids]);
    expect((await readGauges(ledger)).backlogs).toEqual([]);
  });

  it('the ends of a channel that has left the config go once no worker has tried them for a week', async () => {
    const { begin, ledger, receiver, pass, deliver } = await setUp(kind);
    const without = { ...ledger, settings: { ...ledger.settings, channels: [] } };
    receiver.down();
    await begin('t', plan(step('write', 'a')));
    pass('6d');
    await deliver();
    pass('6d');
    expect(await abandonNotices(without)).toEqual([]);
    pass('2d');
    expect(await abandonNotices(ledger)).toEqual([]);
    expect(await abandonNotices(without)).toMatchObject([{ channel: 'webhook' }]);
  });
});
