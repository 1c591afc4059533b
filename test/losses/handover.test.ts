import { expect, it } from 'vitest';
import type { Context } from '../../activities/context.ts';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { createWorld, step } from '../support/world.ts';
import { benchFor } from './bench.ts';

it('does not repeat slow work that it took over, if the ledger has lost that work', async () => {
  const world = createWorld();
  const bench = await benchFor(world.tools, { steps: [step('write', 'a')] });
  await bench.activity(plan, (await bench.task()).dispatch, {});
  const { dispatch, version } = await bench.task();
  const handedOver: Context['handedOver'] = new Map();
  world.script('write a', 'hang');
  await bench.activity(prepare, dispatch, { isLocal: true, handedOver });
  const working = handedOver.get(bench.id)!;
  (await world.hanging('write a'))();
  await working;
  await bench.lose(version + 1);

  await bench.activity(prepare, dispatch, { handedOver: new Map([[bench.id, working]]) });
  expect(world.effects()).toEqual(['write a']);
  expect((await bench.task()).haltedBy).toBe('ledger-restored');
});
