// Rare orders of events that broke a guarantee, each as a plain test.
import { expect, it, vi } from 'vitest';
import { createWorld, step, worldTools } from '../support/world.ts';
import { begun, tried } from './by-hand.ts';

it.each([
  [{ tier: 3 }, 'awaiting_confirmation'],
  [{ action: 'deny' }, 'denied'],
] as const)('an automatic retry heeds a rule that came after the refused try: %o', async (rule, status) => {
  const world = createWorld();
  world.script('write a', 'busy');
  const { setRules, goOn, view } = await tried(world.tools, 'write');
  setRules([{ id: 'later', match: { tools: ['write'] }, ...rule }]);
  await goOn();

  expect(world.calls()).toHaveLength(1);
  expect((await view()).plan.steps[0]?.status).toBe(status);
});

it.each([
  ['its only try reopens it', 'write', ['refuse-hang'], 'needs_attention'],
  ['one try of two leaves it closed', 'put', ['refuse-hang', 'commit-throw', 'refuse'], 'completed'],
] as const)('a step is not undone twice when a late refusal of %s', async (_, tool, modes, status) => {
  const world = createWorld();
  world.script(`${tool} a`, ...modes);
  const { view, order, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '2s' }), tool);
  for (const _try of modes) await goOn();
  await say('applied');
  await order({ type: 'undo' });
  await goOn();
  expect(world.calls().at(-1)?.what).toBe('undo a');

  (await world.hanging(`${tool} a`))();
  await heard(0);
  expect((await view()).status).toBe(status);
  if (status === 'needs_attention') await say('applied');
  await goOn();

  expect((await view()).report?.undone).toEqual(['a']);
  expect(world.calls().filter(({ what }) => what === 'undo a')).toHaveLength(1);
});

/** A call is judged absent and retried, and lands while a person is asked about the retry. */
async function overtaken() {
  const world = createWorld();
  world.script('write a', 'hang', 'refuse-hang');
  const task = await tried(worldTools(world.provider, { timeout: '2s' }), 'write');
  const land = await world.hanging('write a');
  await task.goOn();
  await task.say('not_applied');
  await task.say('retry');
  await task.goOn();
  await task.goOn();
  const asked = (await task.view()).request;
  land();
  await task.heard(0);
  return { ...task, world, asked };
}

it('a question about a retry is asked anew when the first call turns out to have happened', async () => {
  const { world, asked, view, say } = await overtaken();
  expect(asked?.kind).toBe('unknown_outcome');
  expect((await view()).request?.id).not.toBe(asked?.id);
  await say('applied');
  expect([(await view()).report?.stands, world.effects()]).toEqual([['a'], ['write a']]);
});

it('a late refusal of a retry does not reopen a step whose first call happened and was put right', async () => {
  const { world, view, order, goOn, say, heard } = await overtaken();
  await say('applied');
  world.script('undo a', 'refuse');
  await order({ type: 'undo' });
  await goOn();
  await say('fixed');
  (await world.hanging('write a'))();
  await heard(1);
  expect((await view()).report?.undone).toEqual(['a']);
});

it('a retry that a late refusal overtakes is handed out anew, to be checked', async () => {
  const world = createWorld();
  world.script('put a', 'refuse-hang');
  const { view, goOn, heard, claimUnchecked } = await tried(worldTools(world.provider, { timeout: '2s' }), 'put');
  (await world.hanging('put a'))();
  await heard(0);
  expect((await claimUnchecked()).events).toEqual([]);
  await goOn();
  expect([(await view()).status, world.effects()]).toEqual(['completed', ['put a']]);
});

it('a follow-up that was wrongly taken for made is put to a person, who can still have it made', async () => {
  const world = createWorld();
  world.script('write back', 'refuse-hang');
  const followUp = () => ({ after: '30s', tool: 'write', parameters: { name: 'back' } });
  const tools = worldTools(world.provider, { timeout: '2s' }).map((tool) =>
    tool.name === 'put' ? { ...tool, followUp } : tool,
  );
  const { begin, goOn, say, heard, view } = await (await tried(tools, 'put')).followUp();
  await begin();
  await goOn();
  await goOn();
  await say('applied');
  (await world.hanging('write back'))();
  await heard(0);
  await say('not_applied');

  expect((await view()).request?.kind).toBe('failure');
  await say('retry');
  await goOn();
  expect([(await view()).status, world.effects()]).toEqual(['completed', ['put a', 'write back']]);
});

it('a cancel that stops a rollback is too late for a call that was only judged absent', async () => {
  const world = createWorld();
  world.script('write b', 'hang');
  const tools = worldTools(world.provider, { timeout: '2s' });
  const { goOn, say, cancel } = await tried(tools, 'write', { later: [step('write', 'b')] });
  await goOn();
  await goOn();
  await say('not_applied');
  await say('rollback');

  expect(await cancel({ rollback: false })).toEqual({
    outcome: 'too_late',
    message: 'The undo of a was stopped, so that still stands.',
  });
});

it('a cancel of a step that came to nothing does not deny that a later one has run', async () => {
  const world = createWorld();
  world.script('write a', 'refuse');
  const { goOn, cancel } = await tried(world.tools, 'write', { optional: true, later: [step('write', 'b')] });
  await goOn();

  expect(world.effects()).toEqual(['write b']);
  expect(await cancel({ step: 'a' })).toEqual({
    outcome: 'cancelled',
    message: 'The step a will not run. The later step b has run, or may have. No further step will begin.',
  });
});

it("a step whose call turns out not to have happened is not called undone for its undo's late result", async () => {
  const world = createWorld();
  world.script('write a', 'refuse-hang');
  world.script('undo a', 'commit-hang');
  const { view, order, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '1s' }), 'write');
  await goOn();
  await say('applied');
  await order({ type: 'undo' });
  await goOn();
  await goOn();
  await say('not_applied');
  (await world.hanging('write a'))();
  await heard(0);
  await say('not_applied');
  (await world.hanging('undo a'))();
  await heard(1);
  await say('applied');
  expect((await view()).plan.steps[0]?.status).toBe('failed');
});

it('late results of both a call and its undo are each put to a person', async () => {
  const world = createWorld();
  world.script('write a', 'refuse-hang');
  world.script('undo a', 'commit-hang');
  world.script('undo b', 'throw');
  const tools = worldTools(world.provider, { timeout: '1s' });
  const { view, order, goOn, say, heard } = await tried(tools, 'write', { later: [step('write', 'b')] });
  await goOn();
  await say('applied');
  await goOn();
  await order({ type: 'undo', steps: ['a'] });
  await goOn();
  await goOn();
  await say('not_applied');
  await say('keep');
  // While the undo of b is unknown, the two disputes wait.
  await order({ type: 'undo', steps: ['b'] });
  await goOn();
  for (const [index, call] of ['write a', 'undo a'].entries()) {
    (await world.hanging(call))();
    await heard(index);
  }
  await say('applied');
  await say('applied');
  expect((await view()).request).toMatchObject({ kind: 'unknown_outcome', phase: 'apply' });
  await say('not_applied');
  expect((await view()).report?.failed).toEqual(['a']);
});

it('an undo that was judged absent and turns out to have been made is not put to a person as failed', async () => {
  const world = createWorld();
  world.script('undo a', 'commit-hang');
  const { view, order, cancel, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '1s' }), 'write');
  await order({ type: 'undo' });
  await goOn();
  await goOn();
  await say('not_applied');
  await say('retry');
  await cancel({});
  (await world.hanging('undo a'))();
  await heard(1);
  await say('applied');
  expect([(await view()).report?.undone, world.effects()]).toEqual([['a'], ['write a', 'undo a']]);
});

it('a step stays undone when a person denies the late result of an earlier call', async () => {
  const world = createWorld();
  world.script('write a', 'commit-hang');
  const { view, order, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '1s' }), 'write');
  await goOn();
  await say('not_applied');
  await say('retry');
  await goOn();
  await order({ type: 'undo' });
  await goOn();
  (await world.hanging('write a'))();
  await heard(0);
  await say('not_applied');
  expect((await view()).report?.undone).toEqual(['a']);
});

it('a late result does not have its step undone while an earlier undo may be under way', async () => {
  const world = createWorld();
  world.script('write b', 'commit-hang');
  world.script('undo a', 'throw');
  const tools = worldTools(world.provider, { timeout: '1s' });
  const { view, goOn, say } = await tried(tools, 'put', { later: [step('write', 'b')] });
  await goOn();
  await goOn();
  await say('not_applied');
  await say('rollback');
  await goOn();
  const { version } = await view();
  (await world.hanging('write b'))();
  await vi.waitUntil(async () => (await view()).version > version, 20_000);
  expect((await view()).request).toMatchObject({ kind: 'unknown_outcome', phase: 'undo', items: [{ step: 'a' }] });
});

it('two undos of the retry do not take back a first call that lands after both', async () => {
  const world = createWorld();
  world.script('write a', 'hang');
  world.script('undo a', 'commit-hang');
  const { view, order, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '1s' }), 'write');
  await goOn();
  await say('not_applied');
  await say('retry');
  await goOn();
  await order({ type: 'undo' });
  await goOn();
  await goOn();
  await say('not_applied');
  await say('retry');
  await goOn();
  (await world.hanging('undo a'))();
  await heard(2);
  await say('applied');
  (await world.hanging('write a'))();
  await heard(0);
  await say('applied');
  expect(world.effects()).toEqual(['write a', 'undo a', 'undo a', 'write a']);
  expect((await view()).report?.undone).toEqual([]);
});

it('an undo that turns out to have been made takes back a call that had come to light late', async () => {
  const world = createWorld();
  world.script('write a', 'commit-hang');
  world.script('undo a', 'commit-hang');
  const { view, order, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '1s' }), 'write');
  await goOn();
  await say('not_applied');
  (await world.hanging('write a'))();
  await heard(0);
  await say('applied');
  await goOn();
  await order({ type: 'undo' });
  await goOn();
  await goOn();
  await say('not_applied');
  await say('retry');
  (await world.hanging('undo a'))();
  await heard(1);
  await say('applied');
  await goOn();
  expect((await view()).report?.undone).toEqual(['a']);
  expect(world.effects()).toEqual(['write a', 'undo a']);
});

it("a late result waits until its own step's unknown undo is settled", async () => {
  const world = createWorld();
  world.script('put a', 'commit-hang', 'throw', 'throw', 'throw');
  world.script('undo a', 'commit-throw');
  const { view, order, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '1s' }), 'put');
  while (!(await view()).request) await goOn();
  await say('not_applied');
  await say('retry');
  await goOn();
  await order({ type: 'undo' });
  await goOn();
  (await world.hanging('put a'))();
  await heard(0);
  expect((await view()).request).toMatchObject({ kind: 'unknown_outcome', phase: 'undo' });
  await say('applied');
  expect((await view()).request).toMatchObject({ kind: 'unknown_outcome', phase: 'apply' });
  await say('not_applied');
  expect((await view()).report?.undone).toEqual(['a']);
});

it('a late result has a stalled call that may have been made put to a person as unknown', async () => {
  const world = createWorld();
  world.script('write a', 'commit-hang');
  world.script('put b', 'throw');
  const tools = worldTools(world.provider, { timeout: '1s' });
  const { view, goOn, say, heard, stall } = await tried(tools, 'write', { optional: true, later: [step('put', 'b')] });
  await goOn();
  await say('not_applied');
  await goOn();
  while (!(await view()).request) await stall();
  expect((await view()).request?.kind).toBe('stalled');
  (await world.hanging('write a'))();
  await heard(0);
  expect((await view()).request).toMatchObject({ kind: 'unknown_outcome', items: [{ step: 'b' }] });
});

it('a cancel is too late for an undo that only a person has judged absent', async () => {
  const world = createWorld();
  world.script('undo a', 'hang');
  const { order, cancel, goOn, say, heard } = await tried(worldTools(world.provider, { timeout: '1s' }), 'write');
  await order({ type: 'undo' });
  await goOn();
  await goOn();
  await say('not_applied');
  await say('retry');
  expect((await cancel({})).outcome).toBe('too_late');
  (await world.hanging('undo a'))();
  await heard(1);
  expect(world.effects()).toEqual(['write a', 'undo a']);
});

it.each(['under way', 'judged absent'])(
  'a second cancel is too late to stop a rollback whose undo is %s',
  async (how) => {
    const world = createWorld();
    world.script('write b', 'refuse');
    world.script('undo a', 'hang');
    const tools = worldTools(world.provider, { timeout: '1s' });
    const { cancel, goOn, say, heard } = await tried(tools, 'write', { later: [step('write', 'b')] });
    await goOn();
    expect((await cancel({ rollback: true })).outcome).toBe('cancelled');
    const undoing = goOn();
    const letGo = await world.hanging('undo a');
    if (how === 'judged absent') {
      await undoing;
      await goOn();
      await say('not_applied');
      await say('retry');
    }
    expect((await cancel({ rollback: false })).outcome).toBe('too_late');
    letGo();
    await Promise.all([undoing, heard(1)]);
    expect(world.effects()).toEqual(['write a', 'undo a']);
  },
);

it.each([
  ['read', 'cancelled', ['write a', 'read b']],
  ['write', 'too_late', ['write a', 'write b']],
])('a second cancel stops a rollback that still waits for a %s under way', async (tool, outcome, effects) => {
  const world = createWorld();
  world.script(`${tool} b`, 'hang');
  const steps = [step('write', 'a'), { id: 'go', wait: { event: 'go' } }, step(tool, 'b'), step('write', 'c')];
  const { cancel, goOn, order, view } = await begun(world.tools, { steps });
  await order({ type: 'event', name: 'go' });
  const calling = goOn();
  const letGo = await world.hanging(`${tool} b`);
  await cancel({ rollback: true });
  expect(await cancel({ rollback: false })).toEqual({
    outcome,
    message: expect.stringContaining('The rollback was stopped.'),
  });
  letGo();
  await calling;
  await goOn();
  expect([(await view()).status, world.effects()]).toEqual(['stopped', effects]);
});

it('a task whose last step ended after its cancel has not completed, if part of it was rolled back', async () => {
  const world = createWorld();
  world.script('read c', 'hang');
  world.script('undo b', 'hang');
  const steps = [step('write', 'a'), step('write', 'b'), { wait: { event: 'go' } }, step('read', 'c')];
  const { cancel, goOn, order, view } = await begun(world.tools, { steps });
  await goOn();
  await order({ type: 'event', name: 'go' });
  const working = goOn().then(goOn);
  const endRead = await world.hanging('read c');
  await cancel({ rollback: true });
  endRead();
  const endUndo = await world.hanging('undo b');
  await cancel({ rollback: false });
  endUndo();
  await working;
  expect(await view()).toMatchObject({ status: 'stopped', report: { stands: ['a'], undone: ['b'] } });
});

it('a cancel that asks for a rollback after the end says that none was begun', async () => {
  const { cancel } = await begun(createWorld().tools, { steps: [step('write', 'a'), { wait: { event: 'go' } }] });
  await cancel({});
  expect((await cancel({ rollback: true })).message).toContain('no rollback was begun');
});

it("a cancel does not stop a failed item's own rollback, and says so", async () => {
  const world = createWorld();
  world.script('write k', 'refuse');
  world.script('undo j', 'hang');
  const set = { id: 's', for_each: [1], max_failures: 1, steps: ['i', 'j', 'k'].map((name) => step('write', name)) };
  const { cancel, goOn, order } = await begun(world.tools, { steps: [{ wait: { event: 'go' } }, set] });
  await order({ type: 'event', name: 'go' });
  const working = goOn().then(goOn);
  const letGo = await world.hanging('undo j');
  await cancel({ rollback: true });
  expect(await cancel({ rollback: false })).toEqual({
    outcome: 'too_late',
    message: expect.stringContaining('A cancel does not stop the rollback that follows a failure'),
  });
  letGo();
  await working;
  await goOn();
  expect(world.effects()).toEqual(['write i', 'write j', 'undo j', 'undo i']);
});

it.each([
  ['been made', 'ok'],
  ['failed, and can be retried', 'refuse'],
] as const)('a second cancel is too late to stop a rollback whose undo has %s', async (_, mode) => {
  const world = createWorld();
  world.script('undo a', mode);
  const { cancel, goOn } = await begun(world.tools, { steps: [step('write', 'a'), { wait: { event: 'go' } }] });
  expect((await cancel({ rollback: true })).outcome).toBe('cancelled');
  await goOn();
  expect((await cancel({ rollback: false })).outcome).toBe('too_late');
});
