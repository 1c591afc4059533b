import { TOTP } from 'otpauth';
import { afterAll, expect, test } from 'vitest';
import { startOidc } from '../support/oidc.ts';
import { faultsOf } from './faults.ts';
import { step, tokenOf, TOTP_SECRET } from './shop.ts';
import { button, heading, says, useWorld } from './world.ts';

const provider = await startOidc({ olga: { roles: ['approver'] }, pia: {}, sam: {} });
afterAll(() => provider.stop());
const world = useWorld({ oidc: provider.config });
const refund = (order: string, cents: number) => world.gate(order, [step('refund', order, { cents })]);

test('a sign-in link signs in, and leaves no token in the address', async () => {
  const page = await world.open(`token=${tokenOf('ann')}`, null);
  await heading(page, 'Inbox').waitFor();
  expect(page.url()).toBe(`${world.dev().url}/#/`);

  await page.goto(`${world.dev().url}/#token=${tokenOf('bob')}`);
  await expect.poll(() => page.getByRole('banner').innerText()).toContain('bob');
  expect(page.url()).toBe(`${world.dev().url}/#/`);
  await button(page, 'Sign out').click();
  await heading(page, 'Sign in to Belayer').waitFor();
});

test('a link to a request survives a wrong token, a sign-in, and the end of a session', async () => {
  const { id } = await refund('linked', 1000);
  const page = await world.open(`/requests/${id}`, null);
  const signIn = async (token: string) => {
    await page.getByLabel('token').fill(token);
    await button(page, 'Sign in').click();
  };
  await signIn('not-the-token');
  expect(await page.getByRole('alert').innerText()).toContain('token');
  await signIn(tokenOf('ann'));
  await says(page, 'Refund order linked');

  await page.context().clearCookies();
  await heading(page, 'Sign in to Belayer').waitFor();
  await signIn(tokenOf('eve'));
  await page.getByRole('alert').waitFor();
  expect(await page.content()).not.toContain('Refund order');
});

test('a large refund needs a one-time code', async () => {
  const { id, phrase } = await refund('coded', 60_000);
  const page = await world.open(`/requests/${id}`);
  await page.getByLabel('To approve, type').fill(phrase ?? '');
  await button(page, 'Approve').click();
  await page.getByRole('alert').waitFor();
  expect(world.effects('coded')).toEqual([]);
  await page.getByLabel('One-time code').fill(new TOTP({ secret: TOTP_SECRET }).generate());
  await button(page, 'Approve').click();
  await world.as('ann').waitForEnd('coded');
  expect(world.effects('coded')).toEqual(['refunded 60000']);
});

test('the provider signs a person in, and asks again for a large refund', async () => {
  const { id, phrase } = await refund('fresh', 70_000);
  const page = await world.open(`/requests/${id}`, null);
  for (const link of ['Sign in with your organisation', 'Sign in again']) {
    await page.getByRole('link', { name: link }).click();
    await page.getByLabel('Login').fill('olga');
    await button(page, 'Sign in').click();
    await says(page, 'Refund order fresh');
  }
  await says(page, 'You have signed in again');
  expect(provider.logins).toEqual(['olga', 'olga']);
  await page.getByLabel('To approve, type').fill(phrase ?? '');
  await button(page, 'Approve').click();
  await heading(page, 'Approved by olga').waitFor();
  await world.as('ann').waitForEnd('fresh');
  expect(world.effects('fresh')).toEqual(['refunded 70000']);
});

test('a person with no role is told so in the inbox, and another account leads on to the request', async () => {
  const { id } = await refund('denied', 1000);
  const page = await world.open(`/requests/${id}`, null);
  const logIn = async (link: string, login: string) => {
    await page.getByRole('link', { name: link }).click();
    await page.getByLabel('Login').fill(login);
    await button(page, 'Sign in').click();
  };
  await logIn('Sign in with your organisation', 'sam');
  await says(page, 'sam has no access');
  await says(page, 'leads on to the request that you opened');
  expect(await faultsOf(page, 'sign-in-failed')).toEqual([]);
  await logIn('Use another account', 'olga');
  await says(page, 'Refund order denied');
  expect(page.url()).toBe(`${world.dev().url}/#/requests/${id}`);
});

test('a sign-in that took too long, and a wrong link, both keep the task that they were for', async () => {
  await refund('late', 1000);
  const page = await world.open('/tasks/late', null);
  await page.getByRole('link', { name: 'Sign in with your organisation' }).click();
  await page.getByLabel('Login').fill('olga');
  await page.context().clearCookies({ name: /belayer-flow/ });
  await button(page, 'Sign in').click();
  await says(page, 'This sign-in is too old');
  await page.goto(`${world.dev().url}/#token=wrong`);
  await says(page, 'The token is not known');
  await page.getByLabel('token').fill(tokenOf('bob'));
  await button(page, 'Sign in').click();
  await says(page, 'Refund order late');
  expect(page.url()).toBe(`${world.dev().url}/#/tasks/late`);
});

test('whoever is still signed in after a failed sign-in can go on as they were', async () => {
  const { id } = await refund('still', 70_000);
  const page = await world.open(`/requests/${id}`, 'bob');
  await says(page, 'Refund order still');
  await page.goto(`${world.dev().url}/auth/oidc/callback?error=Ring+555&error_description=Ring+555`);
  await says(page, 'This sign-in is too old');
  expect(await page.content()).not.toContain('Ring');
  await button(page, 'Go on as bob').click();
  await says(page, 'Refund order still');

  await page.goto(`${world.dev().url}/#token=wrong`);
  await says(page, 'The token is not known');
  await button(page, 'Go on as bob').click();
  await says(page, 'Refund order still');
});

test('someone who signed in with the provider can give a one-time code instead of signing in again', async () => {
  await world.dev().stop();
  const pia = { id: 'pia', kind: 'person' as const, roles: ['approver'], totp_secret: TOTP_SECRET };
  await world.start((config) => ({ ...config, principals: [...(config.principals ?? []), pia] }));
  const { id, phrase } = await refund('either', 80_000);
  const page = await world.open(`/requests/${id}`, null);
  await page.getByRole('link', { name: 'Sign in with your organisation' }).click();
  await page.getByLabel('Login').fill('pia');
  await button(page, 'Sign in').click();
  await page.getByLabel('One-time code').fill(new TOTP({ secret: TOTP_SECRET }).generate());
  await page.getByLabel('To approve, type').fill(phrase ?? '');
  await button(page, 'Approve').click();
  await world.as('ann').waitForEnd('either');
  expect(world.effects('either')).toEqual(['refunded 80000']);
});

test('under a quorum, each person is told that their approval is counted', async () => {
  const { id } = await refund('pair-1', 1000);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Approve').click();
  await says(page, 'Your approval is counted. It needs another person as well.');
  expect(world.effects('pair-1')).toEqual([]);
  await world.as('bob').decide(id, { action: 'approve' });
  await heading(page, 'Approved by ann, bob').waitFor();
  await world.as('ann').waitForEnd('pair-1');
  expect(world.effects('pair-1')).toEqual(['refunded 1000']);
});
