// Each comment gives words that the compiler's message for the next line must have.
import { defineConfig, type Tool } from 'belayer';
import { connect, definePlan } from 'belayer/client';
import { files } from 'belayer/tools/files';
import { postgres } from 'belayer/tools/postgres';
import { shell } from 'belayer/tools/shell';
import type config from './config.ts';
import type { mixed } from './right.ts';

definePlan<typeof config>((p) => {
  const hit = p.step('orders.affected', { incident: 'INC-7' });
  const order = hit.orders[0];
  // @ts-expect-error '"orders.refnud"' is not assignable
  p.step('orders.refnud', { order: 'O1', cents: 1 });
  // @ts-expect-error Property 'cents' is missing
  p.step('orders.refund', { order: 'O1' });
  // @ts-expect-error 'note' does not exist
  p.step('orders.refund', { order: 'O1', cents: 1, note: 'a' });
  // @ts-expect-error Type 'string' is not assignable to type 'OrRef<number>'
  p.step('orders.refund', { order: 'O1', cents: '1' });
  // @ts-expect-error Type 'RefTo<string>' is not assignable to type 'OrRef<number>'
  p.step('orders.refund', { order: 'O1', cents: order.id });
  // @ts-expect-error Type 'RefTo<string>' is not assignable to type 'OrRef<number>'
  p.step('orders.refund', { order: 'O1', cents: p.text`${order.cents}` });
  // @ts-expect-error Type 'RefTo<string | null>' is not assignable
  p.step('orders.refund', { order: order.customer.phone, cents: 1 });
  // @ts-expect-error '"whim"' is not assignable
  p.step('orders.refund', { order: 'O1', cents: 1, why: 'whim' });
  // @ts-expect-error Type 'Date' is not assignable to type 'OrRef<string>'
  p.step('reports.start', { day: new Date() });
  // @ts-expect-error Type 'boolean' is not assignable
  p.step('ping', { loud: true });
  // @ts-expect-error Property 'order' does not exist
  p.forEach(hit.order, {}, () => {});
  // @ts-expect-error 'RefTo<number>' is not assignable
  p.forEach(hit.count, {}, () => {});
  // @ts-expect-error '"uid"' is not assignable
  p.forEach(hit.orders, { key: 'uid' }, () => {});
  // @ts-expect-error Property 'cent' does not exist
  p.forEach(hit.orders, {}, (each) => each.cent);
  // @ts-expect-error Property 'length' does not exist
  console.log(hit.orders.length);
  // @ts-expect-error Property 'total' does not exist
  console.log(order.total);
  const set = p.forEach(hit.orders, {}, () => p.step('ping', {}, { id: 'ping' }));
  // @ts-expect-error Property 'pong' does not exist
  console.log(set.done[0].results.pong);
  // @ts-expect-error 'optinal' does not exist
  p.step('ping', {}, { optinal: true });
  // @ts-expect-error Type 'string' is not assignable to type 'number
  p.step('ping', {}, { when: { ref: hit.count, equals: 'many' } });
  // @ts-expect-error is not assignable
  p.step('ping', {}, { when: { ref: hit.count, over: 1, under: 5 } });
  // @ts-expect-error Property 'dirty' does not exist
  p.step('git.status', {}, { expect: (own) => ({ ref: own.dirty, equals: true }) });
  // @ts-expect-error is missing in type 'RefTo<number>'
  p.step('ping', {}, { needs: [hit.count] });
  // @ts-expect-error is not assignable
  p.wait({ for: '1h', event: 'back' });
  // @ts-expect-error '"title"' is not assignable
  p.ask({ question: 'Which?', options: hit.orders, label: 'title' });
  const it = p.form({ question: 'Tag?', schema: { type: 'object', properties: { tag: { type: 'string' } } } });
  // @ts-expect-error Property 'tog' does not exist
  console.log(it.answer.tog);

  // @ts-expect-error Property 'start' is missing
  p.step('calendar.create', { title: 'a' });
  // @ts-expect-error Type 'number' is not assignable
  p.step('email.send', { to: 1, subject: 'a', body: 'b' });
  // @ts-expect-error '"email.draft"' is not assignable
  p.step('email.draft', { to: 'a', subject: 'a', body: 'b' });
  // @ts-expect-error Property 'text' does not exist
  console.log(p.step('uploads.read', { path: 'a' }).text);
  // @ts-expect-error 'contents' does not exist
  p.step('files.write', { files: [{ path: 'a', content: 'b', contents: 'b' }] });
  // @ts-expect-error Property 'message' is missing
  p.step('git.commit', {});
  // @ts-expect-error Type 'string' is not assignable to type 'OrRef<number>'
  p.step('github.comment', { number: '1', body: 'a' });
  // @ts-expect-error '"GET"' is not assignable
  p.step('http.send', { url: 'a', method: 'GET' });
  // @ts-expect-error '"fss.read"' is not assignable
  p.step('fss.read', {});
  // @ts-expect-error Property 'text' does not exist
  console.log(p.step('fs.read', {}).text);
  // @ts-expect-error Property 'duration' is missing
  p.step('postgres.grant', { role: 'reader', member: 'kim' });
  // @ts-expect-error Property 'file' is missing
  p.step('shell.lint', { level: 2 });
  // @ts-expect-error Property 'currency' is missing
  p.step('stripe.refund', { payment: 'pi_1', amount: 1 });
});

// @ts-expect-error 'file' does not exist
definePlan<typeof mixed>((p) => p.step('files.read', { path: 'a', file: 'a' }));

const belayer = connect<typeof config>({ url: '', token: '' });
// @ts-expect-error '{}' is not assignable
await belayer.submit({});
// @ts-expect-error '"incidnet"' is not assignable
await belayer.submit({ recipe: 'incidnet', input: { id: 'a' } });
// @ts-expect-error Property 'input' is missing
await belayer.submit({ recipe: 'incident' });
// @ts-expect-error Type 'number' is not assignable to type 'string'
await belayer.submit({ recipe: 'incident', input: { id: 7 } });
// @ts-expect-error 'least' does not exist
await belayer.submit({ recipe: 'incident', input: { id: 'a', least: 1 } });
// @ts-expect-error is not assignable
await belayer.submit({ goal: 'a', plan: { steps: [] } });
// @ts-expect-error '"pong"' is not assignable
await belayer.call({ tool: 'pong' });
// @ts-expect-error Property 'parameters' is missing
await belayer.call({ tool: 'orders.refund' });
// @ts-expect-error Property 'cents' is missing
await belayer.call({ tool: 'orders.refund', parameters: { order: 'O1' } });
const answer = await belayer.call({ tool: 'git.status' });
// @ts-expect-error 'answer.result' is possibly 'null'
console.log(answer.result.clean);

declare const tools: Tool[];
const bare = defineConfig({ tools });
// @ts-expect-error is not assignable
await connect<typeof bare>({ url: '', token: '' }).submit({ recipe: 'incident' });
// @ts-expect-error 'recipies' does not exist
defineConfig({ recipies: [] });
// @ts-expect-error 'untrustd' does not exist
files({ root: '.', untrustd: true });
// @ts-expect-error 'colums' does not exist
postgres({ url: '', tables: { a: { show: ['a'], colums: ['b'] } } });
// @ts-expect-error 'timout' does not exist
shell({ root: '.', commands: { a: { description: 'a', effect: 'read', run: ['a'], timout: '1s' } } });
