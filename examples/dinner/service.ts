// A made-up restaurant service, in memory. It stands for any HTTP API that takes an idempotency key.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';

export interface RestaurantService {
  url: string;
  stop(): Promise<void>;
}

const RESTAURANTS = [
  { name: 'Trattoria Verde', cuisine: 'italian', address: '12 Mill Lane', seats: 8 },
  { name: 'Osteria del Ponte', cuisine: 'italian', address: '3 Bridge Street', seats: 12 },
  { name: 'Forno Rosso', cuisine: 'italian', address: '48 Market Square', seats: 6 },
  { name: 'Little Kyoto', cuisine: 'japanese', address: '7 Canal Walk', seats: 4 },
];
const IN_STOCK = ['tiramisu', 'panna cotta'];

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

const bookingSchema = z.object({ restaurant: z.string(), time: z.string(), people: z.int().positive() });
const orderSchema = z.object({ booking: z.string(), dish: z.string() });

type Entry = { id: string; key: string; status: 'confirmed' | 'cancelled' };
type Answer = [status: number, body: unknown];

const no = (status: number, error: string): Answer => [status, { error }];

/** Port 0 picks a free one. */
export async function startRestaurants(port = 0): Promise<RestaurantService> {
  const bookings: Entry[] = [];
  const orders: Entry[] = [];

  function book(body: unknown, key: string): Answer {
    const wanted = bookingSchema.parse(body);
    const restaurant = RESTAURANTS.find(({ name }) => name === wanted.restaurant);
    if (!restaurant) return no(404, `There is no restaurant called ${wanted.restaurant}.`);
    if (wanted.people > restaurant.seats) return no(409, `The largest table seats ${restaurant.seats}.`);
    const start = nextTime(wanted.time);
    if (start === undefined) return no(400, 'Give the time as a day and an hour, such as Friday 19:30.');
    return add(bookings, { id: `B${bookings.length + 1}`, key, ...wanted, start, address: restaurant.address });
  }

  function order(body: unknown, key: string): Answer {
    const wanted = orderSchema.parse(body);
    const booking = bookings.find(({ id }) => id === wanted.booking);
    if (booking?.status !== 'confirmed') return no(404, `There is no booking ${wanted.booking}.`);
    if (!IN_STOCK.includes(wanted.dish)) return no(409, `The kitchen has run out of ${wanted.dish}.`);
    return add(orders, { id: `O${orders.length + 1}`, key, ...wanted });
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    const { pathname, searchParams } = new URL(request.url ?? '/', 'http://localhost');
    const [, kind, id] = pathname.split('/');
    if (kind === 'restaurants') {
      const [cuisine, people] = [searchParams.get('cuisine')?.toLowerCase(), Number(searchParams.get('people'))];
      return [200, RESTAURANTS.filter((each) => each.cuisine === cuisine && each.seats >= people)];
    }
    if (kind !== 'bookings' && kind !== 'orders') return no(404, 'Try /restaurants, /bookings or /orders.');
    const [entries, create] = kind === 'bookings' ? [bookings, book] : [orders, order];
    if (request.method === 'POST') {
      const key = request.headers['idempotency-key'];
      if (typeof key !== 'string') return no(400, 'The header Idempotency-Key is required.');
      const body = await json(request);
      const earlier = entries.find((entry) => entry.key === key);
      return earlier ? [200, earlier] : create(body, key);
    }
    if (request.method === 'DELETE') {
      const entry = entries.find((each) => each.id === id);
      return entry ? [200, Object.assign(entry, { status: 'cancelled' })] : no(404, `There is no ${id}.`);
    }
    return [200, entries.filter(({ key }) => !searchParams.has('key') || key === searchParams.get('key'))];
  }

  const server = createServer((request, response) => {
    void answer(request)
      .catch(() => no(400, 'The body is not valid.'))
      .then(([status, body]) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** `Friday 19:30` is on the first Friday after today, in this machine's time zone. */
function nextTime(text: string): string | undefined {
  const [, day = '', hour, minute] = /^(\w+) ([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? [];
  if (!DAYS.includes(day)) return undefined;
  const time = new Date();
  time.setDate(time.getDate() + ((DAYS.indexOf(day) - time.getDay() + 6) % 7) + 1);
  time.setHours(Number(hour), Number(minute), 0, 0);
  return time.toISOString().replace('.000', '');
}

function add<Fields extends Omit<Entry, 'status'>>(entries: Entry[], fields: Fields): Answer {
  entries.push({ ...fields, status: 'confirmed' });
  return [201, entries.at(-1)];
}
