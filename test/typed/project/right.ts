// Code that must compile, and the exact types that it gets.
import { defineConfig, type Config, type Json, type Plan, type Tool } from 'belayer';
import {
  connect,
  definePlan,
  type Client,
  type PlanBuilder,
  type PlanResults,
  type ToolName,
  type ToolResult,
  type TypedSubmission,
} from 'belayer/client';
import { files } from 'belayer/tools/files';
import { expectTypeOf } from 'vitest';
import type config from './config.ts';

type Shop = typeof config;
type Under<Prefix extends string> = Extract<ToolName<Shop>, `${Prefix}.${string}`>;

expectTypeOf<Under<'email'>>().toEqualTypeOf<'email.send'>();
expectTypeOf<Under<'desk'>>().toEqualTypeOf<`desk.${'send' | 'draft' | 'send_draft' | 'contacts'}`>();
expectTypeOf<
  Under<'postgres'>
>().toEqualTypeOf<`postgres.${'query' | 'update' | 'soft_delete' | 'grant' | 'revoke'}`>();
expectTypeOf<Under<'replica'>>().toEqualTypeOf<'replica.query'>();
expectTypeOf<Under<'stock'>>().toEqualTypeOf<'stock.query' | 'stock.update'>();
expectTypeOf<Under<'shell'>>().toEqualTypeOf<'shell.test' | 'shell.lint'>();

type Order = {
  id: string;
  cents: number;
  placed: string;
  customer: { email: string; phone: string | null };
  note?: string;
};
expectTypeOf<ToolResult<Shop, 'orders.affected'>>().toEqualTypeOf<{ orders: Order[]; count: number }>();
expectTypeOf<ToolResult<Shop, 'orders.refund'>>().toEqualTypeOf<{ id: string }>();
expectTypeOf<ToolResult<Shop, 'reports.start'>>().toEqualTypeOf<{ url: string }>();
expectTypeOf<ToolResult<Shop, 'ping'>>().toEqualTypeOf<null>();
expectTypeOf<ToolResult<Shop, 'raw'>>().toEqualTypeOf<Json>();

const plan: Plan = definePlan<Shop>(
  (p) => {
    const hit = p.step(
      'orders.affected',
      { incident: 'INC-7' },
      { expect: (own) => ({ ref: own.count, under: 100, within: '5m' }) },
    );
    const refunds = p.forEach(
      hit.orders,
      { key: 'customer.email', max_failures: '10%', when: { ref: hit.count, over: 0 } },
      (order) => p.step('orders.refund', { order: order.id, cents: order.cents, why: 'outage' }, { id: 'refund' }),
    );
    p.forEach(refunds.done, { key: 'key' }, ({ item, results }) => {
      p.step('email.send', {
        to: [item.customer.email, 'b@example.com'],
        subject: item.note,
        body: p.text`${results.refund.id}`,
      });
    });
    p.forEach([{ id: hit.orders[0].id, cents: 5 }], {}, (order) =>
      p.step('orders.refund', { order: order.id, cents: order.cents }),
    );
    p.forEach(p.step('tree', {}), { key: 'name' }, (folder) => p.step('files.read', { path: folder.children[0].name }));
    p.parallel({ keep: true, needs: [refunds] }, () => [p.step('ping', {}), p.step('shell.test', {})]);

    const pick = p.ask({ question: 'Which?', options: hit.orders, label: 'id' });
    const why = p.ask({ question: 'Why?', options: ['outage', 'goodwill'], default: 'outage' });
    const it = p.form({
      question: p.text`What of ${pick.choice.id}?`,
      schema: {
        type: 'object',
        properties: { cents: { type: 'integer' }, state: { type: 'string', enum: ['a', 'b'] } },
        required: ['cents'],
      },
    });
    p.step(
      'orders.refund',
      { order: pick.choice.id, cents: it.answer.cents, why: why.choice },
      { when: { ref: it.answer.state, equals: 'a' } },
    );
    p.wait({ until: pick.choice.placed });
    const back = p.wait({ event: 'back', timeout: '14d' });
    p.step('files.read', { path: back.data }, { when: { ref: back.data, not_equals: { a: 1 } } });
    p.step('files.read', { path: p.assume<{ tag: string }>(back.data).tag });
    p.step('files.read', { path: p.assume<string>(pick.choice.customer.phone) });
    p.step('reports.start', { day: '2027-03-14' });

    const found = p.step('uploads.search', { text: 'a' });
    p.step('files.replace', { path: found.paths, old_text: 'a', new_text: 'b' });
    p.step('files.purge', { trash_id: p.step('files.delete', { path: 'a' }).trash_id });
    p.step('github.open_pull_request', { head: p.step('git.push', {}).branch, title: 'a' });
    p.step('calendar.delete', { id: p.step('calendar.list', { from: '2027-03-14' }).events[0].id });
    p.step('desk.send_draft', { id: p.step('desk.draft', { to: 'a@example.com', subject: 'a', body: 'b' }).id });
    p.step('http.send', { url: 'https://example.com', json: { paths: found.paths }, query: { n: hit.count } });
    p.step('postgres.update', { table: 'a', set: { n: hit.count }, where: { id: { lt: hit.count } } });
    p.step('stripe.refund', {
      payment: p.step('stripe.charge', { customer: 'c', amount: 1, currency: 'USD' }).id,
      amount: 1,
      currency: 'USD',
    });
    p.step('files.write', { path: 'a', content: p.step('shell.lint', { file: 'a' }).stdout });
    p.step('files.read', { path: p.step('fs.anything', { at: hit.count }).structuredContent });
  },
  { locks: ['refunds'], on_failure: 'ask' },
);

export const withResults = definePlan((p: PlanBuilder<Shop>) => [
  p.step('orders.refund', { order: 'O1', cents: 1 }, { id: 'refund' }),
  p.step('reports.start', { day: '2027-03-14' }, { id: 'report' }),
  p.step('ping', {}),
]);
expectTypeOf<PlanResults<typeof withResults>>().toEqualTypeOf<{ refund: { id: string }; report: { url: string } }>();
expectTypeOf<PlanResults<Plan>>().toEqualTypeOf<Record<string, Json>>();

export const belayer = connect<Shop>({ url: '', token: '' });
await belayer.submit({ plan, apply: true });
await belayer.submit({ plan: withResults });
await belayer.submit({ goal: 'Refund them' });
await belayer.submit({ recipe: 'nightly' });
const submission: TypedSubmission<Shop> = { id: 'a', recipe: 'incident', input: { id: 'INC-7' } };
await belayer.submit(submission);
await belayer.call({ tool: 'git.status' });
export const answer = await belayer.call({ tool: 'orders.refund', parameters: { order: 'O1', cents: 1 }, wait: '1m' });
if (answer.status === 'done') expectTypeOf(answer.result).toEqualTypeOf<{ id: string }>();
expectTypeOf(connect<Config>({ url: '', token: '' })).toEqualTypeOf<Client>();
export const plain: Client = belayer;

export const status = (p: PlanBuilder<Shop>) => p.parallel({}, () => p.step('git.status', {}, { id: 'status' }));

// With no config, or with tools whose types were lost, any name compiles.
definePlan((p) => p.step('a', { b: p.step('c', {}) }));
declare const lost: Tool[];
export const mixed = defineConfig({ tools: [...lost, ...files({ root: '.' })] });
definePlan<typeof mixed>((p) => p.step('anything', { at: p.step('files.read', { path: 'a' }).content }));
await connect<typeof mixed>({ url: '', token: '' }).submit({ plan });
