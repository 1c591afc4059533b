// Processes with different policies on one ledger, as in a rolling deploy.
import { pino } from 'pino';
import { describe, expect, it } from 'vitest';
import { apply } from '../../activities/apply.ts';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { checkConfig } from '../../core/config/settings.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import type { Policy } from '../../index.ts';
import { listAudit } from '../../ledger/audit/chain.ts';
import { openLedger } from '../../ledger/open.ts';
import { limitViews } from '../../ledger/policy/usage.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { keysFor } from '../../runtime/storage/location.ts';
import { databaseAt, KINDS, useLedgers } from '../ledger/ledgers.ts';
import { contextFor } from '../support/activities.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { createWorld, step } from '../support/world.ts';
import { ANN } from './pure.ts';

type Limit = NonNullable<Policy['limits']>[number];

const ledgers = useLedgers();
const limit = (id: string, more: Partial<Limit> = {}): Limit => ({ id, tools: ['write'], max_calls: 2, ...more });

describe.each(KINDS)('on %s', (kind) => {
  async function fleet() {
    const place = await ledgers.place(kind);
    const database = await databaseAt(place);
    const world = createWorld();

    /** One more process. Those that were started before it go on. */
    async function start(...limits: Limit[]) {
      const warned: string[] = [];
      const log = pino({ level: 'warn' }, { write: (line) => void warned.push(JSON.parse(line).limit) });
      const rules = [{ id: 'held', match: { parameters: { name: 'held' } }, soft_window: '1h' }];
      const settings = checkConfig({ tools: world.tools, policy: { ...NO_WINDOWS, rules, limits } });
      const ledger = await openLedger(database, settings, log, keysFor(place));
      async function call(tool = 'write', name = 'a') {
        const id = crypto.randomUUID();
        await submit(
          ledger,
          await checkSubmission({ id, apply: true, plan: { steps: [step(tool, name)] } }, settings),
          ANN,
        );
        const task = async () => (await readTask(ledger, id)).task!;
        const context = async () => contextFor(ledger, id, (await task()).dispatch);
        await plan(await context());
        await prepare(await context());
        await apply(await context(), 'apply');
        return (await task()).steps[0]?.state;
      }
      const used = async (id: string) =>
        (await limitViews(ledger, { user: ANN.id })).find((each) => each.id === id)?.used;
      const audited = async () =>
        (await listAudit(ledger, { limit: 100 })).items
          .filter(({ event }) => event === 'limit_use_dropped')
          .map(({ subject }) => subject);
      return { call, used, warned, audited };
    }
    const forgetLimits = () => database.write(({ db }) => db.deleteFrom('meta').where('name', '=', 'limits').execute());
    return { start, world, forgetLimits };
  }

  it('a renamed limit keeps what was spent and reserved, through any number of names', async () => {
    const { start, world } = await fleet();
    const first = await start(limit('a'));
    expect([await first.call(), await first.call('write', 'held')]).toEqual(['done', 'staged']);
    await start(limit('b'));
    const third = await start(limit('c', { instead: 'Wait.' }));
    expect([await third.used('c'), await third.call(), world.effects().length]).toEqual(['2 calls', 'denied', 1]);
    expect([third.warned, await third.audited()]).toEqual([[], []]);
  });

  it('old and new processes share its room, also when an old one starts again', async () => {
    const { start, world } = await fleet();
    const processes = [
      await start(limit('a')),
      await start(limit('b')),
      await start(limit('a')),
      await start(limit('b')),
    ];
    await Promise.all([...processes, ...processes].map(({ call }) => call()));
    expect([world.effects().length, await processes[0]?.audited()]).toEqual([2, []]);
  });

  it('a default that is written out under another id, with its window spelt otherwise, is the same limit', async () => {
    const { start } = await fleet();
    await start();
    const own = { id: 'mail', categories: ['email'], window: '60m', max_calls: 10 };
    expect((await start({ id: 'email-hourly', off: true }, own)).warned).toEqual([]);
  });

  it('limits that keep their ids keep their use, even if one takes the maximum of the other', async () => {
    const { start } = await fleet();
    await (await start(limit('a'), limit('b', { max_calls: 4 }))).call();
    const { used, warned } = await start(limit('a', { max_calls: 4 }), limit('b', { max_calls: 8 }));
    expect([await used('a'), await used('b'), warned]).toEqual(['1 call', '1 call', []]);
  });

  it('a copy of a limit counts for itself', async () => {
    const { start } = await fleet();
    await (await start(limit('b'))).call();
    const { call, used } = await start(limit('a'), limit('b'));
    await call();
    expect([await used('a'), await used('b')]).toEqual(['1 call', '2 calls']);
  });

  it('a limit of other tools does not inherit the use along with an id that was given up', async () => {
    const { start } = await fleet();
    await (await start(limit('a'))).call();
    const next = [limit('a', { tools: ['put'] }), limit('b')];
    await (await start(...next)).call('put');
    await (await start(limit('a'))).call();
    const { used } = await start(...next);
    expect([await used('a'), await used('b')]).toEqual(['1 call', '2 calls']);
  });

  it.each<[string, Limit[]]>([
    ['renamed and changed', [limit('b', { max_calls: 3 })]],
    ['counted for other owners', [limit('a', { per: 'global' })]],
    ['counted in another unit', [limit('a', { max_calls: undefined, max_amount: '5.00 USD' })]],
    ['removed', []],
  ])('the use of a limit that is %s is dropped aloud, once, and comes back with it', async (_, limits) => {
    const { start } = await fleet();
    await (await start(limit('a'))).call();
    const [changed, again] = [await start(...limits), await start(...limits)];
    expect([changed.warned, again.warned, await again.audited()]).toEqual([['a'], [], ['a']]);
    expect(await (await start(limit('a'))).used('a')).toBe('1 call');
  });

  it('a limit on single calls has no use to drop', async () => {
    const { start } = await fleet();
    await start(limit('a', { per: 'call' }));
    expect((await start()).warned).toEqual([]);
  });

  it('a ledger that has no record of its limits keeps their use, and names those that are gone', async () => {
    const { start, forgetLimits } = await fleet();
    await (await start(limit('a'), limit('A'), limit('a_b', { per: 'task' }))).call();
    await forgetLimits();
    const { used, warned, audited } = await start(limit('a'), limit('c'));
    expect([await used('a'), warned, await audited()]).toEqual(['1 call', ['A', 'a_b'], ['A', 'a_b']]);
  });
});
