// What is shown to a role that only a rule names, and to a person with no role.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { sql } from 'kysely';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Config } from '../../core/config/settings.ts';
import { openDatabase } from '../../runtime/storage/location.ts';
import { PRINCIPALS, startStack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

const ROLES = { fay: ['finance'], lex: ['legal'], rae: ['requester'], nobody: [] };
const world = createWorld();
const config: Config = {
  tools: world.tools,
  principals: [
    ...PRINCIPALS,
    ...Object.entries(ROLES).map(([id, roles]) => ({ id, kind: 'person' as const, roles, token: `token-of-${id}` })),
  ],
  policy: {
    rules: [
      { id: 'money', match: { tools: ['book'] }, approvers: { role: 'finance' } },
      { id: 'law', match: { tools: ['hasty'] }, approvers: { role: 'legal' } },
    ],
    limits: [
      { id: 'all', tools: ['put'], per: 'global', max_calls: 4 },
      { id: 'own', tools: ['put'], per: 'user', max_calls: 9 },
      { id: 'sends', tools: ['send'], per: 'global', max_calls: 90 },
      { id: 'visit', tools: ['traced'], per: 'session', max_calls: 9 },
    ],
    breakers: [{ id: 'puts', tools: ['put'], window: '1h', max_calls: 100 }],
    agents: { bot: { user: 'uma' } },
  },
};
const stack = await startStack(config);
afterAll(() => stack.stop());
const [ann, uma, fay, rae] = [stack.as('ann'), stack.as('uma'), stack.as('fay'), stack.as('rae')];
const NOT_FOUND = { code: 'not_found' };

async function waiting(id: string, ...tools: string[]) {
  await uma.submit({ id, apply: true, plan: { steps: tools.map((tool) => step(tool, `${id}.${tool}`)) } });
  return (await uma.waitForRequest(id))!;
}

async function listsOf(who: string, task?: string) {
  const client = stack.as(who);
  const [tasks, requests, audit] = [
    await client.tasks({ task }),
    await client.requests({ task }),
    await client.audit({ task }),
  ];
  return [
    tasks.items.map(({ id }) => id),
    requests.items.map((each) => each.task),
    audit.items.map((each) => each.task_id),
  ].map((ids) => [...new Set(ids)]);
}

describe('a role that only a rule names', () => {
  test('sees and streams a task from the time that a request is put to it, and goes on seeing it', async () => {
    const leave = new AbortController();
    const headers = { authorization: 'Bearer token-of-fay' };
    const stream = await fetch(`${stack.url}/v1/events`, { headers, signal: leave.signal });
    await waiting('unrelated', 'send');
    const first = await waiting('hers', 'send', 'read', 'book');
    await expect(fay.task('hers')).rejects.toMatchObject(NOT_FOUND);
    await uma.decide(first.id, { action: 'approve' });
    const second = (await uma.waitForRequest('hers'))!;

    let text = '';
    for await (const chunk of stream.body!.pipeThrough(new TextDecoderStream())) {
      if ((text += chunk).includes(second.id)) break;
    }
    leave.abort();
    expect(text).not.toContain('unrelated');
    expect((await fay.request(second.id)).task).toBe('hers');
    await fay.decide(second.id, { action: 'approve' });
    expect((await fay.waitForEnd('hers')).status).toBe('completed');
    expect(world.effects('hers.book')).toEqual(['book hers.book']);
    expect([await listsOf('fay'), await listsOf('lex')]).toEqual([
      [['hers'], ['hers'], ['hers']],
      [[], [], []],
    ]);
  });

  test('can neither read nor command any other task', async () => {
    const request = await waiting('other', 'send', 'read', 'book');
    const attempts = [
      () => fay.task('other'),
      () => fay.waitForRequest('other'),
      () => fay.waitForEnd('other'),
      () => fay.request(request.id),
      () => fay.decide(request.id, { action: 'reject' }),
      () => fay.cancel('other'),
      () => fay.release('other', { step: 'book' }),
      () => fay.undo('other'),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject(NOT_FOUND);
    expect(await listsOf('fay', 'other')).toEqual([[], [], []]);
    expect((await uma.task('other')).request?.id).toBe(request.id);
  });

  test('is told of no other task over MCP', async () => {
    await Promise.all([waiting('mcp-other', 'send'), waiting('mcp-hers', 'book')]);
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: 'Bearer token-of-fay' } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp?wait=0s', stack.url), { requestInit }));
    onTestFinished(() => client.close());
    const answer = async (name: string, task: string) =>
      JSON.stringify(await client.callTool({ name, arguments: { task } }));
    expect(await answer('belayer.status', 'mcp-other')).toContain('There is no such task');
    expect(await answer('belayer.cancel', 'mcp-other')).toContain('There is no such task');
    expect(await answer('belayer.status', 'mcp-hers')).toContain('waiting');
  });

  test('pages through its own tasks and those put to it, each once', async () => {
    for (const id of ['p1', 'p2', 'p3', 'p4']) {
      const [user, tool] = [id === 'p1' || id === 'p4' ? 'uma' : 'fay', id === 'p2' ? 'send' : 'book'];
      await stack.as('shop').submit({ id, user, session: 'paged', apply: true, plan: { steps: [step(tool, id)] } });
      await ann.waitForRequest(id);
    }
    const first = await fay.tasks({ session: 'paged', limit: 3 });
    const rest = await fay.tasks({ session: 'paged', limit: 3, cursor: first.next! });
    expect([[...first.items, ...rest.items].map(({ id }) => id), rest.next]).toEqual([['p4', 'p3', 'p2', 'p1'], null]);
    expect((await fay.requests({ session: 'paged' })).items.map(({ task }) => task)).toEqual(['p1', 'p2', 'p3', 'p4']);
  });

  test("sees no one else's grants, agents or use of the limits", async () => {
    await uma.grant({ tool: 'send', scope: { parameters: { name: 'x' } }, expires_in: '1h' });
    expect([(await fay.grants()).items, (await fay.agents()).items]).toEqual([[], []]);
    await expect(fay.limits({ user: 'uma' })).rejects.toMatchObject({ code: 'forbidden' });
  });

  test('keeps the requests that format 1 stored, which have no rows in the index', async () => {
    const request = await waiting('older', 'book');
    const database = await openDatabase({ data: stack.data, database: stack.postgres?.url ?? false });
    await database.write(async ({ db }) => {
      await sql`delete from task_roles`.execute(db);
      await sql`delete from meta where name = 'requests_indexed'`.execute(db);
    });
    await database.close();
    await stack.restart();

    expect([await listsOf('fay', 'older'), await listsOf('lex')]).toEqual([
      [['older'], ['older'], ['older']],
      [[], [], []],
    ]);
    expect((await fay.task('p1')).id).toBe('p1');
    await fay.decide(request.id, { action: 'approve' });
    await fay.waitForEnd('older');
    expect(world.effects('older')).toEqual(['book older.book']);
  });
});

describe('a person with no role', () => {
  const put = (who: string, name: string) => stack.as(who).call({ tool: 'put', parameters: { name } });
  const used = async (who: string, filter = {}) =>
    Object.fromEntries(
      (await stack.as(who).limits(filter)).items.map((limit) => [limit.id, [limit.used, limit.share]]),
    );

  test("sees neither others' spending under a global limit nor a breaker's counts", async () => {
    for (const name of ['a', 'b', 'c']) await put('uma', name);
    await put('rae', 'd');
    expect(await used('rae')).toMatchObject({ all: [null, null], own: ['1 call', 1 / 9] });
    expect(await used('ann')).toMatchObject({ all: ['4 calls', 1] });
    const limitOf = async (who: string, id: string) =>
      (await stack.as(who).limits()).items.find((each) => each.id === id);
    expect((await limitOf('ann', 'own'))?.fullest?.map(({ owner }) => owner)).toEqual(['uma', 'rae']);
    for (const who of ['nobody', 'rae', 'fay', 'shop']) expect((await limitOf(who, 'own'))?.fullest).toBeNull();
    expect((await limitOf('rae', 'all'))?.use).toBeNull();
    const breakerOf = async (who: string) => (await stack.as(who).breakers()).items.find(({ id }) => id === 'puts');
    for (const who of ['nobody', 'rae', 'fay']) {
      expect(await used(who)).toMatchObject({ all: [null, null] });
      expect(await breakerOf(who)).toMatchObject({ status: 'ok', calls: null, failures: null });
    }
    expect(await breakerOf('ann')).toMatchObject({ calls: 4, failures: 0 });

    const denied = await put('rae', 'e');
    expect(denied.message).toContain('would exceed the limit all');
    expect(JSON.stringify(denied)).not.toContain('already used');
    expect((await waiting('left', 'send')).limits).toEqual(['sends: at most 90 calls for everyone together']);
  });

  test("learns nothing of another's session by joining it", async () => {
    const join = async (who: string) => {
      const client = stack.as(who);
      const { id } = await client.submit({ session: 'visit', apply: true, plan: { steps: [step('traced', who)] } });
      return (await client.waitForRequest(id))?.limits;
    };
    expect(await join('uma')).toEqual(['visit: at most 9 calls for each session; 8 calls left after this']);
    expect(await used('uma', { session: 'visit' })).toMatchObject({ visit: ['1 call', 1 / 9] });
    expect(await join('rae')).toEqual(['visit: at most 9 calls for each session']);
    expect((await rae.limits({ session: 'visit' })).items.find(({ id }) => id === 'visit')?.used).toBeNull();
  });
});
