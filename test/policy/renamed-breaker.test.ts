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
import { breakerView, switchBreaker } from '../../ledger/policy/breakers.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { keysFor } from '../../runtime/storage/location.ts';
import { databaseAt, KINDS, useLedgers } from '../ledger/ledgers.ts';
import { contextFor } from '../support/activities.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { createWorld, step } from '../support/world.ts';
import { ANN } from './pure.ts';

type Breaker = NonNullable<Policy['breakers']>[number];

const ledgers = useLedgers();
const breaker = (id: string, more: Partial<Breaker> = {}): Breaker => ({
  id,
  tools: ['write'],
  window: '1h',
  max_calls: 2,
  ...more,
});

describe.each(KINDS)('on %s', (kind) => {
  async function fleet() {
    const place = await ledgers.place(kind);
    const database = await databaseAt(place);
    const world = createWorld();

    /** One more process. Those that were started before it go on. */
    async function start(...breakers: Breaker[]) {
      const warned: string[] = [];
      const log = pino({ level: 'warn' }, { write: (line) => void warned.push(JSON.parse(line).breaker) });
      const settings = checkConfig({ tools: world.tools, policy: { ...NO_WINDOWS, breakers } });
      const ledger = await openLedger(database, settings, log, keysFor(place));
      const named = (id: string) => ledger.settings.policy.breakers.find((each) => each.id === id)!;
      /** Gives the breaker that halts it, or else its step's state. */
      async function call(tool = 'write') {
        const id = crypto.randomUUID();
        const submitted = await checkSubmission({ id, apply: true, plan: { steps: [step(tool, 'a')] } }, settings);
        await submit(ledger, submitted, ANN);
        const task = async () => (await readTask(ledger, id)).task!;
        const context = async () => contextFor(ledger, id, (await task()).dispatch);
        await plan(await context());
        await prepare(await context());
        await apply(await context(), 'apply');
        const { haltedBy, steps } = await task();
        return haltedBy === null ? steps[0]?.state : `halted by ${haltedBy}`;
      }
      return {
        call,
        warned,
        view: (id: string) =>
          database.read(async (snapshot) => breakerView(ledger, snapshot.db, named(id), ANN, await snapshot.now())),
        set: (id: string, tripped: boolean) => switchBreaker(ledger, named(id), tripped, ANN),
        audited: async () =>
          (await listAudit(ledger, { limit: 100 })).items
            .filter(({ event }) => event === 'breaker_dropped')
            .map(({ subject, action }) => [subject, action]),
      };
    }
    const forget = () => database.write(({ db }) => db.deleteFrom('meta').where('name', '=', 'breakers').execute());
    return { start, world, forget };
  }

  it.each([
    ['renamed', breaker('b')],
    ['renamed and given another maximum', breaker('b', { max_calls: 9 })],
  ])('a tripped breaker that is %s still halts, until it is reset under either id', async (_, renamed) => {
    const { start, world } = await fleet();
    const old = await start(breaker('a'));
    await old.set('a', true);
    const next = await start(renamed);
    expect([await old.call(), await next.call(), world.effects()]).toEqual(['halted by a', 'halted by b', []]);
    expect(await next.view('b')).toMatchObject({ id: 'b', status: 'tripped', tripped_by: ANN.id });
    await next.set('b', false);
    expect([await old.call(), next.warned, await next.audited()]).toEqual(['done', [], []]);
  });

  it('old and new processes share its counts', async () => {
    const { start, world } = await fleet();
    const [old, next] = [await start(breaker('a')), await start(breaker('b'))];
    expect([await old.call(), await next.call(), await next.call()]).toEqual(['done', 'done', 'halted by b']);
    expect([await old.view('a'), world.effects().length]).toMatchObject([{ status: 'tripped', calls: 2 }, 2]);
  });

  it('a breaker of other tools does not inherit the state along with an id that was given up', async () => {
    const { start } = await fleet();
    await (await start(breaker('a'))).set('a', true);
    const { call } = await start(breaker('a', { tools: ['put'] }), breaker('b'));
    expect([await call('put'), await call()]).toEqual(['done', 'halted by b']);
  });

  it.each<[string, Breaker[]]>([
    ['renamed and given other tools', [breaker('b', { tools: ['write', 'put'] })]],
    ['removed', []],
  ])('a tripped breaker that is %s releases its calls aloud, once, and comes back tripped', async (_, breakers) => {
    const { start } = await fleet();
    await (await start(breaker('a'))).set('a', true);
    const [changed, again] = [await start(...breakers), await start(...breakers)];
    expect([changed.warned, again.warned, await again.audited()]).toEqual([['a'], [], [['a', 'released']]]);
    expect(await (await start(breaker('a'))).call()).toBe('halted by a');
  });

  it('a ledger that has no record of its breakers keeps their state, and names those that are gone', async () => {
    const { start, forget } = await fleet();
    const first = await start(breaker('a'), breaker('counted'), breaker('tripped'));
    await first.call();
    await Promise.all([first.set('a', true), first.set('tripped', true)]);
    await forget();
    const { call, audited } = await start(breaker('a'));
    expect(await call()).toBe('halted by a');
    expect(await audited()).toEqual([
      ['counted', null],
      ['tripped', 'released'],
    ]);
  });
});
