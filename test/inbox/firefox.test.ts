import { expect, onTestFinished, test } from 'vitest';
import { launchFirefox } from '../support/firefox.ts';
import { step, tokenOf } from './shop.ts';
import { useWorld } from './world.ts';

const world = useWorld();

test('the main path works in Firefox', async () => {
  const launched = launchFirefox();
  onTestFinished(async () => (await launched).close());
  const mail = { to: 'sam@example.com', subject: 'Your parcel', body: 'Dear Sam,\r\nIt left.' };
  const [browser, refund] = await Promise.all([
    launched,
    world.gate('refund', [step('refund', 'O-4711', { cents: 8640 })]),
    world.gate('ship', [step('ship', 'O-4712')]),
    world.gate('mail', [{ tool: 'email.send', parameters: mail }]),
  ]);
  const ann = world.as('ann');
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 800 });
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(String(error)));

  const at = (xpath: string) => page.locator(`::-p-xpath(${xpath})`);
  const press = (name: string) => at(`//button[normalize-space()="${name}"][not(@aria-disabled="true")]`).click();
  const follow = (words: string, within = 'main') => at(`//${within}//a[contains(., "${words}")]`).click();
  /** Adds to what the field holds. */
  const type = async (label: string, text: string) => {
    await at(`//*[@id=//label[starts-with(., "${label}")]/@for]`).click();
    await page.keyboard.down('Control');
    await page.keyboard.press('End');
    await page.keyboard.up('Control');
    await page.keyboard.type(text);
  };
  const rows = () => page.$$eval('main li', (items) => items.map(({ textContent }) => textContent));

  await page.goto(world.dev().url);
  expect(await page.evaluate('navigator.userAgent')).toContain('Firefox/');
  await type('Token', tokenOf('ann'));
  await press('Sign in');

  await follow('Refund order O-4711');
  await type('To approve, type', refund.phrase ?? '');
  await press('Approve');
  await ann.waitForEnd('refund');
  expect(world.effects('O-4711')).toEqual(['refunded 8640']);

  await follow('Inbox', 'nav');
  await follow('Ship order O-4712');
  await press('Approve');
  await press('Cancel');
  expect((await ann.waitForEnd('ship')).status).toBe('stopped');
  expect(world.effects('O-4712')).toEqual([]);

  await follow('Inbox', 'nav');
  await follow('Your parcel');
  await press('Edit…');
  await type('body', '\n\nAnn');
  await press('Save the change');
  await follow('Your parcel', '*[@aria-label="Outcome"]');
  await press('Approve');
  expect((await ann.waitForEnd('mail')).plan.steps[0]?.parameters.body).toBe('Dear Sam,\r\nIt left.\r\n\r\nAnn');
  expect(world.mails().map(({ text }) => text)).toEqual(['Dear Sam,\nIt left.\n\nAnn\n']);

  await follow('Tasks', 'nav');
  await expect.poll(rows).toHaveLength(3);
  await type('Find a task', 'O-4711\n');
  await expect.poll(rows).toEqual([expect.stringContaining('Refund order O-4711')]);
  await follow('Refund order O-4711');
  await at('//h1[contains(., "Refund order O-4711")]').wait();
  expect(errors).toEqual([]);
});
