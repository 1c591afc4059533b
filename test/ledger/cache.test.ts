import { expect, test } from 'vitest';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import type { OutsideCommand } from '../../core/task/commands.ts';
import { checkSubmission } from '../../core/task/intake/submission.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { run } from '../../ledger/run.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { submit } from '../../ledger/tasks/submit.ts';
import { ANN } from '../policy/pure.ts';
import { contextFor } from '../support/activities.ts';
import { backUp } from '../support/tamper.ts';
import { createWorld, step } from '../support/world.ts';
import { KINDS, ledgerAt, useLedgers } from './ledgers.ts';

const ledgers = useLedgers();
const taskIn = async (ledger: Ledger) => (await readTask(ledger, 't')).task!;

test.each(KINDS.flatMap((kind) => [[kind, 0] as const, [kind, 1] as const]))(
  'on %s a cached task is not taken for the state that reused its version, %i changes later',
  async (kind, changes) => {
    const [place, config] = [await ledgers.place(kind), { tools: createWorld().tools }];
    const [worker, server] = [await ledgerAt(place, config), await ledgerAt(place, config)];
    const steps = [step('send', 'a'), step('write', 'b')];
    await submit(server, await checkSubmission({ id: 't', apply: true, plan: { steps } }, server.settings), ANN);
    for (const work of [plan, prepare]) await work(contextFor(worker, 't', (await taskIn(worker)).dispatch));
    const request = (await taskIn(server)).request?.id ?? '';
    const restore = await backUp({ ...place, postgres: place.database ? { url: place.database } : undefined });
    const lost = await run(worker, 't', { type: 'decide', request, decision: { action: 'approve' } }, ANN);
    await restore();

    const signal: OutsideCommand = { type: 'signal', name: 'cancel', run: 'r', number: 1, content: { type: 'cancel' } };
    expect((await run(server, 't', { type: 'cancel' }, ANN)).task.version).toBe(lost.task.version);
    if (changes > 0) await run(server, 't', signal, ANN);
    expect((await taskIn(worker)).steps.map(({ state }) => state)).toEqual(['cancelled', 'cancelled']);
  },
);
