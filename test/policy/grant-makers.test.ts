// A grant counts only while its maker could still approve the call, wherever their role comes from.
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { connect } from '../../client/index.ts';
import type { Config } from '../../core/config/settings.ts';
import { AUDIENCE, startOidc } from '../support/oidc.ts';
import { PRINCIPALS, startStack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

const world = createWorld();
const config: Config = { tools: world.tools };
const [stack, provider] = await Promise.all([startStack(config), startOidc({})]);
afterAll(() => stack.stop().finally(provider.stop));
beforeEach(() => stack.restart());
const [ann, shop] = [stack.as('ann'), stack.as('shop')];

const termsFor = (name: string, user = 'uma') => ({
  tool: 'send',
  user,
  scope: { parameters: { name } },
  expires_in: '1d',
});
const withRoles = (id: string, roles: string[]) =>
  PRINCIPALS.map((each) => (each.id === id ? { ...each, roles } : each));
let calls = 0;

const submit = (name: string, user = 'uma') =>
  shop.submit({ user, apply: true, plan: { steps: [step('send', name, { parameters: { note: `${++calls}` } })] } });

/** Whether a call went out with nobody asked, and the status of the grant that should cover it. */
async function tryOut(name: string, user = 'uma') {
  const before = world.effects(name).length;
  await shop.waitForRequest((await submit(name, user)).id);
  const grant = (await ann.grants({ user })).items.find(({ scope }) => JSON.stringify(scope).includes(`"${name}"`));
  return [world.effects(name).length > before, grant?.status];
}
const [COVERS, SUSPENDED] = [
  [true, 'active'],
  [false, 'suspended'],
];

describe("a principal's grant", () => {
  test('stops when they lose the role, and when they are removed', async () => {
    await stack.as('bob').grant(termsFor('bobs'));
    expect(await tryOut('bobs')).toEqual(COVERS);
    for (const principals of [withRoles('bob', ['requester']), PRINCIPALS.filter(({ id }) => id !== 'bob')]) {
      await stack.restart({ ...config, principals });
      expect(await tryOut('bobs')).toEqual(SUSPENDED);
    }
  });

  test('does not carry a staged call past the loss', async () => {
    const policy = { cancel_window: '1h' };
    await stack.restart({ ...config, policy });
    await stack.as('bob').grant(termsFor('staged'));
    const { id } = await submit('staged');
    await expect.poll(async () => (await ann.task(id)).status).toBe('staged');
    await stack.restart({ ...config, policy, principals: withRoles('bob', []) });
    await ann.release(id, { step: 'staged' });
    expect([(await ann.waitForRequest(id))?.kind, world.effects('staged')]).toEqual(['confirm', []]);
  });

  test('for their own calls needs no role, but ends with their access', async () => {
    await stack.as('uma').grant(termsFor('own'));
    await stack.restart({ ...config, principals: withRoles('uma', []) });
    expect(await tryOut('own')).toEqual(COVERS);
    await stack.restart({ ...config, principals: PRINCIPALS.filter(({ id }) => id !== 'uma') });
    expect(await tryOut('own')).toEqual(SUSPENDED);
  });

  test('stops with the role that a rule names, whatever other roles they keep', async () => {
    const policy = { rules: [{ id: 'law', match: { parameters: { name: 'legal' } }, approvers: { role: 'legal' } }] };
    await stack.restart({ ...config, policy, principals: withRoles('bob', ['approver', 'legal']) });
    await stack.as('bob').grant(termsFor('legal'));
    expect(await tryOut('legal')).toEqual(COVERS);
    await stack.restart({ ...config, policy });
    expect(await tryOut('legal')).toEqual(SUSPENDED);
  });
});

test('a grant that a program made as the person local holds', async () => {
  await stack.direct().grant(termsFor('locals'));
  expect(await tryOut('locals')).toEqual(COVERS);
});

describe('a grant that a delegate made', () => {
  test('goes by the roles in `users`', async () => {
    await stack.restart({ ...config, users: { dee: { roles: ['approver'] } } });
    await stack.as('chat').grant({ ...termsFor('listed'), on_behalf_of: 'dee' });
    await stack.as('chat').grant({ ...termsFor('unlisted', 'vic'), on_behalf_of: 'vic' });
    expect(await tryOut('listed')).toEqual(COVERS);
    await stack.restart();
    expect([await tryOut('listed'), await tryOut('unlisted', 'vic')]).toEqual([SUSPENDED, COVERS]);
  });

  test('asks a `users` function each time, and takes a failure for no role', async () => {
    let answer = async () => ({ roles: ['approver'] });
    await stack.restart({ ...config, users: (id) => (id === 'dee' ? answer() : {}) });
    await stack.as('chat').grant({ ...termsFor('asked'), on_behalf_of: 'dee' });
    expect(await tryOut('asked')).toEqual(COVERS);
    for (answer of [async () => ({ roles: [] }), () => Promise.reject(new Error('The directory is down.'))]) {
      expect(await tryOut('asked')).toEqual(SUSPENDED);
    }
  });
});

describe('a grant under a role from the identity provider', () => {
  const oidc = {
    ...provider.config,
    audience: AUDIENCE,
    id_claim: 'sub',
    person_clients: ['terminal'],
    roles: { leads: ['approver'] },
  };
  const seconds = () => Math.floor(Date.now() / 1000);
  const as = async (sub: string, roles: string[], claims: object) =>
    connect({ url: stack.url, token: await provider.sign({ sub, client_id: 'terminal', roles, ...claims }) });

  test('stops once the provider no longer gives the group, whatever an older token says', async () => {
    await stack.restart({ ...config, oidc });
    await (await as('olga', ['leads'], { iat: seconds() - 60 })).grant(termsFor('group'));
    expect(await tryOut('group')).toEqual(COVERS);
    await expect((await as('olga', [], { iat: seconds() })).tasks()).rejects.toMatchObject({ code: 'forbidden' });
    await (await as('olga', ['leads'], { iat: seconds() - 30 })).tasks();
    expect(await tryOut('group')).toEqual(SUSPENDED);
  });

  test('stops once the group no longer gives the role', async () => {
    await stack.restart({ ...config, oidc });
    await (await as('otto', ['leads'], {})).grant(termsFor('mapped'));
    await stack.restart({ ...config, oidc: { ...oidc, roles: { leads: ['auditor'] } } });
    expect(await tryOut('mapped')).toEqual(SUSPENDED);
  });

  test('stops when a sign-in would have ended, until the provider gives the role again', async () => {
    await stack.restart({ ...config, oidc: { ...oidc, session: '1s' } });
    const gone = await as('oona', ['leads'], { iat: seconds() - 60, exp: seconds() });
    await gone.grant(termsFor('left'));
    await gone.grant(termsFor('hers', 'oona'));
    await expect.poll(async () => (await ann.grants({ user: 'uma' })).items[0]?.status).toBe('suspended');
    expect([await tryOut('left'), await tryOut('hers', 'oona')]).toEqual([SUSPENDED, COVERS]);
    await (await as('oona', ['leads'], { iat: seconds() })).tasks();
    expect(await tryOut('left')).toEqual(COVERS);
  });
});
