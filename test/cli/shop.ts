import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import type { Client } from '../../client/client.ts';
import { connect } from '../../client/index.ts';
import type { Plan } from '../../core/plan/schema.ts';
import { findDev } from '../../runtime/dev/file.ts';
import { belayer, launch, service, type Options, type Running } from './process.ts';

/** A config whose tools write each effect to a file, where the tests count them. */
export const shopConfig = (rest = "policy: { soft_window: '0s', cancel_window: '0s' }") => `
import { appendFileSync, existsSync } from 'node:fs';
import { defineConfig, defineTool, NotApplied } from 'belayer';
import { email } from 'belayer/tools/email';
import { z } from 'zod';
const effect = (line) => (appendFileSync('effects.log', line + '\\n'), {});
const order = z.object({ order: z.string() });
const tool = (name, effect, rest) => defineTool({ name, description: name, effect, input: order, ...rest });
export default defineConfig({
  tools: [
    tool('orders.get', 'read', { output: z.object({ cents: z.int() }), apply: () => ({ cents: 1200 }) }),
    tool('orders.hold', 'write', {
      preview: (p) => ({ summary: 'Hold order ' + p.order, undo: 'Frees the order' }),
      apply: (p) => effect(p.order + ' held'),
      undo(p) {
        if (p.order.startsWith('stuck')) throw new NotApplied('The warehouse is closed.');
        return effect(p.order + ' freed');
      },
    }),
    tool('orders.refund', 'irreversible', {
      input: order.extend({ cents: z.int().positive() }),
      facts: (p) => ({ amount: { minor: p.cents, currency: 'USD' }, subject: p.order }),
      preview(p) {
        if (p.cents === 13) throw new Error('The provider takes no refund of 13 cents.');
        return { summary: 'Refund order ' + p.order, consequence: 'The money leaves the account' };
      },
      apply: (p) => effect(p.order + ' refunded ' + p.cents),
    }),
    tool('orders.ship', 'irreversible', { cancelWindow: '1h', apply: (p) => effect(p.order + ' shipped') }),
    tool('orders.refuse', 'draft', { apply() { throw new NotApplied('The shop said no.'); } }),
    tool('orders.hang_up', 'draft', { apply() { throw new Error('The line dropped.'); } }),
    ...email({ from: 'shop@example.com' }),
  ],
  ${rest},
});`;

/** Part of a config, whose `users` fails while `shop.directory(false)` is in force. */
export const DIRECTORY = `users() { if (existsSync('down')) throw new Error('The directory is down.'); return {}; }`;

export const step = (name: string, order: string, more: object = {}) => ({
  id: name,
  tool: `orders.${name}`,
  parameters: { order, ...more },
});

/** One `belayer dev` for a test file. */
export function useShop({ config = shopConfig(), token }: { config?: string; token?: string } = {}) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'belayer-')));
  const env: Record<string, string> = token === undefined ? {} : { BELAYER_TOKEN: token };
  let dev: Running | undefined;
  const shop = {
    cwd,
    env,
    url: '',
    client: undefined as unknown as Client,
    cli: (...args: string[]) => belayer(args, { cwd, env }),
    /** What happened to this order, in order. */
    effects: (order: string) =>
      readFileSync(join(cwd, 'effects.log'), 'utf8')
        .split('\n')
        .flatMap((line) => (line.startsWith(`${order} `) ? [line.slice(order.length + 1)] : [])),
    directory: (isUp: boolean) =>
      isUp ? rmSync(join(cwd, 'down'), { force: true }) : writeFileSync(join(cwd, 'down'), ''),
    /** A command in a terminal, which is stopped when the test ends. */
    terminal(this: void, args: string[], more: Options['env'] = {}) {
      const running = launch(args, { cwd, env: { ...env, ...more }, terminal: true });
      onTestFinished(async () => {
        await running.stop();
      });
      return running;
    },
    file(name: string, plan: Plan) {
      writeFileSync(join(cwd, `${name}.json`), JSON.stringify(plan));
      return `${name}.json`;
    },
    /** Starts a task and gives its first request. */
    async gate(id: string, ...steps: Plan['steps']) {
      await shop.client.submit({ id, apply: true, plan: { steps } });
      const request = await shop.client.waitForRequest(id);
      if (request === null) throw new Error(`${id} ended with no request.`);
      return request;
    },
  };
  beforeAll(async () => {
    writeFileSync(join(cwd, 'belayer.config.ts'), config);
    writeFileSync(join(cwd, 'effects.log'), '');
    const { running, ready } = await service(['dev', '--port', '0'], { cwd });
    dev = running;
    shop.url = ready.url;
    shop.client = connect({ url: ready.url, token: token ?? (await findDev(join(cwd, '.belayer')))?.token ?? '' });
  });
  afterAll(async () => {
    await dev?.stop();
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  });
  return shop;
}
