import { sql } from 'kysely';
import { afterAll, expect, test } from 'vitest';
import type { Policy } from '../../index.ts';
import { powersIn } from '../../ledger/policy/agents.ts';
import { databaseAt, ledgerAt } from '../ledger/ledgers.ts';
import { loadSqlite } from '../release/dumps.ts';
import { fixture } from '../release/formats.ts';
import { folderWith } from '../support/folder.ts';
import { KEY } from '../support/principals.ts';
import { PRINCIPALS, startStack } from '../support/stack.ts';
import { createWorld } from '../support/world.ts';

const world = createWorld();
const MANIFESTS: NonNullable<Policy['agents']> = {
  narrow: { tools: ['read', 'write'], autonomy: 'write', user: 'uma' },
  wide: { autonomy: 'write' },
  empty: {},
};
const IDS = Object.keys(MANIFESTS);
const principals = [...PRINCIPALS, ...IDS.map((id) => ({ id, kind: 'agent' as const, token: `token-of-${id}` }))];
const configWith = (agents: Policy['agents']) => ({ tools: world.tools, principals, policy: { agents } });
const stack = await startStack(configWith({ ...MANIFESTS, unlisted: { tools: ['read'] } }));
afterAll(() => stack.stop());

const ann = stack.as('ann');
const viewOf = async (agent: string) => (await ann.agents()).items.find(({ id }) => id === agent);
const read = async (by: string, name: string, more = {}) =>
  (await stack.as(by).call({ tool: 'read', parameters: { name }, ...more })).status;

test.each(IDS)(
  'the agent %s has no tools once its manifest is deleted, and nothing waits to be accepted',
  async (id) => {
    await stack.restart(configWith({}));
    expect(await viewOf(id)).toMatchObject({ tools: [], widenings: [], user: MANIFESTS[id]?.user ?? id });
    expect((await ann.acceptAgent(id)).tools).toEqual([]);
    expect([(await stack.as(id).tools()).items, await read(id, id), world.effects(id)]).toEqual([[], 'refused', []]);
  },
);

test('a service cannot submit under a deleted manifest either', async () => {
  await stack.restart(configWith({}));
  expect([await read('shop', 'unlisted', { agent: 'unlisted' }), world.effects('unlisted')]).toEqual(['refused', []]);
});

test('an agent that never had a manifest still reads', async () => {
  await stack.restart(configWith({}));
  expect(await read('bot', 'never')).toBe('done');
});

test('a manifest that is put back waits for an operator', async () => {
  await stack.restart(configWith({}));
  await stack.restart(configWith(MANIFESTS));
  expect(await viewOf('narrow')).toMatchObject({
    tools: [],
    widenings: expect.arrayContaining(['the tools read, write']),
  });
  await ann.acceptAgent('narrow');
  expect(await read('narrow', 'back')).toBe('done');
});

test('a manifest that format 1 stored counts as deleted, unlike the default of an agent that had none', async () => {
  const place = { data: folderWith(), database: false as const, key: KEY };
  loadSqlite(`${place.data}/ledger.db`, fixture('format-1/sqlite.sql'));
  const manifest = '{"autonomy":"write","tools":["read"],"plan_review":"require"}';
  await (
    await databaseAt(place)
  ).write(({ db }) => sql`insert into agents values ('old', ${manifest}, null)`.execute(db));
  const ledger = await ledgerAt(place, configWith({}));
  const toolsOf = async (id: string) => (await ledger.database.read(({ db }) => powersIn(ledger, db, id))).tools.flat();
  expect([await toolsOf('old'), await toolsOf('bot')]).toEqual([[], ['*', '*']]);
});
