// A user's config, with every pack. Only its type is used.
import { accepted, defineConfig, defineRecipe, defineTool, type Json } from 'belayer';
import { definePlan } from 'belayer/client';
import { calendar } from 'belayer/tools/calendar';
import { email } from 'belayer/tools/email';
import { files } from 'belayer/tools/files';
import { git } from 'belayer/tools/git';
import { github } from 'belayer/tools/github';
import { http } from 'belayer/tools/http';
import { mcp } from 'belayer/tools/mcp';
import { postgres } from 'belayer/tools/postgres';
import { shell } from 'belayer/tools/shell';
import { stripe } from 'belayer/tools/stripe';
import { z } from 'zod';

export interface Order {
  id: string;
  cents: number;
  placed: Date;
  customer: { email: string; phone: string | null };
  note: string | undefined;
  total(): number;
}

export interface Folder {
  name: string;
  children: Folder[];
}

declare const orders: Order[], folders: Folder[], anything: Json;

const affected = defineTool({
  name: 'orders.affected',
  description: 'List orders',
  effect: 'read',
  input: z.object({ incident: z.string(), limit: z.int().default(100) }),
  apply: async () => ({ orders, count: orders.length }),
});

const refund = defineTool({
  name: 'orders.refund',
  description: 'Refund an order',
  effect: 'irreversible',
  input: z.object({ order: z.string(), cents: z.int(), why: z.enum(['outage', 'goodwill']).optional() }),
  apply: ({ order, cents }) => (cents > 100 ? accepted() : { id: `re_${order}` }),
});

const tools = [affected, refund];

const incident = defineRecipe({
  name: 'incident',
  input: z.object({ id: z.string(), most: z.int().default(10) }),
  plan: ({ id, most }) =>
    definePlan<{ tools: typeof tools }>((p) => p.step('orders.affected', { incident: id, limit: most })),
});

export default defineConfig({
  tools: [
    tools,
    defineTool({
      name: 'reports.start',
      description: 'Start a report',
      effect: 'irreversible',
      input: z.object({ day: z.string().transform((text) => new Date(text)) }),
      output: z.object({ url: z.string() }),
      apply: ({ day }) => accepted(day.getTime()),
    }),
    defineTool({ name: 'ping', description: 'Ping', effect: 'read', input: z.object({}), apply() {} }),
    defineTool({ name: 'tree', description: 'Tree', effect: 'read', input: z.object({}), apply: () => folders }),
    defineTool({ name: 'raw', description: 'Raw', effect: 'read', input: z.object({}), apply: () => anything }),
    calendar(),
    email({ from: 'a@example.com' }),
    email({ name: 'desk', from: 'a@example.com', drafts: 'drafts', contacts: (user) => `${user}.vcf` }),
    files({ root: '.' }),
    ...files({ name: 'uploads', root: 'uploads' }),
    ...git({ root: '.' }),
    github({ repository: 'a/b' }),
    http({ hosts: ['example.com'] }),
    mcp({ name: 'fs', command: 'server', tools: { write: { undo: (_, result) => result } } }),
    postgres({ url: '', tables: { a: {}, b: { softDelete: 'gone' } }, grants: { roles: ['reader'] } }),
    postgres({ name: 'replica', url: '' }),
    postgres({ name: 'stock', url: '', tables: { a: { columns: ['n'] } } }),
    shell({
      root: '.',
      commands: {
        test: { description: 'Test', effect: 'read', run: ['npm', 'test'] },
        lint: {
          description: 'Lint',
          effect: 'read',
          run: ['lint', '{{file}}', '{{level}}'],
          parameters: { file: 'path', level: z.int().default(1) },
        },
      },
    }),
    stripe(),
  ],
  recipes: [
    incident,
    defineRecipe({ name: 'nightly', input: z.object({}), plan: () => ({ steps: [{ tool: 'ping' }] }) }),
  ],
  users: (id) => ({ contacts: [id] }),
});
