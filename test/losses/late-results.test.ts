// A first attempt times out, and its result comes after a person has said that nothing happened.
import { expect, it } from 'vitest';
import { z } from 'zod';
import { defineTool } from '../../index.ts';
import { benchFor } from './bench.ts';

/** Each call of `make` gives its own number. `use` notes the one that it is given. */
async function retriedAfterTimeout(onRetry: (answerLate: () => Promise<void>) => unknown) {
  let [calls, letGo] = [0, () => {}];
  const used: number[] = [];
  const base = { description: 'A test tool', effect: 'write', undo() {} } as const;
  const make = defineTool({
    ...base,
    name: 'make',
    input: z.object({}),
    timeout: '1s',
    settleAfter: '1ms',
    async apply() {
      const id = (calls += 1);
      await (id === 1 ? new Promise<void>((resolve) => (letGo = resolve)) : onRetry(answerLate));
      return { id };
    },
  });
  const use = defineTool({ ...base, name: 'use', input: z.object({ id: z.int() }), apply: ({ id }) => used.push(id) });
  const steps = [
    { id: 'a', tool: 'make' },
    { id: 'b', tool: 'use', parameters: { id: { $ref: 'a.id' } } },
  ];
  const bench = await benchFor([make, use], { on_failure: 'ask', steps });
  const result = async () => (await bench.task()).steps[0]!.result;
  async function answerLate() {
    letGo();
    await expect.poll(async () => (await bench.task()).steps[0]!.attempts[0]!.source, { interval: 5 }).toBe('tool');
  }
  async function say(action: Parameters<typeof bench.answer>[0]) {
    await expect.poll(async () => (await bench.drive(), (await bench.task()).request)).not.toBeNull();
    expect((await bench.answer(action)).refusal).toBeUndefined();
    await bench.drive();
  }
  await bench.drive();
  await say('not_applied');
  return { answerLate, say, result, used };
}

it('a late result that was denied is not taken for that of the retry', async () => {
  const { answerLate, say, result, used } = await retriedAfterTimeout(() => Promise.reject(new Error('No answer.')));
  await answerLate();
  await say('not_applied');
  await say('retry');
  await say('applied');
  expect([await result(), used]).toEqual([undefined, []]);
});

it('nor for that of a retry which a person has called done with no result', async () => {
  const { answerLate, say, result } = await retriedAfterTimeout(() => Promise.reject(new Error('No answer.')));
  await say('retry');
  await say('applied');
  await answerLate();
  await say('not_applied');
  expect(await result()).toBeUndefined();
});

it("one that comes during the retry gives way to the retry's own", async () => {
  const { say, result, used } = await retriedAfterTimeout((answerLate) => answerLate());
  await say('retry');
  await say('not_applied');
  expect([await result(), used]).toEqual([{ id: 2 }, [2]]);
});
