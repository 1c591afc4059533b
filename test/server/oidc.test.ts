import { generateKeyPair, UnsecuredJWT } from 'jose';
import { afterAll, describe, expect, test } from 'vitest';
import { checkConfig, type Config } from '../../core/config/settings.ts';
import type { BelayerError } from '../../core/errors/refusal.ts';
import { groupsOf } from '../../ledger/access/people.ts';
import { promptForAnotherAccount } from '../../server/auth/dialects.ts';
import { AUDIENCE, startOidc } from '../support/oidc.ts';
import { asBearer, browser, copyOf, startEdge } from './edge.ts';
import { failureAfter, signIn, toCallback } from './sign-in-flow.ts';

const provider = await startOidc({
  ann: { roles: ['approver', 'wiki-admin'], email: 'ann@example.com', email_verified: true },
  bob: { realm_access: { roles: ['staff', 'payments'] } },
  eve: { roles: ['approver'], email: 'ann@example.com', email_verified: false },
  shop: { roles: ['approver'] },
  'odd/id': { roles: ['approver'] },
  stranger: {},
});
afterAll(() => provider.stop());

const principals: Config['principals'] = [
  { id: 'shop', kind: 'service', roles: ['delegate'], token: 'shop-token' },
  { id: 'bot', kind: 'agent', roles: ['approver'] },
];

async function start(oidc: Partial<Config['oidc']> = {}) {
  return (await startEdge({ principals, oidc: { ...provider.config, ...oidc } })).url;
}

describe('signing in with the provider', () => {
  test('gives the roles in the claims, and returns to the page that was open', async () => {
    const url = await start();
    const { user, location } = await signIn(url, 'ann', `?return_to=${encodeURIComponent('#/requests/R1')}`);
    expect(location).toBe(`${url}/#/requests/R1`);
    expect(await user.session(url)).toEqual({
      principal: { id: 'ann', kind: 'person', roles: ['approver'], has_totp: false, method: 'oidc' },
      oidc: true,
      temporal_ui: null,
    });
    expect(await user.actor(url)).not.toHaveProperty('authenticatedAt');
  });

  test.each(['https://example.com/', '//example.com', '/\r\nx: y'])('never returns to %j', async (target) => {
    const url = await start();
    const { location } = await signIn(url, 'ann', `?return_to=${encodeURIComponent(target)}`);
    expect(location?.split('#')[0]).toBe(`${url}/`);
  });

  test('maps groups to roles, under the config of the day', async () => {
    const claim = { roles_claim: 'realm_access.roles' };
    const url = await start({ ...claim, roles: { staff: [], payments: ['approver', 'auditor'] } });
    const { user } = await signIn(url, 'bob');
    expect((await user.actor(url)).roles).toEqual(['approver', 'auditor']);
    expect((await user.actor(await start({ ...claim, roles: { staff: [] } }))).roles).toEqual([]);
    expect((await user.actor(await start({ ...claim, roles: {} }))).code).toBe('unauthenticated');
  });

  test.each([
    ['stranger', {}, 'stranger has no access'],
    ['shop', {}, 'belongs to a program'],
    ['odd/id', {}, 'no valid id'],
    ['eve', { id_claim: 'email' }, 'is verified'],
    ['nobody', {}, 'access_denied'],
    ['ann', { client_secret: 'wrong' }, 'invalid_client'],
  ])('refuses %s with %j, and says why', async (login, oidc, reason) => {
    const url = await start(oidc);
    const { user, page, location } = await signIn(url, login, '?return_to=/requests/R1');
    expect([page, location]).toEqual([expect.stringContaining(reason), `${url}/?sign-in=failed#/requests/R1`]);
    expect((await user.session(url)).principal).toBeNull();
  });

  test('admits everyone only when told to, and takes a verified address as the id', async () => {
    const open = await start({ admit_everyone: true });
    expect(await (await signIn(open, 'stranger')).user.actor(open)).toMatchObject({ id: 'stranger', roles: [] });
    const byMail = await start({ id_claim: 'email' });
    expect((await (await signIn(byMail, 'ann')).user.actor(byMail)).id).toBe('ann@example.com');
  });

  test('works only in the browser that began it, and once', async () => {
    const url = await start();
    const [ann, other] = [browser(), browser()];
    const callback = await toCallback(ann, `${url}/auth/oidc`, 'ann');
    await other.send(`${url}/auth/oidc`);
    expect(await failureAfter(other, await other.send(callback))).toContain('another tab or browser');
    const copy = copyOf(ann);
    expect(await failureAfter(ann, await ann.send(callback))).toBe('');
    expect(await failureAfter(copy, await copy.send(callback))).toContain('invalid_grant');
    for (const refused of [other, copy]) expect((await refused.session(url)).principal).toBeNull();
  });

  test.each([
    ['access_denied', 'turned you away'],
    ['Ring 555-0100', 'an error of its own'],
  ])('repeats no words that came in the address with the error %j', async (error, said) => {
    const [url, user] = [await start(), browser()];
    const callback = new URL(await toCallback(user, `${url}/auth/oidc`, 'nobody'));
    callback.searchParams.set('error', error);
    callback.searchParams.set('error_description', 'Ring 555-0100');
    const page = await failureAfter(user, await user.send(callback.href));
    expect([page.includes(said), page.includes('555')]).toEqual([true, false]);
  });

  test.each([
    ['https://accounts.google.com', undefined, 'select_account'],
    ['https://id.example.com', ['login', 'select_account'], 'select_account'],
    ['https://id.example.com', ['login', 'consent'], 'login'],
    ['https://id.example.com', undefined, 'login'],
  ])('for another account, asks %s with the prompts %j for %s', (issuer, supported, prompt) => {
    expect(promptForAnotherAccount(issuer, supported)).toBe(prompt);
  });

  test('re-authentication makes the provider ask again, and records when', async () => {
    const url = await start();
    const { user } = await signIn(url, 'ann');
    const [asked, before] = [provider.logins.length, Date.now()];
    await signIn(url, 'ann', '', user);
    expect(provider.logins).toHaveLength(asked);
    await signIn(url, 'ann', '?reauth=1', user);
    expect(provider.logins).toHaveLength(asked + 1);
    expect((await user.actor(url)).authenticatedAt).toBeGreaterThan(before - 1000);
  });

  test('a sign-out ends a copy of the cookie, also one from before a re-authentication', async () => {
    const url = await start();
    const { user } = await signIn(url, 'ann');
    const before = copyOf(user);
    const callback = await toCallback(user, `${url}/auth/oidc?reauth=1`, 'ann');
    // A browser sends no strict cookie with a redirect from another site.
    for (const name of user.cookies.keys()) if (name.startsWith('belayer-session')) user.cookies.delete(name);
    await user.send(callback);
    const after = copyOf(user);
    await user.send(`${url}/auth/sign-out`, { method: 'POST' });
    for (const copy of [before, after]) expect((await copy.actor(url)).code).toBe('unauthenticated');
  });

  test("stores the person's groups, for the grants that they make", async () => {
    const { url, database } = await startEdge({ oidc: provider.config });
    await signIn(url, 'ann');
    const groupsAfter = (ms: number) =>
      database.read(({ db }) => groupsOf(db, 'ann', provider.issuer, Date.now() + ms));
    expect(await groupsAfter(0)).toEqual({ groups: ['approver'], isCurrent: true });
    expect(await groupsAfter(8 * 3_600_000)).toMatchObject({ isCurrent: false });
  });

  test('re-authentication fails if the demand is taken out of the address', async () => {
    const url = await start();
    const { user } = await signIn(url, 'ann');
    const strip = (address: string) => address.replaceAll(/&(prompt|max_age)=\w+/g, '');
    const response = await user.send(await toCallback(user, `${url}/auth/oidc?reauth=1`, 'ann', strip));
    expect(await failureAfter(user, response)).toContain('did not authenticate you again');
    expect(await user.actor(url)).not.toHaveProperty('authenticatedAt');
  });

  test('behind a proxy, comes back by the public URL', async () => {
    const publicUrl = 'https://belayer.example.com';
    const { url } = await startEdge({ oidc: provider.config }, { publicUrl });
    const user = browser();
    const callback = await toCallback(user, `${url}/auth/oidc`, 'ann');
    expect(callback).toMatch(`${publicUrl}/auth/oidc/callback?`);
    expect((await user.send(callback.replace(publicUrl, url))).headers.get('location')).toBe(`${publicUrl}/#/`);
  });

  test('a provider that is down stops sign-ins, but not tokens', async () => {
    const gone = await startOidc({});
    gone.stop();
    const url = await start({ issuer: gone.issuer, audience: AUDIENCE });
    const user = browser();
    const response = await user.send(`${url}/auth/oidc?return_to=/tasks/T`);
    expect(response.headers.get('location')).toBe(`${url}/?sign-in=failed#/tasks/T`);
    expect(await failureAfter(user, response)).toContain('ECONNREFUSED');
    expect((await asBearer(url, await gone.sign({ sub: 'ann' }))).body.code).toBe('unavailable');
    expect((await asBearer(url, 'shop-token')).body.id).toBe('shop');
  });
});

describe('a JWT as the bearer token', () => {
  const api = { audience: AUDIENCE, id_claim: 'sub', person_clients: ['terminal'] };
  const ann = { sub: 'ann', client_id: 'terminal', roles: ['approver'] };
  const now = Math.floor(Date.now() / 1000);

  test('is the person, when it comes from a client that people use', async () => {
    const url = await start(api);
    const { body } = await asBearer(url, await provider.sign({ ...ann, auth_time: now - 60 }));
    expect(body).toMatchObject({ id: 'ann', kind: 'person', roles: ['approver'], authenticatedAt: (now - 60) * 1000 });
    const early = await asBearer(url, await provider.sign({ ...ann, auth_time: now + 3600 }));
    expect(early.body).toEqual({ id: 'ann', kind: 'person', roles: ['approver'], via: 'http', verified: true });
  });

  test('is the service or agent that its subject is mapped to, and otherwise nobody', async () => {
    const token = await provider.machineToken();
    const as = async (oidc: object) => (await asBearer(await start({ ...api, ...oidc }), token)).body;
    expect(await as({ machines: { 'shop-backend': 'shop' } })).toMatchObject({ kind: 'service', roles: ['delegate'] });
    expect(await as({ machines: { 'shop-backend': 'bot' } })).toMatchObject({ kind: 'agent', roles: [] });
    expect((await as({ person_clients: ['shop-backend'], admit_everyone: true })).code).toBe('forbidden');
  });

  test.each([
    ['has expired', { exp: now - 120 }, 401],
    ['never expires', { exp: undefined }, 401],
    ['is for another audience', { aud: 'belayer' }, 401],
    ['is from another issuer', { iss: 'https://example.com' }, 401],
    ['was given to some other program', { client_id: 'assistant' }, 403],
    ['names no client', { client_id: undefined }, 403],
    ['has no role here', { roles: ['wiki-admin'] }, 403],
  ])('is refused if it %s', async (_name, claims, status) => {
    expect((await asBearer(await start(api), await provider.sign({ ...ann, ...claims }))).status).toBe(status);
  });

  test('is refused with another key, with no signature, or with no audience in the config', async () => {
    const url = await start(api);
    const forged = await provider.sign(ann, (await generateKeyPair('RS256')).privateKey);
    const unsigned = new UnsecuredJWT({ ...ann, iss: provider.issuer, aud: AUDIENCE, exp: now + 600 }).encode();
    expect((await asBearer(url, forged)).status).toBe(401);
    expect((await asBearer(url, unsigned)).status).toBe(401);
    expect((await asBearer(await start(), await provider.sign(ann))).status).toBe(401);
  });
});

test.each([
  [{ issuer: 'http://id.example.com', clientid: 'x', session: '90d' }, ['issuer', 'session', 'clientid']],
  [{ roles: { a: ['aprover'] }, machines: { m: 'ann' }, audience: 'belayer' }, ['roles.a', 'machines.m', 'audience']],
  [{ id_claim: 'sub', person_clients: ['terminal'] }, ['audience']],
  [{ audience: AUDIENCE, person_clients: ['terminal'] }, ['id_claim']],
  [
    {
      issuer: 'https://login.microsoftonline.com/t/v2.0',
      audience: AUDIENCE,
      id_claim: 'sub',
      person_clients: ['terminal'],
    },
    ['id_claim'],
  ],
])('a config with %j names each problem', async (oidc, paths) => {
  const load = async () => checkConfig({ oidc: { ...provider.config, ...oidc } });
  const { problems } = (await load().catch((error) => error)) as BelayerError;
  expect(problems.map(({ path }) => path)).toEqual(paths.map((path) => `oidc.${path}`));
});
