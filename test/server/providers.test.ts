// A real OpenID provider, with the claims and habits that each hosted provider documents.
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../client/index.ts';
import type { Config } from '../../core/config/settings.ts';
import { AUDIENCE, startOidc } from '../support/oidc.ts';
import { asBearer, browser, startEdge } from './edge.ts';
import { startShop, step } from './shop.ts';
import { failureAfter, signIn } from './sign-in-flow.ts';

const API = { audience: AUDIENCE, id_claim: 'sub', person_clients: ['terminal'] };

async function providerWith(...shape: Parameters<typeof startOidc>) {
  const provider = await startOidc(...shape);
  onTestFinished(() => provider.stop());
  return {
    async belayer(oidc: Partial<Config['oidc']>, principals: Config['principals'] = []) {
      const { url } = await startEdge({ principals, oidc: { ...provider.config, ...oidc } });
      return {
        url,
        person: async (login: string) => (await signIn(url, login)).user.actor(url),
        page: async (login: string) => (await signIn(url, login)).page,
        bearer: async (claims: Record<string, unknown>) => (await asBearer(url, await provider.sign(claims))).body,
      };
    },
  };
}

describe('Okta', () => {
  test("a person has one id, although an access token's subject is their login name", async () => {
    const okta = await providerWith({ '00u1': { groups: ['approver'] } });
    const { person, bearer } = await okta.belayer({ ...API, roles_claim: 'groups' });
    const ann = { id: '00u1', roles: ['approver'] };
    expect(await person('00u1')).toMatchObject(ann);
    expect(await bearer({ sub: 'ann@example.com', uid: '00u1', cid: 'terminal', groups: ['approver'] })).toMatchObject(
      ann,
    );
  });
});

describe('Entra', () => {
  const ann = { oid: 'object-1', tid: 'tenant', roles: ['approver'], email: 'ann@example.com' };
  const token = { ...ann, sub: 'for-the-api', azp: 'terminal', scp: 'tasks' };
  const overage = {
    _claim_names: { groups: 'src1' },
    _claim_sources: { src1: { endpoint: 'https://graph.example.com/getMemberObjects' } },
  };

  test('a person has one id by `oid`, and an access token is refused where ids go by `sub`', async () => {
    const entra = await providerWith({ 'for-the-inbox': ann });
    const { person, bearer } = await entra.belayer({ ...API, id_claim: 'oid' });
    expect([(await person('for-the-inbox')).id, (await bearer(token)).id]).toEqual(['object-1', 'object-1']);
    expect((await (await entra.belayer(API)).bearer(token)).detail).toContain('would have two ids');
  });

  test("an application's own token is no person, and a token of version 1 shows its issuer", async () => {
    const { bearer } = await (await providerWith({})).belayer({ ...API, id_claim: 'oid' });
    expect((await bearer({ ...token, sub: ann.oid, scp: undefined })).detail).toContain('stands for nobody');
    expect((await bearer({ ...token, iss: 'https://sts.windows.net/tenant/' })).detail).toContain('sts.windows.net');
  });

  test('an address is an id only if its domain is verified', async () => {
    const entra = await providerWith({ silent: ann, yes: { ...ann, xms_edov: true }, no: { ...ann, xms_edov: false } });
    const { person, page } = await entra.belayer({ id_claim: 'email' });
    expect((await person('yes')).id).toBe(ann.email);
    expect(await page('silent')).toMatch(/sends no `email_verified`[^]*oid/);
    expect(await page('no')).toContain('does not say that ann@example.com is verified');
  });

  test('someone in too many groups is told so, and gets in once listed', async () => {
    const entra = await providerWith({ busy: { oid: ann.oid, ...overage } });
    const oidc = { ...API, id_claim: 'oid', roles_claim: 'groups', admit_everyone: true };
    const { page, bearer } = await entra.belayer(oidc);
    expect(await page('busy')).toContain('over 200 groups');
    expect((await bearer({ ...token, ...overage })).detail).toContain('over 200 groups');
    expect((await bearer({ ...token, hasgroups: true })).detail).toContain('over 200 groups');
    const listed = await entra.belayer(oidc, [{ id: ann.oid, kind: 'person', roles: ['approver'] }]);
    expect((await listed.person('busy')).roles).toEqual(['approver']);
  });
});

describe('Keycloak', () => {
  const realm = { realm_access: { roles: ['offline_access', 'approver'] } };
  const oidc = { roles_claim: 'realm_access.roles' };

  test('realm roles count, although only the access token has them', async () => {
    const { person } = await (await providerWith({ ann: {} }, { accessToken: () => realm })).belayer(oidc);
    expect((await person('ann')).roles).toEqual(['approver']);
  });

  test.each([{ sub: 'bob' }, { iss: 'https://example.com' }, { realm_access: undefined }])(
    'with %o in the access token, the refusal names the claim that is missing',
    async (other) => {
      const keycloak = await providerWith({ ann: {} }, { accessToken: () => ({ ...realm, ...other }) });
      expect(await (await keycloak.belayer(oidc)).page('ann')).toContain('sent no claim "realm_access.roles"');
    },
  );
});

describe('Google', () => {
  test('a Workspace domain gives roles, and a login that was not repeated is no proof', async () => {
    const google = await providerWith({ 1076: { hd: 'example.com' }, 2044: {} }, { neverAsksAgain: true });
    const { url, person, page } = await google.belayer({ roles_claim: 'hd', roles: { 'example.com': ['requester'] } });
    expect((await person('1076')).roles).toEqual(['requester']);
    expect(await page('2044')).toContain('has no access');
    expect((await signIn(url, '1076', '?reauth=1')).page).toMatch(/no usable `auth_time`[^]*one-time code/);
  });

  test('nobody is sent there to log in again', async () => {
    const { url } = await startEdge({ oidc: { issuer: 'https://accounts.google.com', client_id: 'belayer' } });
    const send = fetch;
    vi.spyOn(globalThis, 'fetch').mockImplementation((target, init) =>
      new Request(target).url.startsWith(url)
        ? send(target, init)
        : Promise.reject(new Error('Tests stay on loopback.')),
    );
    const user = browser();
    expect(await failureAfter(user, await user.send(`${url}/auth/oidc?reauth=1`))).toMatch(/no way[^]*one-time code/);
  });
});

describe('Auth0', async () => {
  const [ANN, CLAIM] = ['auth0|6553da60', 'https://belayer.example.com/roles'];
  const auth0 = await startOidc({ [ANN]: { [CLAIM]: ['approver'] } });
  const { stack, effects } = await startShop({
    oidc: { ...auth0.config, ...API, roles_claim: CLAIM, admit_everyone: true },
    users: { [ANN]: { contacts: [] } },
    policy: {
      cancel_window: '0s',
      rules: [
        { id: 'not-ann', match: { users: [ANN], tools: ['stock.count'] }, action: 'deny', reason: 'Not for Ann' },
      ],
    },
  });
  afterAll(() => auth0.stop());
  const as = async (sub: string) =>
    connect({ url: stack.url, token: await auth0.sign({ sub, azp: 'terminal', [CLAIM]: ['approver'] }) });

  test('a person whose id has a bar signs in, has tasks submitted for them, and approves', async () => {
    expect((await (await signIn(stack.url, ANN)).user.session(stack.url)).principal).toMatchObject({ id: ANN });
    const ann = await as(ANN);
    await stack.as('shop').submit({ id: 'T', user: ANN, apply: true, plan: { steps: [step('pay')] } });
    await ann.decide((await ann.waitForRequest('T'))?.id ?? '', { action: 'approve' });
    expect([(await ann.waitForEnd('T')).status, effects]).toEqual(['completed', ['pay O1']]);
    expect((await ann.tasks({ user: ANN })).items).toHaveLength(1);
  });

  test.each([
    [ANN, 'failed'],
    ['auth0', 'completed'],
    ['6553da60', 'completed'],
  ])('a rule takes the bar literally, so a task of %s is %s', async (user, status) => {
    const shop = stack.as('shop');
    const { id } = await shop.submit({
      user,
      apply: true,
      plan: { steps: [{ tool: 'stock.count', parameters: { order: 'O1' } }] },
    });
    expect((await shop.waitForEnd(id)).status).toBe(status);
  });

  test("an application's own token is no person", async () => {
    await expect((await as('terminal@clients')).tools()).rejects.toThrow('stands for nobody');
  });
});
