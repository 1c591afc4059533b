import { expect, it } from 'vitest';
import type { Action } from '../../core/api/inputs.ts';
import { judge, BLANK_STATE } from '../../core/policy/verdict.ts';
import type { Prefetched } from '../../core/task/commands.ts';
import { cancel } from '../../core/task/ending/cancel.ts';
import { differences } from '../../core/task/execution/changes.ts';
import { Revision } from '../../core/task/revision.ts';
import { ANN, policyOf, proposal, taskFor, toolOf, usd } from './pure.ts';

const policy = { cancel_window: '0s', soft_window: '0s' };

it('a follow-up does not inherit its way past re-authentication', () => {
  const approval = { votes: [{ ...ANN, roles: ['approver'] }], tier: 4 as const, at: 0, request: 'r', digest: 'd' };
  const stateAt = (minor: number) =>
    taskFor(toolOf('irreversible'), { amount: usd(minor) }, { task: { follows: { task: 'first', approval } } }).state();
  expect([stateAt(50_000), stateAt(50_001)]).toEqual(['applying', 'awaiting_confirmation']);
});

it("a rule's approvers answer for a tier-2 step that is asked about again", () => {
  const ruled = policyOf({ rules: [{ id: 'owners', match: { tools: ['write'] }, approvers: { role: 'owner' } }] });
  expect(judge(ruled, proposal(toolOf('write'), {}, { mustAsk: true }), BLANK_STATE)).toMatchObject({
    outcome: 'confirm',
    approvers: [{ role: 'owner' }],
  });
});

/** Its call was never heard of again, and a person has said that nothing happened. */
function judgedAbsent() {
  const bench = taskFor(toolOf('irreversible'), {}, { policy, task: { onFailure: 'ask' } });
  const answer = (action: Action) =>
    bench.send({ type: 'decide', request: bench.task.request?.id ?? '', decision: { action } }, ANN);
  bench.approve();
  bench.drive();
  bench.now += 60_000;
  bench.send({ type: 'sync', dispatch: 0 });
  bench.send({ type: 'settle', dispatch: bench.task.dispatch, askedAt: bench.now, found: { outcome: 'unsure' } });
  expect(answer('not_applied')).toBeUndefined();
  return { bench, answer };
}

it('a cancel promises nothing about an attempt that could still land, even after a retry', () => {
  const { bench, answer } = judgedAbsent();
  expect(answer('retry')).toBeUndefined();
  bench.send({ type: 'cancel' }, ANN);
  expect(bench.task.cancel).toBe('too_late');
});

it('a second cancel that asks for rollback is audited', () => {
  const bench = taskFor(toolOf('write'), {}, { policy });
  bench.send({ type: 'cancel' }, ANN);
  const draft = new Revision(bench.task, { now: 0 } as Prefetched);
  cancel(draft, { type: 'cancel', rollback: true });
  expect(draft.task.ending?.rollback).toBe(true);
  expect(draft.events).toMatchObject([{ name: 'task_cancelled', action: 'rollback' }]);
});

it("a rule's reason that ends in a line break, as a YAML block does, still makes one sentence", () => {
  const ruled = policyOf({ rules: [{ id: 'no', match: {}, action: 'deny', reason: 'Not here.\n' }] });
  expect(judge(ruled, proposal(toolOf('write'), {}), BLANK_STATE).why).toEqual([
    'The rule no denies this call: Not here.',
  ]);
});

it('a long value that changed is shortened between characters', () => {
  const was = taskFor(toolOf('irreversible'), {}).task.steps[0]!;
  const now = { ...was, call: { ...was.call!, precondition: `a${'🙂'.repeat(300)}` } };
  expect(differences(was, now)).toEqual([`The precondition changed from null to a${'🙂'.repeat(199)}…`]);
});
