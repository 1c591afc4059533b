import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { dinnerConfig } from '../../examples/dinner/belayer.config.ts';
import { startRestaurants, type RestaurantService } from '../../examples/dinner/service.ts';
import type { Plan } from '../../index.ts';
import { startTestStack, type TestStack } from '../../runtime/testing/index.ts';
import { startRadicale, type TestCalendar } from '../support/radicale.ts';

let service: RestaurantService;
let calendar: TestCalendar;
let stack: TestStack;
beforeAll(async () => {
  const radicale = await startRadicale();
  [service, calendar] = [await startRestaurants(), await radicale.newCalendar()];
  stack = await startTestStack(({ smtpUrl }) =>
    dinnerConfig({ restaurants: service.url, smtp: smtpUrl, caldav: calendar.url, cancelWindow: '1h' }),
  );
  return () => Promise.all([stack.stop(), service.stop(), radicale.stop()]);
});

const plan = (name: string): Plan =>
  parse(readFileSync(new URL(`../../examples/dinner/plans/${name}.yaml`, import.meta.url), 'utf8'));
const pick = (choice: string) => ({ action: 'answer', choice }) as const;

async function effects(restaurant: string) {
  const bookings = (await (await fetch(`${service.url}/bookings`)).json()) as { restaurant: string; start: string }[];
  return {
    bookings: bookings.filter((booking) => booking.restaurant === restaurant),
    mail: (await stack.mail()).filter(({ text }) => text.includes(restaurant)),
    events: Object.values(await calendar.events()).filter((text) => text.includes(restaurant)),
  };
}

test('the booking and the e-mail share one confirmation and one window, in which both can be cancelled', async () => {
  const { task, requests } = await stack.run(plan('dinner'), pick('Forno Rosso'));
  const [, batch] = requests;
  expect(batch?.items.map(({ tool }) => tool)).toEqual(['restaurants.book', 'email.send']);
  expect(task.plan.total_confirmations_needed).toBe(1);

  const { plan: approved } = await stack.client().decide(batch?.id ?? '', { action: 'approve' });
  expect(approved.steps.slice(2).map(({ status }) => status)).toEqual(['staged', 'staged']);
  expect((await stack.client().cancel(task.id)).outcome).toBe('cancelled');

  expect((await stack.follow(task.id)).task.report?.not_run).toEqual(['table', 'mail']);
  expect(await effects('Forno Rosso')).toEqual({ bookings: [], mail: [], events: [] });
});

test('with a calendar, the event follows under a soft confirmation', async () => {
  const { task } = await stack.run(plan('dinner-with-calendar'), pick('Trattoria Verde'), 'approve');

  expect(task.status).toBe('completed');
  expect(task.plan.steps.at(-1)).toMatchObject({ tier: 2, confirmation: 'soft', rollback_available: true });
  const { items: records } = await stack.client().audit({ task: task.id, tool: 'calendar.create' });
  expect(records.map(({ event }) => event)).toContain('step_staged');
  const { bookings, mail, events } = await effects('Trattoria Verde');
  expect([bookings.length, mail.length, events.length]).toEqual([1, 1, 1]);
  const start = new Date(bookings[0]?.start ?? '');
  expect([start.getDay(), start.getHours(), start.getMinutes()]).toEqual([5, 19, 30]);
  expect(events[0]).toContain(`DTSTART:${start.toISOString().replaceAll(/[-:]|\.000/g, '')}`);
});
