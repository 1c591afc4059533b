import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from 'belayer';
import { connect, type Plan, type RequestView } from 'belayer/client';
import { pino } from 'pino';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { startDev, type Dev } from '../../runtime/dev/start.ts';
import { launchBrowser } from '../support/browser.ts';
import { startSmtp, type TestSmtp } from '../support/smtp.ts';
import { shopConfig, tokenOf } from './shop.ts';

/** One `dev`, with the inbox as it was last built, and one Chromium for a test file. */
export function useWorld(more: Config = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'belayer-inbox-')));
  const effects: string[] = [];
  const faults: string[] = [];
  let browser: Browser;
  let smtp: TestSmtp;
  let dev: Dev;

  beforeAll(async () => {
    mkdirSync(world.files);
    smtp = await startSmtp();
    [browser] = await Promise.all([launchBrowser(), world.start()]);
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), dev?.stop(), smtp?.stop()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });

  const world = {
    files: join(folder, 'files'),
    dev: () => dev,
    /** After a stop, it comes back on the same ports. */
    async start(change = (config: Config) => config, worker = true) {
      const config = () => change({ ...shopConfig(effects, smtp.url, world.files), ...more });
      dev = await startDev({ config, data: join(folder, 'data'), port: 0, worker, log: pino({ level: 'silent' }) });
    },
    mails: () => smtp.messages,
    as: (id: string) => connect({ url: dev.url, token: tokenOf(id) }),
    /** What happened to this order, in order. */
    effects: (order: string) =>
      effects.flatMap((line) => (line.startsWith(`${order} `) ? line.slice(order.length + 1) : [])),

    /** Starts a task for ann and gives its first request. */
    async gate(id: string, plan: Plan['steps'] | Plan, apply = true): Promise<RequestView> {
      const shop = world.as('shop');
      await shop.submit({ id, user: 'ann', apply, plan: Array.isArray(plan) ? { steps: plan } : plan });
      const request = await shop.waitForRequest(id);
      if (request === null) throw new Error(`${id} ended with no request: ${(await shop.task(id)).report?.message}`);
      return request;
    },

    /** A page in a browser of its own. An error, a dialog, a breach of the policy or a foreign host fails the test. */
    async open(hash: string, who: string | null = 'ann', options: BrowserContextOptions = {}): Promise<Page> {
      const context = await browser.newContext({ locale: 'en-GB', ...options });
      context.setDefaultTimeout(30_000);
      const page = await context.newPage();
      page.on('pageerror', (error) => faults.push(String(error)));
      page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`));
      page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
      page.on('request', (request) => new URL(request.url()).hostname !== '127.0.0.1' && faults.push(request.url()));
      if (who !== null) {
        const headers = { 'belayer-via': 'inbox' };
        await context.request.post(`${dev.url}/auth/token`, { data: { token: tokenOf(who) }, headers });
      }
      await page.goto(`${dev.url}/#${hash}`);
      return page;
    },
  };
  return world;
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const heading = (page: Page, name: string | RegExp) => page.getByRole('heading', { name, exact: true });

/** Waits until the page, or the region of this name, says this. */
export async function says(page: Page, text: string, region?: string): Promise<void> {
  const where = region ? page.getByRole('region', { name: region, exact: true }) : page.locator('body');
  await expect.poll(() => where.innerText()).toContain(text);
}

/** By way of a page that does not exist, so that nothing of the last one is left to be mistaken for it. */
export async function go(page: Page, route: string): Promise<void> {
  const lost = page.getByText('Nothing is at this address');
  await page.evaluate("location.hash = '#/nowhere'");
  await lost.waitFor();
  await page.evaluate(`location.hash = ${JSON.stringify(`#/${route}`)}`);
  await lost.waitFor({ state: 'detached' });
}
