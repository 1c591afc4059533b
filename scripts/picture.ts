// Makes docs/inbox.png from the dinner example: a request at a desk, and its cancel window on a phone.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import type { BrowserContextOptions } from 'playwright-core';
import { readPlanFile } from '../cli/data-file.ts';
import { connect } from '../client/index.ts';
import { dinnerConfig } from '../examples/dinner/belayer.config.ts';
import { startRestaurants } from '../examples/dinner/service.ts';
import { startDev } from '../runtime/dev.ts';
import { launchBrowser } from '../test/support/browser.ts';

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
  const file = await readPlanFile(here('../examples/dinner/plans/dinner.yaml'));
  await file.use((plan) => client.submit({ id: 'dinner', apply: true, plan }));
  const next = async (): Promise<string> => (await client.waitForRequest('dinner'))?.id ?? '';
  await client.decide(await next(), { action: 'answer', choice: 'Trattoria Verde' });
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
