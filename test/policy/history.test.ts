// What earlier calls and grants mean for a call, on a real ledger whose clock stands where the test puts it.
import { join } from 'node:path';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { apply } from '../../activities/apply.ts';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import type { Actor } from '../../core/actor.ts';
import { checkConfig } from '../../core/config/settings.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import type { Policy } from '../../index.ts';
import { openSqlite } from '../../ledger/drivers/sqlite.ts';
import { openLedger } from '../../ledger/open.ts';
import { insertGrant } from '../../ledger/policy/grants.ts';
import { run } from '../../ledger/run.ts';
import { showTask } from '../../ledger/tasks/show.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { contextFor } from '../support/activities.ts';
import { folderWith } from '../support/folder.ts';
import { NO_WINDOWS, PRINCIPALS } from '../support/principals.ts';
import { createWorld, step } from '../support/world.ts';
import { ANN } from './pure.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];
/** Ahead of the real clock, by which a worker judges a call's deadline. */
const START = Date.now() + HOUR;
const UMA: Actor = { ...ANN, id: 'uma' };
const log = pino({ enabled: false });
const around = <T>(value: number, test: (value: number) => Promise<T>) =>
  Promise.all([value - 1, value, value + 1].map(test));

/** Every call is uma's, and a task of its own. */
async function open(policy: Policy) {
  const world = createWorld();
  const sqlite = await openSqlite(join(folderWith(), 'ledger.db'));
  onTestFinished(() => sqlite.close());
  let [elapsedMs, tasks] = [0, 0];
  const now = async () => START + elapsedMs;
  const database: typeof sqlite = {
    ...sqlite,
    read: (work) => sqlite.read((snapshot) => work({ ...snapshot, now })),
    write: (work) => sqlite.write((transaction) => work({ ...transaction, now })),
  };
  const settings = checkConfig({ tools: world.tools, principals: PRINCIPALS, policy: { ...NO_WINDOWS, ...policy } });
  const ledger = await openLedger(database, settings, log, { source: 'the test', secrets: () => ['key'] });

  /** Takes the task as far as it goes with no person. */
  async function drive(id: string) {
    const task = async () => (await readTask(ledger, id)).task!;
    const context = async () => contextFor(ledger, id, (await task()).dispatch);
    await plan(await context());
    await prepare(await context());
    await apply(await context(), 'apply');
    const { status, request, plan: built } = await showTask(ledger, { task: await task(), now: await now() });
    return {
      id,
      request,
      flags: request?.flags.map(({ code }) => code),
      status: status === 'halted' ? status : built.steps[0]?.status,
    };
  }
  return {
    world,
    at: (ms: number) => void (elapsedMs = ms),
    call: async (tool: string, name: string, parameters: object = {}) => {
      const submission = { id: `t${++tasks}`, apply: true, plan: { steps: [step(tool, name, { parameters })] } };
      await submit(ledger, await checkSubmission(submission, settings), UMA);
      return drive(submission.id);
    },
    approve: async ({ id, request }: Awaited<ReturnType<typeof drive>>, actor: Actor) => {
      const decision = { action: 'approve' } as const;
      const { refusal } = await run(ledger, id, { type: 'decide', request: request?.id ?? '', decision }, actor);
      return refusal?.code ?? (await drive(id)).status;
    },
    /** Approves it with no worker there to make the call. */
    approveIdle: ({ id, request }: Awaited<ReturnType<typeof drive>>) =>
      run(ledger, id, { type: 'decide', request: request?.id ?? '', decision: { action: 'approve' } }, ANN),
    drive,
    /** Allows uma to send that name for an hour. */
    grant: (by: Actor, name = 'a') => {
      const terms = { tool: 'send', user: 'uma', scope: { parameters: { name } }, maxUses: null, lastsMs: HOUR };
      return database.write((transaction) => insertGrant(ledger, transaction, terms, by));
    },
  };
}

const SMALL_PAYMENTS: Policy['rules'] = [{ id: 'small', match: { amount_up_to: '40.00 USD' }, action: 'allow' }];

describe('a flag', () => {
  it('calls the same call a repeat for 10 minutes, and so keeps a grant from covering it', async () => {
    const outcomes = await around(10 * MINUTE, async (ms) => {
      const { world, grant, call, at } = await open({});
      await grant(UMA);
      await call('send', 'a');
      at(ms);
      return [(await call('send', 'a')).flags, world.effects().length];
    });
    expect(outcomes).toEqual([
      [['repeat'], 1],
      [['repeat'], 1],
      [undefined, 2],
    ]);
  });

  it('measures an amount against the last 20, and no earlier one', async () => {
    // 3.00 is 3 times the mean only once the payment of 2.00 has dropped out of it.
    const outcomes = await around(20, async (count) => {
      const { world, call, at } = await open({ rules: SMALL_PAYMENTS });
      for (let made = 0; made < count; made += 1) {
        await call('pay', `p${made}`, { cents: made === 0 ? 200 : 100 });
        at(made + 1);
      }
      return [(await call('pay', 'last', { cents: 300 })).flags, world.effects().length];
    });
    expect(outcomes).toEqual([
      [undefined, 20],
      [undefined, 21],
      [['unusual_amount'], 21],
    ]);
  });
});

describe('a limit', () => {
  const limited = (max: object) =>
    open({ rules: SMALL_PAYMENTS, limits: [{ id: 'hourly', tools: ['pay'], per: 'user', window: '1h', ...max }] });

  it.each([{ max_calls: 2 }, { max_amount: '20.00 USD' }])(
    'of %o gets back the room of each call a whole window after that call',
    async (max) => {
      const outcomes = await around(HOUR, async (ms) => {
        const { world, call, at } = await limited(max);
        for (const [name, time] of Object.entries({ a: 0, b: MINUTE, c: ms, d: ms })) {
          at(time);
          await call('pay', name, { cents: 1000 });
        }
        return world.effects().join();
      });
      expect(outcomes).toEqual(['pay a,pay b', 'pay a,pay b,pay c', 'pay a,pay b,pay c']);
    },
  );

  it('lets amounts add up to its max_amount, and not a cent more', async () => {
    const outcomes = await around(500, async (cents) => {
      const { world, call } = await limited({ max_amount: '20.00 USD' });
      await call('pay', 'a', { cents: 800 });
      await call('pay', 'b', { cents: 700 });
      return [(await call('pay', 'c', { cents })).status, world.effects().length];
    });
    expect(outcomes).toEqual([
      ['done', 3],
      ['done', 3],
      ['denied', 2],
    ]);
  });
});

it.each([
  ['calls', 'ok'],
  ['failures', 'refuse'],
] as const)('a breaker counts the %s of less than a window ago', async (counted, mode) => {
  const outcomes = await around(MINUTE, async (ms) => {
    const { world, call, at } = await open({
      breakers: [{ id: 'fuse', tools: ['write'], window: '1m', [`max_${counted}`]: 2 }],
    });
    world.script('write a', mode, mode);
    await call('write', 'a');
    at(ms);
    await call('write', 'a');
    return [(await call('write', 'b')).status, world.effects('b').length];
  });
  expect(outcomes).toEqual([
    ['halted', 0],
    ['done', 1],
    ['done', 1],
  ]);
});

it.each([
  ['slowly is no spike', 2000, 55],
  ['within a minute is a spike', 1000, 50],
])('a backlog of 55 refunds that were approved %s', async (_, everyMs, made) => {
  const { world, call, approveIdle, drive, at } = await open({ limits: [{ id: 'refund-session', off: true }] });
  const backlog = [];
  for (let index = 0; index < 55; index += 1) backlog.push(await call('pay', `r${index}`, { cents: 100 }));
  for (const [index, each] of backlog.entries()) {
    at(index * everyMs);
    await approveIdle(each);
  }
  at(10 * MINUTE);
  // Workers take up a backlog in no particular order.
  for (const { id } of [...backlog.slice(20), ...backlog.slice(0, 20)]) await drive(id);
  expect(world.effects()).toHaveLength(made);
});

describe('a grant', () => {
  const [ran, asked] = [
    ['done', 1],
    ['awaiting_confirmation', 0],
  ];

  it('covers no call from the moment that it expires', async () => {
    const outcomes = await around(HOUR, async (ms) => {
      const { world, grant, call, at } = await open({});
      await grant(UMA);
      at(ms);
      return [(await call('send', 'a')).status, world.effects().length];
    });
    expect(outcomes).toEqual([ran, asked, asked]);
  });

  it("of the requester's own does not cover a call under a four-eyes rule, though another person's does", async () => {
    const rule = { id: 'four-eyes', match: { parameters: { note: 'grave' } }, approvers: { not_requester: true } };
    const { world, grant, call, approve } = await open({ rules: [rule] });
    await grant(UMA);
    expect((await call('send', 'a', { note: 'slight' })).status).toBe('done');

    const grave = await call('send', 'a', { note: 'grave' });
    expect([grave.status, grave.flags]).toEqual(['awaiting_confirmation', []]);
    expect([await approve(grave, UMA), world.effects()]).toEqual(['forbidden', ['send a']]);

    await grant(ANN, 'b');
    await call('send', 'b', { note: 'grave' });
    expect(world.effects()).toEqual(['send a', 'send b']);
  });
});
