import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { signalActor } from '../../core/actor.ts';
import { checkConfig } from '../../core/config.ts';
import { checkSubmission } from '../../core/task/submission.ts';
import type { Channel, Config, Notice } from '../../index.ts';
import type { Database } from '../../ledger/database.ts';
import { abandonNotices, LEASE_MS, takeNotice } from '../../ledger/notices.ts';
import { openLedger } from '../../ledger/open.ts';
import { openPostgres } from '../../ledger/postgres.ts';
import { run } from '../../ledger/run.ts';
import { openSqlite } from '../../ledger/sqlite.ts';
import { submit } from '../../ledger/submit.ts';
import { readTask } from '../../ledger/tasks.ts';
import { sendNext } from '../../worker/notices.ts';
import { folderWith } from '../support/folder.ts';
import { startPostgres } from '../support/postgres.ts';
import { createWorld, step } from '../support/world.ts';

const HOUR = 3_600_000;
const ann = { ...signalActor('ann'), verified: true };
const never = new AbortController().signal;
const log = pino({ enabled: false });

/** Two workers on one ledger, whose clock the test moves. */
async function setUp(config: Config = {}, filter: Partial<Channel> = {}, postgresUrl?: string) {
  const folder = folderWith();
  const state = { now: Date.now(), isDown: false, tries: 0, sent: [] as Notice[] };
  const channel: Channel = {
    name: 'test',
    ...filter,
    async send(notice) {
      state.tries += 1;
      if (state.isDown) throw new Error('Down.');
      state.sent.push(notice);
    },
  };
  const settings = checkConfig({ tools: createWorld().tools, channels: [channel], ...config });
  async function open() {
    const real = await (postgresUrl ? openPostgres(postgresUrl) : openSqlite(join(folder, 'ledger.db')));
    onTestFinished(() => real.close());
    const now = async () => state.now;
    const database: Database = {
      ...real,
      read: (work) => real.read((snapshot) => work({ ...snapshot, now })),
      write: (work) => real.write((transaction) => work({ ...transaction, now })),
    };
    return openLedger(database, settings, log, { source: 'the test', secrets: () => ['key'] });
  }
  const [ledger, other] = [await open(), await open()];

  async function begin(id: string, first = step('send', 'a', { parameters: { name: 'confidential' } })) {
    await submit(ledger, await checkSubmission({ id, apply: true, plan: { steps: [first] } }, settings), ann);
    const fixed = { publicUrl: undefined, searchable: false, seen: 0, startedAt: 0, stopped: never, stopping: never };
    for (const activity of [plan, prepare]) {
      const { dispatch } = (await readTask(ledger, id)).task!;
      await activity({ ...fixed, id, dispatch, ledger, log, wake: () => {} });
    }
    return (await readTask(ledger, id)).task!.request?.id ?? '';
  }
  /** What both workers send, racing, once this much more time has passed. */
  async function after(ms: number) {
    state.now += ms;
    const drain = async (worker: typeof ledger) => {
      while (await sendNext(worker, channel, 'https://belayer.example/'));
    };
    await Promise.all([drain(ledger), drain(other)]);
    return state.sent.splice(0);
  }
  const kindsAfter = async (ms: number) =>
    (await after(ms)).map(({ kind, audience }) => `${kind} ${audience.roles.join()}`);
  return { folder, state, ledger, begin, after, kindsAfter };
}

describe('an unanswered request', () => {
  it('is reminded of at half its time, and escalated to operators at three quarters', async () => {
    const { begin, kindsAfter } = await setUp();
    await begin('t');
    expect(await kindsAfter(0)).toEqual(['request approver']);
    expect(await kindsAfter(12 * HOUR - 1)).toEqual([]);
    expect(await kindsAfter(1)).toEqual(['reminder approver']);
    expect(await kindsAfter(6 * HOUR)).toEqual(['escalation operator']);
    expect(await kindsAfter(48 * HOUR)).toEqual([]);
  });

  it('reaches the role that a rule names, and a channel for one role hears of nothing else', async () => {
    const policy = { rules: [{ id: 'books', match: { tools: ['book'] }, approvers: { role: 'finance' } }] };
    const notices = { remind_after: ['1h', '2h'], escalate_after: '3h', escalate_to: 'board' };
    const { begin, kindsAfter } = await setUp({ policy, notices }, { roles: ['finance', 'board'] });
    await begin('other');
    await begin('t', step('book', 'a'));
    expect(await kindsAfter(2 * HOUR)).toEqual(['request finance', 'reminder finance', 'reminder finance']);
    expect(await kindsAfter(HOUR)).toEqual(['escalation board', 'escalation board']);
  });

  it('is chased no more once it is answered, but still is if the answer was not stored', async () => {
    const { begin, kindsAfter, ledger } = await setUp();
    const approve = { type: 'decide', request: await begin('t'), decision: { action: 'approve' } } as const;
    const alongside = () => Promise.reject(new Error('Rolled back.'));
    await expect(run(ledger, 't', approve, ann, { alongside })).rejects.toThrow('Rolled back.');
    expect(await kindsAfter(12 * HOUR)).toEqual(['request approver', 'reminder approver']);
    await run(ledger, 't', approve, ann);
    expect(await kindsAfter(7 * HOUR)).toEqual(['staged approver']);
  });

  it('is not told of if it expired while the workers were down', async () => {
    const { begin, after, ledger } = await setUp();
    await begin('t');
    expect(await after(24 * HOUR)).toEqual([]);
    expect(await abandonNotices(ledger)).toHaveLength(3);
  });
});

describe('a notice', () => {
  it('is sent once by two racing workers, and is never stored in the clear', async () => {
    const { begin, after, folder } = await setUp();
    const ids = Array.from({ length: 20 }, (_, index) => `t${index}`);
    for (const id of ids) await begin(id);
    expect(readFileSync(join(folder, 'ledger.db-wal')).includes('confidential')).toBe(false);
    expect((await after(0)).map(({ task }) => task!).toSorted()).toEqual(ids.toSorted());
  });

  it('is sent once on PostgreSQL too, through a failed try and up to its expiry', async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const { begin, after, state, ledger } = await setUp({}, {}, postgres.url);
    const ids = Array.from({ length: 20 }, (_, index) => `t${index}`);
    for (const id of ids) await begin(id);
    state.isDown = true;
    await after(0);
    state.isDown = false;
    expect((await after(1000)).map(({ task }) => task!).toSorted()).toEqual(ids.toSorted());
    expect(await after(24 * HOUR)).toEqual([]);
    expect(await abandonNotices(ledger)).toHaveLength(40);
  });

  it('is taken over, under the same id, from a worker that died with it', async () => {
    const { begin, after, ledger } = await setUp();
    const request = await begin('t');
    const { id } = (await takeNotice(ledger, 'test'))!;
    expect(await after(LEASE_MS - 1)).toEqual([]);
    expect(await after(1)).toMatchObject([{ id, url: `https://belayer.example/#/requests/${request}` }]);
  });

  it('backs off from a dead channel, and arrives once that is back', async () => {
    const { begin, after, state } = await setUp();
    await begin('t');
    state.isDown = true;
    const tries = [];
    for (const ms of [0, 999, 1, 1999, 1, 3999, 1]) tries.push(await after(ms).then(() => state.tries));
    expect(tries).toEqual([1, 1, 2, 2, 3, 3, 4]);
    state.isDown = false;
    expect(await after(8000)).toHaveLength(1);
  });

  it('tells of a plain tier-2 window only on request, and of a flagged one always', async () => {
    const flags = [{ code: 'odd', message: 'x'.repeat(900) }];
    for (const [kinds, expected] of [
      [undefined, 'flagged'],
      [['announced'], 'announced'],
    ] as const) {
      const { begin, after } = await setUp({}, { kinds });
      await begin('plain', step('write', 'a'));
      await begin('flagged', step('write', 'a', { flags }));
      const sent = await after(0);
      expect(sent.map(({ kind }) => kind)).toEqual([expected]);
      expect(sent[0]?.warnings.join().length).toBeLessThanOrEqual(500);
    }
  });
});
