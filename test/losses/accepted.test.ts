// The ledger goes back to a moment when a set waited for the provider, and one of those calls is still under way.
import { expect, it } from 'vitest';
import { z } from 'zod';
import { accepted, defineTool, type ToolContext } from '../../index.ts';
import { createWorld, step } from '../support/world.ts';
import { benchFor } from './bench.ts';

const MOVE = {
  name: 'move',
  description: 'A test tool',
  effect: 'write',
  input: z.object({ name: z.string() }),
  pollEvery: '1s',
} as const;

it.each(['apply', 'undo'])('a lost %s is not repeated beside one that the provider still works on', async (phase) => {
  const world = createWorld();
  world.script('write last', 'refuse');
  const sent: string[] = [];
  const finished = new Set(['a', 'e']);
  const send = ({ name }, context: ToolContext) => {
    if (context.phase !== phase) return null;
    sent.push(name);
    return accepted(name);
  };
  const move = defineTool({
    ...MOVE,
    apply: send,
    undo: (parameters, _, context) => send(parameters, context),
    reconcile: ({ name }) => ({
      outcome: !sent.includes(name) ? 'absent' : finished.has(name) ? 'applied' : 'pending',
    }),
  });
  const tools = [...world.tools, move];
  const steps = [{ tool: 'move', parameters: { name: { $ref: 'item' } } }];
  const set = { id: 'all', for_each: ['a', 'b', 'c', 'd', 'e'], concurrency: 2, steps };
  const bench = await benchFor(tools, { steps: [set, step('write', 'last')], on_failure: 'rollback' });
  let aheadMs = 0;
  const poll = async () => bench.drive({ ledger: await bench.ledgerWith(tools, (aheadMs += 2000)) });
  const order = phase === 'apply' ? ['a', 'b', 'c', 'd'] : ['e', 'd', 'c', 'b'];

  await poll();
  await poll();
  expect(sent).toEqual(order.slice(0, 3));
  const { version } = await bench.task();
  finished.add('c');
  await poll();
  expect(sent).toEqual(order);

  await bench.lose(version + 1);
  await poll();
  await bench.release();
  await poll();
  expect(sent).toEqual(order);

  finished.add(order[1]!);
  await poll();
  expect(sent).toEqual(order);
  expect((await bench.view()).plan.steps[0]?.counts).toMatchObject({ [phase === 'apply' ? 'done' : 'undone']: 3 });
});

/** The provider accepts each call of `move`, and has ended those in `ends`. */
async function moving(steps: object[]) {
  const world = createWorld();
  const sent: string[] = [];
  const ends = new Map([['a', 'applied']]);
  const move = defineTool({
    ...MOVE,
    apply: ({ name }) => (sent.push(name), accepted(name)),
    undo: () => null,
    reconcile: ({ name }) => ({
      outcome: sent.includes(name) ? (ends.get(name) ?? 'pending') : 'absent',
      message: 'No.',
    }),
  });
  const tools = [...world.tools, move];
  const bench = await benchFor(tools, { steps, on_failure: 'rollback' });
  let aheadMs = 0;
  const poll = async () => bench.drive({ ledger: await bench.ledgerWith(tools, (aheadMs += 2000)) });
  /** The provider ends that call, and all that the ledger then makes of it is lost. */
  async function loseEndOf(name: string, outcome: string) {
    await poll();
    await poll();
    const { version } = await bench.task();
    ends.set(name, outcome);
    await poll();
    await bench.lose(version + 1);
    await poll();
  }
  return { world, sent, ends, bench, poll, loseEndOf };
}

const ofItem = (tool: string) => ({ id: tool, tool, parameters: { name: { $ref: 'item' } } });

it('a set that fails while calls are held does not drop a lost call, and the plan waits until that is settled', async () => {
  const set = { id: 'all', for_each: ['a', 'b', 'c', 'd'], concurrency: 2, optional: true, steps: [ofItem('move')] };
  const { world, sent, ends, bench, poll, loseEndOf } = await moving([set, step('write', 'last')]);
  await loseEndOf('c', 'applied');
  ends.set('b', 'failed');
  await poll();
  await bench.release();
  await poll();
  expect([sent, world.effects()]).toEqual([['a', 'b', 'c', 'd'], []]);

  ends.set('d', 'applied');
  await poll();
  expect([sent, world.effects()]).toEqual([['a', 'b', 'c', 'd'], ['write last']]);
});

it("a failed item's lost rollback is asked about, and not reported as standing", async () => {
  const set = { id: 'all', for_each: ['x'], steps: [ofItem('write'), ofItem('move')] };
  const { world, bench, poll, loseEndOf } = await moving([set]);
  await loseEndOf('x', 'failed');
  await bench.release();
  await poll();
  expect((await bench.view()).request).toMatchObject({ kind: 'unknown_outcome', phase: 'undo' });
  await bench.answer('applied');
  await poll();
  expect([(await bench.view()).report?.stands, world.effects()]).toEqual([[], ['write x', 'undo x']]);
});
