// Makes docs/inbox.png with the dinner example's tools: a request at a desk, and its cancel window on a phone.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import type { BrowserContextOptions } from 'playwright-core';
import { connect, type Plan } from '../client/index.ts';
import { dinnerConfig } from '../examples/dinner/belayer.config.ts';
import { startRestaurants } from '../examples/dinner/service.ts';
import { startDev } from '../runtime/dev/start.ts';
import { launchBrowser } from '../test/support/browser.ts';

const PLAN: Plan = {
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

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const data = mkdtempSync(join(tmpdir(), 'belayer-picture-'));
const restaurants = await startRestaurants();
const browser = await launchBrowser();
const dev = await startDev({
  data,
  port: 0,
  config: ({ smtpUrl }) => dinnerConfig({ restaurants: restaurants.url, smtp: smtpUrl, cancelWindow: '5m' }),
  log: pino({ level: 'silent' }),
});

async function shoot(route: string, awaited: string, options: BrowserContextOptions): Promise<string> {
  const page = await browser.newPage({ locale: 'en-GB', deviceScaleFactor: 2, ...options });
  await page.goto(`${dev.url}/#token=${dev.token}`);
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  await page.goto(`${dev.url}/#/${route}`);
  await page.getByRole('button', { name: awaited }).waitFor();
  return `data:image/png;base64,${(await page.screenshot()).toString('base64')}`;
}

try {
  const client = connect({ url: dev.url, token: dev.token ?? '' });
  await client.submit({ id: 'dinner', apply: true, plan: PLAN });
  const next = async (): Promise<string> => {
    const request = await client.waitForRequest('dinner', { timeout: '30s' });
    if (request) return request.id;
    throw new Error(`The task ended early. ${(await client.task('dinner')).report?.message}`);
  };
  await client.decide(await next(), { action: 'approve' });

  const mail = await next();
  const desk = await shoot(`requests/${mail}`, 'Approve', { viewport: { width: 1180, height: 790 } });
  await client.decide(mail, { action: 'approve' });
  const phone = await shoot('tasks/dinner', 'Release', { viewport: { width: 390, height: 790 }, colorScheme: 'dark' });

  const page = await browser.newPage({ viewport: { width: 1630, height: 826 } });
  await page.setContent(`
    <style>
      body { display: flex; gap: 24px; margin: 16px }
      img { height: 790px; border: 1px solid #8b887e; border-radius: 14px }
    </style>
    <img src="${desk}"><img src="${phone}">`);
  await page.screenshot({ path: here('../docs/inbox.png'), omitBackground: true });
} finally {
  await Promise.all([browser.close(), dev.stop(), restaurants.stop()]);
  rmSync(data, { recursive: true, force: true, maxRetries: 3 });
}
