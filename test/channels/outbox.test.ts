import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { signalActor } from '../../core/actor.ts';
import { checkConfig } from '../../core/config/settings.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import type { Channel, Config, Notice } from '../../index.ts';
import { readGauges } from '../../ledger/administration/gauges.ts';
import type { Database } from '../../ledger/drivers/database.ts';
import { openPostgres } from '../../ledger/drivers/postgres.ts';
import { openSqlite } from '../../ledger/drivers/sqlite.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { openLedger } from '../../ledger/open.ts';
import { run } from '../../ledger/run.ts';
import type { Tables } from '../../ledger/tables.ts';
import { abandonNotices, LEASE_MS, takeNotice } from '../../ledger/tasks/notices.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { createMetrics } from '../../runtime/monitoring/metrics.ts';
import { send, sendNotices } from '../../worker/notices.ts';
import { loadSqlite } from '../release/dumps.ts';
import { contextFor } from '../support/activities.ts';
import { folderWith } from '../support/folder.ts';
import { sql, startPostgres } from '../support/postgres.ts';
import { createWorld, step } from '../support/world.ts';

const HOUR = 3_600_000;
const ann = { ...signalActor('ann'), verified: true };
const log = pino({ enabled: false });

async function sendNext(ledger: Ledger, channel: Channel, publicUrl: string | undefined) {
  const taken = await takeNotice(ledger, channel.name);
  return taken !== undefined && send(ledger, channel, taken, publicUrl);
}

/** Two workers on one ledger, whose clock the test moves. */
async function setUp(config: Config = {}, filter: Partial<Channel> = {}, postgresUrl?: string) {
  const folder = folderWith();
  const state = { now: Date.now(), isDown: false, tries: 0, sent: [] as Notice[] };
  const channel: Channel = {
    name: 'test',
    async send(notice) {
      state.tries += 1;
      if (state.isDown) throw new Error('Down.');
      state.sent.push(notice);
    },
    ...filter,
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
    for (const activity of [plan, prepare]) {
      const { dispatch } = (await readTask(ledger, id)).task!;
      await activity(contextFor(ledger, id, dispatch));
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
  /** Approves a call, whose cancel window then begins. */
  async function stage(id: string) {
    await run(ledger, id, { type: 'decide', request: await begin(id), decision: { action: 'approve' } }, ann);
  }
  return { folder, state, ledger, channel, begin, stage, after, kindsAfter };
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

describe('a backlog', () => {
  it('goes out most urgent first: calls that can still be cancelled, the next to run before the others', async () => {
    const rules = [
      { id: 'soon', match: { users: ['ann'], parameters: { name: 'confidential' } }, cancel_window: '5m' },
    ];
    const { begin, stage, state, ledger, channel } = await setUp({
      policy: { cancel_window: '1h', rules },
      notices: { remind_after: ['1s'] },
    });
    await begin('reminded');
    state.now += 2000;
    await stage('over');
    state.now += 600_000;
    const request = await begin('later', step('send', 'a'));
    await run(ledger, 'later', { type: 'decide', request, decision: { action: 'approve' } }, ann);
    state.now += 1;
    await begin('asked');
    await stage('soon');
    while (await sendNext(ledger, channel, undefined));
    expect(state.sent.map(({ kind, task }) => `${kind} ${task}`)).toEqual([
      'staged soon',
      'staged later',
      'staged over',
      'request reminded',
      'request asked',
      'reminder reminded',
    ]);
  });

  it('is sent several at once, and an "about to run" passes it even while every send of it hangs', async () => {
    const [begun, stopping] = [[] as Notice[], new AbortController()];
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    const hang = async (notice: Notice) => {
      begun.push(notice);
      if (notice.kind === 'request') await released;
    };
    const { begin, stage, ledger } = await setUp({}, { send: hang });
    for (let index = 0; index < 35; index += 1) await begin(`t${index}`);
    const sending = sendNotices(ledger, undefined, stopping.signal);
    onTestFinished(() => (release(), stopping.abort(), sending));
    await expect.poll(() => begun.length).toBe(6);

    await stage('urgent');
    await expect.poll(() => begun.slice(6).map(({ kind }) => kind)).toEqual(['staged']);
    release();
    await expect.poll(() => begun.length).toBe(36);
    expect(new Set(begun.map(({ id }) => id)).size).toBe(36);
  });

  it('has an age, which counts from when its oldest notice was due, whether or not that was tried', async () => {
    const { begin, after, state, ledger } = await setUp();
    const scrape = createMetrics(ledger, async () => {});
    const age = async () =>
      /_notice_oldest_age_seconds\{channel="test"\} (.*)/.exec(await (await scrape()).text())?.[1];
    await begin('t');
    state.now += 40_000;
    expect(await age()).toBe('40');
    state.isDown = true;
    await after(5000);
    expect(await age()).toBe('45');
    state.isDown = false;
    await after(5000);
    expect(await age()).toBe('0');
  });

  it.each(['sqlite', 'postgres'])('that format 1 stored goes out after the upgrade, on %s', async (kind) => {
    const postgres = kind === 'postgres' ? await startPostgres() : undefined;
    onTestFinished(() => postgres?.stop());
    const { begin, stage, state, ledger, channel } = await setUp({}, {}, postgres?.url);
    await begin('asked');
    state.now += 1000;
    await stage('urgent');
    const rows = await ledger.database.read(({ db }) =>
      db.selectFrom('notices').select(['id', 'channel', 'topic', 'due_at', 'give_up_at', 'tries', 'body']).execute(),
    );
    const meta = await ledger.database.read(({ db }) =>
      db.selectFrom('meta').selectAll().where('name', '!=', 'format').execute(),
    );

    // The recorded ledger holds no notice, so these are put into it, with the keys that sealed them.
    const dump = readFileSync(new URL(`../release/format-1/${kind}.sql`, import.meta.url), 'utf8');
    const [url, file] = [postgres?.url.replace(/postgres$/, 'earlier'), join(folderWith(), 'ledger.db')];
    if (postgres && url) await sql(postgres.url, 'create database earlier').then(() => sql(url, dump));
    else loadSqlite(file, dump);
    const real = await (url ? openPostgres(url) : openSqlite(file));
    onTestFinished(() => real.close());
    await real.write(async ({ db }) => {
      await db.deleteFrom('meta').where('name', '!=', 'format').execute();
      await db.insertInto('meta').values(meta).execute();
      // Its own tasks cannot be read with these keys.
      await db.deleteFrom('tasks').execute();
      await db
        .insertInto('notices')
        .values(rows as Tables['notices'][])
        .execute();
    });
    const now = async () => state.now;
    const database: Database = { ...real, read: (work) => real.read((snapshot) => work({ ...snapshot, now })) };
    const upgraded = await openLedger(database, ledger.settings, log, { source: 'the test', secrets: () => ['key'] });
    expect((await readGauges(upgraded)).backlogs).toEqual([{ channel: 'test', oldestMs: 1000 }]);
    while (await sendNext(upgraded, channel, undefined));
    expect(state.sent.map((notice) => notice.kind)).toEqual(['staged', 'request']);
  });
});
