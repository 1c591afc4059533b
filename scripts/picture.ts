// Takes the manual's pictures of the inbox, each from an example that really runs.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import type { BrowserContextOptions } from 'playwright-core';
import { parse } from 'yaml';
import { connect, type Client, type Plan } from '../client/index.ts';
import { dinnerConfig } from '../examples/dinner/belayer.config.ts';
import { startRestaurants } from '../examples/dinner/service.ts';
import { incidentConfig } from '../examples/incident-refunds/belayer.config.ts';
import { Shop } from '../examples/incident-refunds/shop.ts';
import type { Config } from '../index.ts';
import { startDev } from '../runtime/dev/start.ts';
import { launchBrowser } from '../test/support/browser.ts';

const DINNER: Plan = {
  task_description: 'Book dinner on Friday, and tell Sam',
  steps: [
    { id: 'search', tool: 'restaurants.search', parameters: { cuisine: 'Italian', people: 2 } },
    {
      id: 'table',
      tool: 'restaurants.book',
      parameters: { restaurant: { $ref: 'search.hits.0.name' }, time: 'Friday 19:30', people: 2 },
    },
    {
      id: 'mail',
      tool: 'email.send',
      parameters: {
        to: 'sam@example.com',
        subject: 'Dinner on Friday',
        body: { $text: 'We have a table at {{table.restaurant}}, {{table.address}}.\n{{table.time}}. See you there!' },
      },
    },
  ],
};

interface Scene {
  client: Client;
  /** The id of the task's next request. */
  requestOf(this: void, task: string): Promise<string>;
  /** A picture of the route once it shows that button, as a data URL. */
  shoot(this: void, route: string, button: string, options: BrowserContextOptions): Promise<string>;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const restaurants = await startRestaurants();
const browser = await launchBrowser();

/** Runs `play` on a Belayer of its own, as the holder of `token`, or else as the local person. */
async function onStage(
  config: (smtp: string) => Config,
  play: (scene: Scene) => Promise<void>,
  token?: string,
): Promise<void> {
  const data = mkdtempSync(join(tmpdir(), 'belayer-picture-'));
  const dev = await startDev({
    data,
    port: 0,
    config: ({ smtpUrl }) => config(smtpUrl),
    log: pino({ level: 'silent' }),
  });
  const signIn = token ?? dev.token ?? '';
  const client = connect({ url: dev.url, token: signIn });
  try {
    await play({
      client,
      async requestOf(task) {
        const request = await client.waitForRequest(task, { timeout: '30s' });
        if (request) return request.id;
        throw new Error(`The task ended early. ${(await client.task(task)).report?.message}`);
      },
      async shoot(route, button, options) {
        const page = await browser.newPage({ locale: 'en-GB', deviceScaleFactor: 2, ...options });
        await page.goto(`${dev.url}/#token=${signIn}`);
        await page.getByRole('heading', { name: 'Inbox' }).waitFor();
        await page.goto(`${dev.url}/#/${route}`);
        await page.getByRole('button', { name: button }).first().waitFor();
        const shot = await page.screenshot();
        await page.close();
        return `data:image/png;base64,${shot.toString('base64')}`;
      },
    });
  } finally {
    await dev.stop();
    rmSync(data, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Saves the shots side by side, each in a frame. */
async function save(name: string, height: number, shots: string[]): Promise<void> {
  const page = await browser.newPage();
  await page.setContent(`<!doctype html>
    <style>
      body { display: flex; gap: 24px; width: max-content; margin: 0; padding: 16px }
      img { height: ${height}px; border: 1px solid #8b887e; border-radius: 14px }
    </style>
    ${shots.map((shot) => `<img src="${shot}">`).join('')}`);
  await page.locator('body').screenshot({ path: here(`../docs/${name}`), omitBackground: true });
}

/** The review of the incident's 60 refunds. */
async function incident({ client, requestOf, shoot }: Scene): Promise<void> {
  const plan = parse(readFileSync(here('../examples/incident-refunds/plan.yaml'), 'utf8')) as Plan;
  await client.submit({ id: 'inc-7', apply: true, plan });
  const viewport = { width: 1280, height: 762 };
  await save('review.png', viewport.height, [
    await shoot(`requests/${await requestOf('inc-7')}`, 'Approve', { viewport }),
  ]);
}

/** A request at a desk, and its cancel window on a phone. */
async function dinner({ client, requestOf, shoot }: Scene): Promise<void> {
  await client.submit({ id: 'dinner', apply: true, plan: DINNER });
  await client.decide(await requestOf('dinner'), { action: 'approve' });
  const mail = await requestOf('dinner');
  const desk = await shoot(`requests/${mail}`, 'Approve', { viewport: { width: 1180, height: 790 } });
  await client.decide(mail, { action: 'approve' });
  const phone = await shoot('tasks/dinner', 'Release', { viewport: { width: 390, height: 790 }, colorScheme: 'dark' });
  await save('inbox.png', 790, [desk, phone]);
}

try {
  await onStage((smtp) => incidentConfig(new Shop(), smtp), incident, 'example-ann');
  await onStage((smtp) => dinnerConfig({ restaurants: restaurants.url, smtp, cancelWindow: '5m' }), dinner);
} finally {
  await Promise.all([browser.close(), restaurants.stop()]);
}
