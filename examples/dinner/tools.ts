import { defineTool, NotApplied, type Tool, type ToolContext } from 'belayer';
import { z } from 'zod';
import { restaurantApi } from './api.ts';

const people = z.int().positive();
const restaurant = z.object({ name: z.string(), address: z.string() });
const wanted = z.object({ restaurant: z.string(), time: z.string().describe('Such as Friday 19:30'), people });
const booking = wanted.extend({ id: z.string(), address: z.string(), start: z.string() });
const order = z.object({ id: z.string(), booking: z.string(), dish: z.string() });

export function restaurantTools(url: string): Tool[] {
  const api = restaurantApi(url);

  /** A step that a person settled as done, after an unknown outcome, may have no result. */
  function cancel(path: string, made: { id: string } | null, context: ToolContext): Promise<unknown> {
    if (made === null) throw new NotApplied('Its number is not known. Cancel it with the restaurant.');
    return api.send('DELETE', `${path}/${encodeURIComponent(made.id)}`, context);
  }

  const search = defineTool({
    name: 'restaurants.search',
    description: 'Find restaurants with a large enough table',
    effect: 'read',
    input: z.object({ cuisine: z.string(), people }),
    output: z.object({ hits: z.array(restaurant) }),
    preview: (p) => ({ summary: `Find ${p.cuisine} restaurants for ${p.people}` }),
    async apply(p, context) {
      const query = new URLSearchParams({ cuisine: p.cuisine, people: String(p.people) }).toString();
      return { hits: await api.send<z.output<typeof restaurant>[]>('GET', `/restaurants?${query}`, context) };
    },
  });

  const book = defineTool({
    name: 'restaurants.book',
    description: 'Book a table',
    effect: 'write',
    category: 'booking',
    input: wanted,
    output: booking,
    // It can be undone, but it reaches other people, so someone must say yes. `facts` needs the parameters;
    // `tier` lets the plan say so before they are known.
    tier: 3,
    facts: () => ({ external: true }),
    preview: (p) => ({
      summary: `Book ${p.restaurant} for ${p.people}, ${p.time}`,
      consequence: 'The restaurant keeps a table for you',
      undo: 'Cancel the booking, free of charge',
    }),
    apply: (p, context) => api.send<z.output<typeof booking>>('POST', '/bookings', context, p),
    undo: (_p, made, context) => cancel('/bookings', made, context),
    reconcile: (_p, context) => api.findMade('/bookings', context),
  });

  const preorder = defineTool({
    name: 'restaurants.preorder',
    description: 'Order a dish ahead',
    effect: 'write',
    input: z.object({ booking: z.string(), dish: z.string() }),
    output: order,
    tier: 3,
    facts: () => ({ external: true }),
    preview: (p) => ({
      summary: `Order ${p.dish} for booking ${p.booking}`,
      consequence: 'The kitchen prepares it',
      undo: 'Cancel the order, free of charge',
    }),
    apply: (p, context) => api.send<z.output<typeof order>>('POST', '/orders', context, p),
    undo: (_p, made, context) => cancel('/orders', made, context),
    reconcile: (_p, context) => api.findMade('/orders', context),
  });

  return [search, book, preorder];
}
