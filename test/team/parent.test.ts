// What a worker and the ledger make of Temporal's word on a task's parent.
import { expect, test } from 'vitest';
import { apply } from '../../activities/apply.ts';
import { SYSTEM } from '../../core/actor.ts';
import { run } from '../../ledger/run.ts';
import { ANN } from '../policy/pure.ts';
import { contextFor } from '../support/activities.ts';
import { play } from '../support/rig.ts';
import { step } from '../support/world.ts';

test('an approved call waits for as long as Temporal does not say that its parent wants it', async () => {
  const { ledger, request, effects } = await play({ steps: [step('send', 'a')] });
  const decision = { type: 'decide', request: (await request()).id, decision: { action: 'approve' } } as const;
  const { task } = await run(ledger, 'one', decision, ANN);
  const attempt = async (heedParent: () => Promise<'awaited' | 'unwanted'>) =>
    (await apply(contextFor(ledger, 'one', task.dispatch, { heedParent }), 'apply')).directive;

  expect(await attempt(() => Promise.reject(new Error('No answer.')))).toMatchObject({
    kind: 'await',
    label: expect.stringContaining('parent'),
  });
  await attempt(async () => 'unwanted');
  expect(effects()).toEqual([]);
  await attempt(async () => 'awaited');
  expect(effects()).toEqual(['send a']);
});

test('a parent that has gone does not stop an undo that a person asked for', async () => {
  const { ledger, tell, view } = await play({ steps: [step('write', 'a')] });
  await run(ledger, 'one', { type: 'undo' }, ANN);
  await tell({ type: 'unwanted' }, SYSTEM);
  expect((await view()).report).toMatchObject({ reason: 'completed', undone: ['a'] });
});
