// A cancel is answered while its step's call waits for a worker, and then the ledger loses that cancel.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { apply } from '../../activities/apply.ts';
import type { Context } from '../../activities/context.ts';
import { markOf } from '../../core/task/restore/marks.ts';
import { over } from '../support/rig.ts';
import { createWorld, step } from '../support/world.ts';
import { benchFor } from './bench.ts';

async function handedOut() {
  const world = createWorld();
  const bench = await benchFor(world.tools, { steps: [step('send', 'a')] });
  await bench.drive();
  await bench.answer('approve');
  await bench.ask();
  const { dispatch } = await bench.task();
  const work = async (afterMs: number, more: Partial<Context>) => {
    const ledger = await bench.ledgerWith(world.tools, afterMs);
    await bench.activity((context) => apply(context, 'apply'), dispatch, { ledger, ...more });
  };
  return { world, bench, work };
}

it('makes no call that was cancelled, if the wake of that cancel is in Temporal', async () => {
  const { world, bench, work } = await handedOut();
  const { task, now } = await bench.tell({ type: 'cancel' });
  expect(task.cancel).toBe('cancelled');
  await bench.lose();
  await work(10_000, { marksIn: async () => [markOf(task, now)] });
  expect(world.effects()).toEqual([]);
  expect((await bench.task()).ending?.reason).toBe('cancelled');
});

it('makes a late call although Temporal cannot be asked', async () => {
  const { world, work } = await handedOut();
  await work(10_000, { marksIn: () => Promise.reject(new Error('Temporal is away.')) });
  expect(world.effects()).toEqual(['send a']);
});

it('does not ask Temporal before a call that is on time', async () => {
  const { world, bench, work } = await handedOut();
  const marksIn = vi.fn<Context['marksIn']>(async () => []);
  // However slow the machine is, work under this mark is not late.
  const own = { ...bench.mark(), at: Date.now() + 600_000 };
  await work(0, { marksIn, marks: { own, told: [], isFirstRun: false } });
  expect([world.effects(), marksIn.mock.calls]).toEqual([['send a'], []]);
});

it('stops a set for a lost cancel of which Temporal tells while a call is being recorded', async () => {
  const world = createWorld();
  const each = { id: 'write', tool: 'write', parameters: { name: { $ref: 'item.name' } } };
  const { drive, ledger, tell, lose } = await benchFor(world.tools, {
    steps: [over('a b c d', [each], { concurrency: 2 })],
  });
  for (const name of ['b', 'c']) world.script(`write ${name}`, 'commit-hang');
  let answer: (() => void) | undefined;
  const lost: ReturnType<typeof markOf>[] = [];
  const write: typeof ledger.database.write = async (work) => {
    if (answer) {
      answer();
      answer = undefined;
      await sleep(50);
    }
    return ledger.database.write(work);
  };
  async function marksIn() {
    const letGo = await world.hanging('write c');
    await new Promise<void>((resolve) => ((answer = resolve), letGo()));
    return lost;
  }
  const driven = drive({ marksIn, ledger: { ...ledger, database: { ...ledger.database, write } } });
  const [letGo] = await Promise.all([world.hanging('write b'), world.hanging('write c')]);
  const cancelled = await tell({ type: 'cancel' });
  lost.push(markOf(cancelled.task, cancelled.now));
  await lose();
  const clock = performance.now.bind(performance);
  const later = vi.spyOn(performance, 'now').mockImplementation(() => clock() + 2500);
  onTestFinished(() => later.mockRestore());
  letGo();
  await driven;
  expect(world.effects().toSorted()).toEqual(['write a', 'write b', 'write c']);
});
