// Making a grant: what its scope keeps, which scopes are refused, and what a repeat does.
import { afterAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import type { JsonObject } from '../../core/values/json.ts';
import { defineTool, type Config } from '../../index.ts';
import { activeGrants } from '../../ledger/policy/grants.ts';
import { ledgerAt } from '../ledger/ledgers.ts';
import { KEY } from '../support/principals.ts';
import { startStack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

const world = createWorld();
const charged: string[] = [];
const base = { description: 'A test tool', effect: 'irreversible' } as const;
const charge = defineTool({
  ...base,
  name: 'charge',
  input: z.object({
    order: z.string(),
    card: z.string().optional(),
    pin: z.string().optional(),
    billing: z.object({ cvc: z.int(), city: z.string() }).optional(),
    speed: z.enum(['slow', 'fast']).optional(),
    tags: z.array(z.string()).min(2).optional(),
    lines: z.array(z.object({ sku: z.string(), count: z.int() })).optional(),
    'x.y': z.string().nullable().optional(),
  }),
  sensitive: ['pin'],
  apply: ({ order }) => charged.push(order),
});
const wipe = defineTool({ ...base, name: 'wipe', tier: 4, input: z.object({ name: z.string() }), apply: () => null });
const config: Config = {
  tools: [...world.tools, charge, wipe],
  policy: {
    rules: [
      { id: 'never', match: { parameters: { name: 'banned' } }, action: 'deny' },
      { id: 'pair', match: { tools: ['pay'], amount_over: '30.00 USD' }, approvers: { quorum: 2 } },
    ],
  },
};
const stack = await startStack(config);
afterAll(() => stack.stop());
const [ann, uma] = [stack.as('ann'), stack.as('uma')];

/** Null if it ran with nobody asked. */
async function requestFor(tool: string, parameters: JsonObject) {
  return uma.waitForRequest((await uma.submit({ apply: true, plan: { steps: [{ tool, parameters }] } })).id);
}

describe('"always allow"', () => {
  test.each([
    ['card', '4242424242424242', '4000000000024242'],
    ['pin', 'open-sesame', 'open-barley'],
    ['billing', { cvc: 123, city: 'Bern' }, { cvc: 321, city: 'Bern' }],
  ])('keeps the masked %s in its scope, and neither shows nor stores it', async (name, same, other) => {
    const request = (await requestFor('charge', { order: `${name}-1`, [name]: same }))!;
    const scope = { parameters: { [name]: request.items[0]!.parameters[name]! } };
    expect(JSON.stringify(scope)).toContain('[masked:');
    await uma.decide(request.id, { action: 'approve', grant: { scope, expires_in: '1h' } });
    await uma.waitForEnd(request.task);

    expect(await requestFor('charge', { order: `${name}-2`, [name]: same })).toBeNull();
    const asked = await requestFor('charge', { order: `${name}-3`, [name]: other });
    expect(asked?.items[0]?.parameters[name]).toEqual(scope.parameters[name]);
    expect(await requestFor('charge', { order: `${name}-4` })).not.toBeNull();
    expect(charged.filter((order) => order.startsWith(name))).toEqual([`${name}-1`, `${name}-2`]);

    const [grant] = (await ann.grants({ tool: 'charge' })).items;
    expect(grant?.scope).toEqual(scope);
    const place = stack.postgres ? { database: stack.postgres.url, key: KEY } : { database: false as const };
    const ledger = await ledgerAt({ data: stack.data, ...place }, config);
    const stored = await ledger.database.read(({ db }) => activeGrants(ledger, db, 'uma', 'charge', 0));
    expect(stored.at(-1)?.scope).toEqual(scope);
    expect(JSON.stringify(stored)).not.toContain(JSON.stringify(same));
  });

  test('takes no mask that the request did not show, nor a fact that the call lacks, and leaves the request open', async () => {
    const request = (await requestFor('charge', { order: 'odd', card: '5555555555554444' }))!;
    const mail = (await requestFor('send', { name: 'odd' }))!;
    for (const [{ id }, scope, words] of [
      [request, { parameters: { card: '[masked:card:1111]' } }, 'holds a mask'],
      [request, { parameters: { pin: '[masked:secret]' } }, 'holds a mask'],
      [mail, { paths: ['docs/**'] }, 'tells policy of no paths'],
    ] as [{ id: string }, JsonObject, string][]) {
      await expect(uma.decide(id, { action: 'approve', grant: { scope, expires_in: '1h' } })).rejects.toMatchObject({
        code: 'invalid_grant',
        problems: [{ message: expect.stringContaining(words) }],
      });
      expect((await uma.request(id)).status).toBe('open');
    }
  });
});

describe('a scope', () => {
  const named = { parameters: { name: 'a' } };
  const grant = (tool: string, scope: JsonObject) => ann.grant({ tool, user: 'vic', scope, expires_in: '1h' });

  test.each<[string, JsonObject, string, string]>([
    ['charge', { parameters: { oder: 'a' } }, 'scope.parameters.oder', 'Did you mean "order"?'],
    ['charge', { parameters: { 'billing.town': 'a' } }, 'scope.parameters.billing.town', 'no field "town"'],
    ['charge', { parameters: { lines: { code: 'a' } } }, 'scope.parameters.lines.code', 'no field "code"'],
    ['charge', { parameters: { order: 7 } }, 'scope.parameters.order', 'expected string'],
    ['charge', { parameters: { order: [] } }, 'scope.parameters.order', 'expected string'],
    ['charge', { parameters: { order: { id: 'a' } } }, 'scope.parameters.order', 'expected string'],
    ['charge', { parameters: { speed: ['quick', 'soon'] } }, 'scope.parameters.speed', 'fast'],
    ['charge', { paths: ['docs/**'] }, 'scope.paths', 'no paths'],
    ['charge', { recipients: ['a@example.com'] }, 'scope.recipients', 'no recipients'],
    ['charge', { amount_up_to: '5.00 USD' }, 'scope.amount_up_to', 'no amount'],
    ['book', { ...named, external: true }, 'scope.external', 'no facts'],
    ['send', { paths: ['../docs/**'] }, 'scope.paths', 'outside'],
    ['send', { ...named, tools: ['pay'] }, 'scope.tools', 'rules out every call'],
    ['send', { ...named, effects: ['write'] }, 'scope.effects', 'rules out every call'],
    ['send', { ...named, categories: ['refund'] }, 'scope.categories', 'rules out every call'],
    ['send', { ...named, users: ['uma'] }, 'scope.users', 'rules out every call'],
    ['send', { ...named, bulk: true }, 'scope', 'tier 4'],
    ['send', { parameters: { name: 'banned' } }, 'scope', 'The rule never denies'],
    ['send', { amount_over: '9.00 USD', amount_up_to: '9.00 USD' }, 'scope.amount_over', 'No amount'],
    ['send', { amount_over: '60.00 USD', amount_up_to: '90.00 USD' }, 'scope', 'tier 4'],
    ['send', { amount_up_to: '5.00 EUR' }, 'scope', 'no thresholds for EUR'],
    ['wipe', named, 'scope', 'tier 4'],
  ])('is refused for %s with %j, which no call could meet', async (tool, scope, path, words) => {
    const refused = await grant(tool, scope).catch((error: unknown) => error);
    expect(refused).toMatchObject({ code: 'invalid_grant', problems: [{ path, remedy: expect.any(String) }] });
    expect(JSON.stringify((refused as { problems: object }).problems)).toContain(JSON.stringify(words).slice(1, -1));
  });

  test('is refused if every call in it needs more than its maker', async () => {
    const scope = { amount_over: '30.00 USD', amount_up_to: '40.00 USD' };
    await expect(grant('pay', scope)).rejects.toMatchObject({ code: 'forbidden' });
  });

  test.each<[string, JsonObject]>([
    ['charge', { parameters: { tags: 'a', speed: ['quick', 'fast'], 'billing.city': 'Bern', 'x.y': null } }],
    ['charge', { parameters: { tags: ['a'], billing: { city: 'Bern' }, lines: { sku: 'a' }, 'lines.1.count': 2 } }],
    ['send', { parameters: { name: ['banned', 'a'] }, tools: ['s*'], external: false }],
    ['pay', { amount_up_to: ['900.00 USD', '5.00 EUR'] }],
    ['write', named],
  ])('is taken for %s with %j, which some call could meet', async (tool, scope) => {
    expect((await grant(tool, scope)).status).toBe('active');
  });
});

describe('a grant that is sent again', () => {
  const termsFor = (name: string) => ({ tool: 'send', scope: { parameters: { name } }, expires_in: '1h', max_uses: 1 });

  test('is made once, even at the same time or after its use', async () => {
    const terms = termsFor('twice');
    const made = await Promise.all([uma.grant(terms), uma.grant(terms), uma.grant(terms)]);
    const send = (note: string) =>
      uma.submit({ apply: true, plan: { steps: [step('send', 'twice', { parameters: { note } })] } });
    await uma.waitForEnd((await send('first')).id);
    const last = await uma.grant(terms);
    expect([new Set([...made, last].map(({ id }) => id)).size, last.status]).toEqual([1, 'used_up']);
    expect(await uma.waitForRequest((await send('second')).id)).not.toBeNull();
    expect(world.effects('twice')).toEqual(['send twice']);
    expect((await ann.audit({ limit: 1000 })).items.filter(({ subject }) => subject === last.id)).toHaveLength(1);
  });

  test('is a new one with other terms, another maker or its own id, or after a revocation', async () => {
    const terms = { ...termsFor('anew'), user: 'uma' };
    const first = await uma.grant(terms);
    await uma.revokeGrant(first.id);
    const others = [
      await uma.grant(terms),
      await ann.grant(terms),
      await uma.grant({ ...terms, max_uses: 2 }),
      await uma.grant({ ...terms, expires_in: '2h' }),
      await uma.grant({ ...terms, id: 'own' }),
    ];
    expect(new Set([first, ...others].map(({ id }) => id)).size).toBe(6);
  });

  test('under its id does not come back after a revocation, and the id is for no other', async () => {
    const terms = { ...termsFor('named'), id: 'named' };
    await uma.revokeGrant((await uma.grant(terms)).id);
    expect(await uma.grant(terms)).toMatchObject({ id: 'named', status: 'revoked' });
    await expect(uma.grant({ ...terms, max_uses: 2 })).rejects.toMatchObject({ code: 'id_conflict' });
    await expect(ann.grant(terms)).rejects.toMatchObject({ code: 'id_conflict' });
  });
});
