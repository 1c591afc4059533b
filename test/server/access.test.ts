// Every route against every kind of principal. The tasks are uma's, submitted by the service shop.
import { describe, expect, test } from 'vitest';
import type { Routes } from '../../client/client.ts';
import { problemDocumentSchema } from '../../client/wire.ts';
import { OPERATIONS } from '../../server/http/routes.ts';
import { browser } from './edge.ts';
import { EVERYONE, startShop, step, type Who } from './shop.ts';

const { stack, effects, send, waiting, staged, held } = await startShop();

interface Case {
  /** Who succeeds. */
  may: Who[];
  /** Who is not even told that the thing exists. Anyone else is forbidden. */
  hidden?: Who[];
  /** Makes the thing, and gives its id. */
  subject?: () => Promise<string>;
  query?: string;
  body?: object;
}

const STRANGERS: Who[] = ['vic', 'crm', 'delegate', 'bot'];
const WITH_ROLES: Who[] = ['approver', 'operator', 'auditor'];
const SERVICES: Who[] = ['shop', 'crm', 'delegate'];
const INSIDERS: Who[] = ['uma', 'shop', ...WITH_ROLES];
const STOPPERS: Who[] = ['uma', 'shop', 'approver', 'operator'];
const task = async () => (await waiting()).task;
const request = async () => (await waiting()).request;
async function set() {
  const plan = { steps: [{ id: 'both', parallel: [step('pay'), step('hold')] }] };
  const { id } = await stack.as('shop').submit({ user: 'uma', apply: true, plan });
  return { task: id, request: (await stack.as('shop').waitForRequest(id))?.id ?? '' };
}
const listening = async () =>
  (await stack.as('shop').submit({ user: 'uma', apply: true, plan: { steps: [{ wait: { event: 'back' } }] } })).id;
const terms = { tool: 'orders.pay', user: 'uma', scope: { parameters: { order: 'never' } }, expires_in: '1h' };
const grant = async () => (await stack.as('uma').grant(terms)).id;

const CASES: Record<keyof Routes, Case> = {
  submit: { may: ['uma', ...SERVICES], body: { user: 'uma', plan: { steps: [step('get')] } } },
  call: { may: ['uma', ...SERVICES], body: { user: 'uma', tool: 'orders.get', parameters: { order: 'O1' } } },
  tasks: { may: EVERYONE },
  task: { may: INSIDERS, hidden: STRANGERS, subject: task },
  events: { may: EVERYONE },
  outlook: { may: INSIDERS, hidden: STRANGERS, subject: task },
  cancel: { may: STOPPERS, hidden: STRANGERS, subject: task },
  release: { may: ['uma', 'approver'], hidden: STRANGERS, subject: staged, body: { step: 'ship' } },
  undo: { may: STOPPERS, hidden: STRANGERS, subject: held },
  sendEvent: { may: ['uma', 'shop', 'operator'], hidden: STRANGERS, subject: listening, body: { name: 'back' } },
  items: { may: INSIDERS, hidden: STRANGERS, subject: async () => (await set()).task },
  requests: { may: EVERYONE },
  request: { may: INSIDERS, hidden: STRANGERS, subject: request },
  requestItems: { may: INSIDERS, hidden: STRANGERS, subject: async () => (await set()).request },
  decide: { may: ['uma', 'approver'], hidden: STRANGERS, subject: request, body: { action: 'approve' } },
  reveal: { may: ['uma', 'approver'], hidden: STRANGERS, subject: request },
  tools: { may: EVERYONE },
  audit: { may: EVERYONE },
  verifyAudit: { may: ['operator', 'auditor'] },
  grants: { may: EVERYONE },
  grant: { may: ['uma', 'approver'], body: terms },
  revokeGrant: { may: ['uma', 'approver', 'operator'], hidden: ['shop', 'auditor', ...STRANGERS], subject: grant },
  breakers: { may: EVERYONE },
  tripBreaker: { may: ['operator'], subject: async () => 'stock' },
  resetBreaker: { may: ['operator'], subject: async () => 'stock' },
  limits: { may: ['uma', ...WITH_ROLES, ...SERVICES], query: '?user=uma' },
  agents: { may: EVERYONE },
  acceptAgent: { may: ['operator'], subject: async () => 'bot' },
  gateHealth: { may: WITH_ROLES },
};

function expected({ may, hidden = [] }: Case, who: Who | undefined): string {
  if (who === undefined) return 'unauthenticated';
  return may.includes(who) ? 'ok' : hidden.includes(who) ? 'not_found' : 'forbidden';
}

test.each(OPERATIONS)('$at', async ({ name, method, path, output, refusals }) => {
  const { may, subject, query = '', body } = CASES[name];
  // Those who may come last, so that the first of them finds the thing as it was made.
  const callers = [undefined, ...EVERYONE.filter((who) => !may.includes(who)), ...may];
  const outcomes: Record<string, string> = {};
  let id = await subject?.();
  for (const who of callers) {
    const response = await send(who, method, path.replace('{id}', id ?? '').replace('{step}', 'both') + query, body);
    if (response.ok && name === 'events') await response.body?.cancel();
    else if (response.ok) output.parse(await response.json());
    outcomes[who ?? 'nobody'] = response.ok ? 'ok' : problemDocumentSchema.parse(await response.json()).code;
    if (response.ok && method === 'POST' && who !== callers.at(-1)) id = await subject?.();
  }
  expect(outcomes).toEqual(Object.fromEntries(callers.map((who) => [who ?? 'nobody', expected(CASES[name], who)])));
  expect(!Object.values(outcomes).includes('forbidden') || refusals?.includes('forbidden')).toBe(true);
});

describe('/mcp', () => {
  async function outcomeOf(who: Who | undefined, name: string, input: object): Promise<string> {
    const response = await fetch(`${stack.url}/mcp?wait=0s&user=uma`, {
      method: 'POST',
      headers: {
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        ...(who && { authorization: `Bearer token-of-${who}` }),
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }),
    });
    if (!response.ok) return problemDocumentSchema.parse(await response.json()).code;
    const { result } = JSON.parse(/{.*}/.exec(await response.text())?.[0] ?? '');
    return result.isError ? result.structuredContent.code : 'ok';
  }

  test.each([
    ['orders.get', 'call', async () => ({ order: 'O1' })],
    ['belayer.submit_plan', 'submit', async () => ({ plan: { steps: [step('get')] } })],
    ['belayer.status', 'task', async () => ({ task: await task() })],
    ['belayer.cancel', 'cancel', async () => ({ task: await task() })],
  ] as const)('%s admits whom the route %s admits', async (name, route, inputOf) => {
    const input = await inputOf();
    for (const who of [undefined, ...EVERYONE]) {
      expect([who, await outcomeOf(who, name, input)]).toEqual([who, expected(CASES[route], who)]);
    }
  });
});

test.each(EVERYONE)('/auth makes %s by cookie just who they are by token, until they sign out', async (who) => {
  const made = await waiting('pay', `cookie-${who}`);
  const user = browser();
  const post = (path: string, body?: object) =>
    user.send(stack.url + path, {
      method: 'POST',
      headers: { origin: stack.url, 'belayer-via': 'inbox' },
      body: JSON.stringify(body),
    });
  const approve = async () => {
    const response = await post(`/v1/requests/${made.request}/decision`, { action: 'approve' });
    return response.ok ? 'ok' : problemDocumentSchema.parse(await response.json()).code;
  };

  await user.signIn(stack.url, `token-of-${who}`);
  const session = await user.session(stack.url);
  expect(session).toMatchObject({ principal: { id: who } });
  expect(session).toEqual(await (await send(who, 'GET', '/auth/session')).json());
  expect(await approve()).toBe(expected(CASES.decide, who));
  const mayDecide = CASES.decide.may.includes(who);
  if (mayDecide) await stack.as('uma').waitForEnd(made.task);
  expect(effects.filter((effect) => effect === `pay cookie-${who}`)).toHaveLength(Number(mayDecide));

  await post('/auth/sign-out');
  expect([(await user.session(stack.url)).principal, await approve()]).toEqual([null, 'unauthenticated']);
});

describe("one user's task", () => {
  test.each(STRANGERS)('is in none of the lists of %s, whatever the filter', async (who) => {
    const id = await task();
    const granted = await grant();
    const lists = ['tasks', 'requests', 'audit'].flatMap((list) =>
      ['', `&task=${id}`, '&user=uma', `&session=${id}`].map((filter) => `/v1/${list}?limit=1000${filter}`),
    );
    for (const path of [...lists, '/v1/grants', '/v1/grants?user=uma']) {
      const [own, other] = await Promise.all(['uma', who].map(async (each) => (await send(each, 'GET', path)).text()));
      const marker = path.includes('grants') ? granted : id;
      expect([path, own?.includes(marker), other?.includes(marker)]).toEqual([path, true, false]);
    }
  });

  test('looks to a stranger just like one that does not exist', async () => {
    const made = await waiting();
    const answer = async (path: string) => (await send('vic', 'GET', path)).text();
    expect(await answer(`/v1/tasks/${made.task}?after=0`)).toBe(await answer('/v1/tasks/nothing?after=0'));
    expect(await answer(`/v1/requests/${made.request}`)).toBe(await answer('/v1/requests/nothing'));
  });

  test('is not given to a stranger who submits the same id and content', async () => {
    const submission = { id: 'twice', user: 'uma', plan: { steps: [step('get', 'MARKER')] } };
    const call = { id: 'twice-called', user: 'uma', tool: 'orders.get', parameters: { order: 'MARKER' } };
    await Promise.all([stack.as('shop').submit(submission), stack.as('shop').call(call)]);
    await expect(stack.as('crm').submit(submission)).rejects.toMatchObject({ code: 'id_conflict' });
    await expect(stack.as('crm').call(call)).rejects.toMatchObject({ code: 'id_conflict' });
  });

  test("is not in a stranger's stream", async () => {
    const leave = new AbortController();
    const response = await send('vic', 'GET', '/v1/events', undefined, leave.signal);
    const hers = await task();
    await stack.as('vic').submit({ id: 'his-own', plan: { steps: [step('get')] } });
    let text = '';
    for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      if ((text += chunk).includes('his-own')) break;
    }
    leave.abort();
    expect([text.includes('his-own'), text.includes(hers)]).toEqual([true, false]);
  });

  test('is decided by a delegate for her, and for nobody else, and by no other service', async () => {
    const made = await waiting('pay', 'delegated');
    const approve = (who: Who, user: string) =>
      stack.as(who).decide(made.request, { action: 'approve', on_behalf_of: user });
    await expect(approve('shop', 'uma')).rejects.toMatchObject({ code: 'forbidden' });
    await expect(approve('bot', 'uma')).rejects.toMatchObject({ code: 'forbidden' });
    await expect(approve('delegate', 'vic')).rejects.toMatchObject({ code: 'not_found' });
    await expect(approve('delegate', 'belayer')).rejects.toThrow('belayer is not a person');
    await approve('delegate', 'uma');
    await stack.as('uma').waitForEnd(made.task);
    expect(effects.filter((effect) => effect === 'pay delegated')).toHaveLength(1);
  });
});

test('GET and HEAD change nothing, even signed in', async () => {
  const made = await waiting('pay', 'scanned');
  const before = await stack.as('uma').task(made.task);
  for (const { path } of OPERATIONS.filter(({ name }) => name !== 'events')) {
    const address = path.replace('{id}', path.includes('requests') ? made.request : made.task);
    for (const method of ['GET', 'HEAD']) {
      for (const query of ['', '?action=approve']) await (await send('uma', method, address + query)).text();
    }
  }
  expect(await stack.as('uma').task(made.task)).toEqual(before);
  expect(effects).not.toContain('pay scanned');
});
