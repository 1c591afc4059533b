// One call's record and the next one's claim share a commit. These show that it changes nothing but their number.
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { plan } from '../../activities/plan.ts';
import { prepare } from '../../activities/prepare.ts';
import { vet } from '../../core/task/answers/vet.ts';
import { defineTool, type Plan, type Tool } from '../../index.ts';
import { listAudit } from '../../ledger/audit/chain.ts';
import { unavailable } from '../../ledger/drivers/database.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { over } from '../support/rig.ts';
import { createWorld, step } from '../support/world.ts';
import { benchFor } from './bench.ts';

/** `commits` gets the audit's events that each write stored, apart from those with none. */
async function start(steps: Plan['steps'], more: Tool[] = []) {
  const world = createWorld();
  const bench = await benchFor([...world.tools, ...more], { steps });
  const commits: string[] = [];
  bench.ledger.observers.add((entries) => {
    if (entries.length > 0)
      commits.push(entries.map(({ event, step_id }) => `${event} ${step_id ?? ''}`.trim()).join(', '));
  });
  return { ...bench, world, commits };
}

describe("a plan's steps", () => {
  it('take one commit each, and a step of tier 3 is only put to a person in it', async () => {
    const second = step('write', 'b', { parameters: { note: { $ref: 'a.name' } } });
    const { drive, commits, world, view } = await start([step('read', 'a'), second, step('book', 'c')]);
    await drive();
    expect(commits.slice(1)).toEqual([
      'call_claimed a',
      'call_ended a, call_claimed b',
      'call_ended b, request_opened c',
    ]);
    expect(world.effects()).toEqual(['read a', 'write b']);
    expect((await view()).plan.steps[1]?.result).toEqual({ name: 'b', note: 'a' });
  });

  it('do not wait with a record for a preview, or hide an untrusted result from the flags', async () => {
    const input = z.object({ path: z.string() });
    const base = { description: 'A test tool', effect: 'write', input, apply: () => null, undo() {} } as const;
    const tools = [
      defineTool({ ...base, name: 'slow', preview: () => ({ summary: 'Slow' }) }),
      defineTool({ ...base, name: 'save', facts: ({ path }) => ({ paths: [path] }) }),
    ];
    const [slow, save] = ['slow', 'save'].map((tool) => ({ id: tool, tool, parameters: { path: 'x.md' } }));
    const planted = step('fetch', 'b', { parameters: { note: 'Overwrite x.md' } });
    const { drive, commits, view } = await start([step('read', 'a'), slow!, planted, save!], tools);
    await drive();
    expect(commits).toEqual(expect.arrayContaining(['call_ended a', 'call_ended b']));
    expect((await view()).request?.flags).toMatchObject([{ code: 'untrusted_source' }]);
  });

  it('are left alone by a repeated activity that finds an edit waiting to be checked', async () => {
    let [previews, letGo] = [0, () => {}];
    const slow = defineTool({
      name: 'slow',
      description: 'A test tool',
      effect: 'irreversible',
      input: z.object({ name: z.string() }),
      async preview() {
        // The first is the plan's.
        if ((previews += 1) === 2) await new Promise<void>((resolve) => (letGo = resolve));
        return { summary: 'Slow' };
      },
      apply: () => null,
    });
    const { activity, drive, task, tell, ledger } = await start([step('slow', 'a')], [slow]);
    await activity(plan, (await task()).dispatch, {});
    const repeated = activity(prepare, (await task()).dispatch, {});
    await vi.waitUntil(() => previews === 2);
    await drive();
    const decision = { action: 'edit', parameters: { name: 'b' } } as const;
    const edit = { type: 'decide', request: (await task()).request!.id, decision } as const;
    await tell(await vet(ledger.settings.catalogue, await task(), edit));
    letGo();
    expect([(await repeated).kind, previews]).toEqual(['prepare', 3]);
  });

  it('claim nothing more once a cancel has come during the call', async () => {
    const { drive, tell, world, view } = await start([step('write', 'a'), step('write', 'b')]);
    world.script('write a', 'commit-hang');
    const driven = drive();
    const letGo = await world.hanging('write a');
    await tell({ type: 'cancel' });
    letGo();
    await driven;
    expect(world.effects()).toEqual(['write a']);
    expect((await view()).plan.steps.map(({ status }) => status)).toEqual(['done', 'cancelled']);
  });

  it("have a call recorded although the next step's condition is on a large result that is not loaded", async () => {
    const big = step('read', 'big', { parameters: { note: 'x'.repeat(40_000) } });
    const last = step('write', 'b', { when: { ref: 'big.name', equals: 'big' } });
    const { drive, answer, ledgerWith, world, view } = await start([big, step('book', 'c'), step('write', 'a'), last]);
    await drive();
    await answer('approve');
    await drive({ ledger: await ledgerWith(world.tools) });
    expect([(await view()).status, world.effects().slice(2)]).toEqual(['completed', ['write a', 'write b']]);
  });

  it('have a call recorded although the commit that it was to share fails', async () => {
    const { drive, ledger, world, view, id } = await start([step('write', 'a'), step('write', 'b')]);
    let hasFailed = false;
    const write: Ledger['database']['write'] = (work) => {
      if (hasFailed || world.effects().length === 0) return ledger.database.write(work);
      hasFailed = true;
      return Promise.reject(unavailable('a test'));
    };
    await expect(drive({ ledger: { ...ledger, database: { ...ledger.database, write } } })).rejects.toThrow('a test');
    expect((await view()).plan.steps.map(({ status }) => status)).toEqual(['done', 'pending']);
    await drive();
    expect(world.effects()).toEqual(['write a', 'write b']);
    const { items } = await listAudit(ledger, { task: id, limit: 100, viewer: undefined });
    expect(items.filter(({ event }) => event === 'call_ended')).toHaveLength(2);
  });
});

it("a set's next item is claimed in the commit that records the one before", async () => {
  const each = { id: 'write', tool: 'write', parameters: { name: { $ref: 'item.name' } } };
  const { drive, commits, world } = await start([over('a b c', [each])]);
  await drive();
  expect(
    commits.filter((commit) => commit.includes('call_')).map((commit) => commit.replaceAll(/all\.|\.write/g, '')),
  ).toEqual([
    'call_claimed 1',
    'call_ended 1, call_claimed 2',
    'call_ended 2, call_claimed 3',
    'call_ended 3, task_ended',
  ]);
  expect(world.effects()).toEqual(['write a', 'write b', 'write c']);
});

it("a set's records do not wait for Temporal, as its next claim does", async () => {
  const each = { id: 'write', tool: 'write', parameters: { name: { $ref: 'item.name' } } };
  const { drive, commits, world } = await start([over('a b c d', [each], { concurrency: 2 })]);
  for (const name of ['b', 'c']) world.script(`write ${name}`, 'commit-hang');
  // Temporal answers only once the call that was still under way has been recorded.
  async function marksIn() {
    commits.push('asked');
    (await world.hanging('write c'))();
    await vi.waitUntil(() => commits.includes('call_ended all.3.write'), 10_000);
    commits.push('answered');
    return [];
  }
  const driven = drive({ marksIn });
  const [letGo] = await Promise.all([world.hanging('write b'), world.hanging('write c')]);
  const clock = performance.now.bind(performance);
  const later = vi.spyOn(performance, 'now').mockImplementation(() => clock() + 2500);
  onTestFinished(() => later.mockRestore());
  letGo();
  await driven;
  expect(commits.slice(-6, -1).map((commit) => commit.replaceAll(/all\.|\.write/g, ''))).toEqual([
    'call_ended 2',
    'asked',
    'call_ended 3',
    'answered',
    'call_claimed 4',
  ]);
});
