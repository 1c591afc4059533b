import { expect, it, onTestFinished } from 'vitest';
import type { Runs } from '../../client/runs.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import { switchBreaker } from '../../ledger/policy/breakers.ts';
import { watchForRestore } from '../../worker/restores.ts';
import { ANN } from '../policy/pure.ts';
import { createWorld, step } from '../support/world.ts';
import { benchFor } from './bench.ts';

it.each(['other runs have closed', 'it was cancelled'])(
  'reopens a task whose undo was lost, although %s since',
  async (what) => {
    const bench = await benchFor(createWorld().tools, { steps: [step('write', 'a')] });
    await bench.drive();
    const undone = await bench.tell({ type: 'undo' });
    await bench.drive();
    await bench.lose(undone.task.version);
    await switchBreaker(bench.ledger, RESTORE_BREAKER, true, ANN);
    if (what === 'it was cancelled') await bench.tell({ type: 'cancel' });

    // The tasks of the sixty runs that closed after it were lost whole.
    const closed = [...Array.from({ length: 60 }, (_, index) => `other-${index}`), bench.id];
    const runs: Runs = {
      list: async (_, most) => closed.slice(0, most).map((id) => ({ id, run: id, closedAt: 1 })),
      marksIn: async () => [bench.mark()],
      earlierMarks: async () => [],
    };
    const stopping = new AbortController();
    const watching = watchForRestore(bench.ledger, runs, stopping.signal);
    onTestFinished(() => (stopping.abort(), watching));
    await expect.poll(async () => (await bench.task()).stage).toBe('ending');

    await bench.release();
    await bench.drive();
    await bench.answer('applied');
    await bench.drive();
    expect((await bench.view()).report).toMatchObject({ undone: ['a'] });
  },
);
