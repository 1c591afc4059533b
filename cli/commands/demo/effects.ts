import { visibleLine } from '../../../core/values/visible.ts';
import type { CaughtMail } from '../../../runtime/dev/mail-store.ts';
import { blocks, fields, heading, indent, para, prose, table, type Line } from '../../render/layout.ts';

interface Receivers {
  restaurants: string;
  mailUrl: string;
  /** Earlier mail is left out. */
  since: string;
}

type Booking = Record<'id' | 'restaurant' | 'time' | 'status', string>;

async function get<Body>(url: string): Promise<Body> {
  return (await (await fetch(url)).json()) as Body;
}

/** What happened, as told by the restaurant service and the mail catcher rather than by the report. */
export async function effectLines({ restaurants, mailUrl, since }: Receivers): Promise<Line[]> {
  const bookings = await get<Booking[]>(`${restaurants}/bookings`);
  const { items } = await get<{ items: CaughtMail[] }>(`${mailUrl}/messages`);
  const rows = bookings.map(({ id, restaurant, time, status }) => [id, restaurant, time, status].map(visibleLine));
  const mail = items.filter(({ received_at }) => received_at >= since).flatMap(mailLines);
  return blocks(
    section("In the restaurants' book", rows.length > 0 ? table(['Booking', 'Where', 'When', 'Status'], rows) : []),
    section('New in the mail catcher', mail),
  );
}

function section(title: string, lines: Line[]): Line[] {
  return [heading(title), ...indent('  ', lines.length > 0 ? lines : [para('Nothing.')])];
}

function mailLines({ from, to, subject, text }: CaughtMail): Line[] {
  return fields([
    ['From', visibleLine(from)],
    ['To', visibleLine(to)],
    ['Subject', visibleLine(subject)],
    ['Body', prose(text.trim())],
  ]);
}
