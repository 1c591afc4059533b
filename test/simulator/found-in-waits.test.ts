// What a worker reports late, after its call has timed out, is not lost among the provider's answers.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { SYSTEM } from '../../core/actor.ts';
import { readCallbackToken } from '../../core/task/waits/callback-address.ts';
import { accepted, NotApplied, type Reconciled, type Tool, type ToolContext } from '../../index.ts';
import { toolOf } from '../policy/pure.ts';
import { play } from '../support/rig.ts';
import { step } from '../support/world.ts';
import { tried } from './by-hand.ts';

/** The first call hangs until `answerLate`, and `again` stands for each later one. */
async function timedOut(again: () => unknown, more: Partial<Tool> = {}) {
  const begun: ToolContext[] = [];
  const provider: { says: Reconciled<unknown>; answer?: (value: unknown) => void } = { says: { outcome: 'absent' } };
  const move = toolOf('write', {
    name: 'move',
    timeout: '200ms',
    settleAfter: '1m',
    apply: (_, context) => (begun.push(context) > 1 ? again() : new Promise((done) => (provider.answer = done))),
    reconcile: () => provider.says,
    ...more,
  });
  const played = await play({ steps: [step('move', 'a')], on_failure: 'ask' }, { tools: [move] });
  async function answerLate(value: unknown) {
    const { version } = await played.view();
    provider.answer!(value);
    await vi.waitUntil(async () => (await played.view()).version > version, 5000);
  }
  function callBack() {
    const { claim } = readCallbackToken(played.ledger.keyed, begun[0]!.callbackUrl!.split('/').at(-1)!)!;
    return played.tell({ type: 'callback', claim, callback: { headers: {}, body: '' } }, SYSTEM);
  }
  return { ...played, begun, provider, answerLate, callBack };
}

it.each([
  ['result', 'done'],
  ['acceptance', accepted()],
])('a callback does not have a call judged absent again after its late %s', async (_, value) => {
  const { pass, answerLate, callBack, request } = await timedOut(() => null);
  await pass('2m');
  await answerLate(value);
  await callBack();
  expect((await request()).kind).toBe('unknown_outcome');
});

it("the provider's word that a retry failed says nothing of the first call, which turned out to be made", async () => {
  const { pass, answer, answerLate, provider, view } = await timedOut(() => accepted());
  await pass('2m');
  await answer({ action: 'retry' });
  await answerLate('done');
  provider.says = { outcome: 'failed', message: 'It is there already.' };
  await pass('1m');
  await answer({ action: 'applied' });
  expect((await view()).report?.stands).toEqual(['a']);
});

it('an idempotent call that is accepted while it waits for its next try is not made again', async () => {
  const { pass, answerLate, begun, view } = await timedOut(() => null, { idempotent: true });
  await answerLate(accepted());
  await pass('5m');
  expect([begun.length, (await view()).held_up?.kind]).toEqual([1, 'call']);
});

it('an idempotent call is not failed for being absent when its first try was accepted late', async () => {
  const refuse = () => Promise.reject(new NotApplied('It is under way already.'));
  const { pass, answerLate, provider, view } = await timedOut(refuse, { idempotent: true });
  await pass('1s');
  await answerLate(accepted());
  await pass('5m');
  expect((await view()).request?.kind).not.toBe('failure');
  provider.says = { outcome: 'applied' };
  await pass('1m');
  expect((await view()).status).toBe('completed');
});

it('a late acceptance is not disputed if the provider has since said that the call failed', async () => {
  const { pass, provider, request } = await timedOut(() => null);
  provider.says = { outcome: 'failed', message: 'It broke down.' };
  await pass('2m');
  provider.answer!(accepted());
  await sleep(100);
  expect((await request()).kind).toBe('failure');
});

it('an accepted call about which no worker can ask is put to an operator as unknown', async () => {
  const move = toolOf('write', { name: 'move', apply: () => accepted(), reconcile: () => ({ outcome: 'pending' }) });
  const { view, stall } = await tried([move], 'move');
  await stall();
  await stall();
  expect((await view()).request?.kind).toBe('unknown_outcome');
});
