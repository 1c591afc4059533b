// A worker and a server in one process, on the build in a given folder. Its config is the same for every release.
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type * as Main from '../../../index.ts';
import type * as Runtime from '../../../runtime/index.ts';
import { NO_WINDOWS, PRINCIPALS } from '../../support/principals.ts';

export interface Given {
  root: string;
  providerUrl: string;
  /** The cancel window of the tool `later`. */
  window: string;
  options: Runtime.StartOptions;
}

const { root, providerUrl, window, options }: Given = JSON.parse(process.argv[2] ?? '');
const { defineTool, NotApplied }: typeof Main = await import(pathToFileURL(`${root}/dist/index.js`).href);
const { start }: typeof Runtime = await import(pathToFileURL(`${root}/dist/runtime/index.js`).href);

const ask = async (path: string, body: object) =>
  (await fetch(`${providerUrl}/${path}`, { method: 'POST', body: JSON.stringify(body) })).json();

async function call(what: string, { idempotencyKey: key }: Main.ToolContext): Promise<void> {
  if ((await ask('call', { what, key })) === 'refuse') throw new NotApplied('The provider refused.');
}

const toolOf = (name: string, effect: 'write' | 'irreversible', reconciles = false) =>
  defineTool<{ name: string }, void>({
    name,
    description: 'A test tool',
    effect,
    input: z.object({ name: z.string() }),
    timeout: '20s',
    settleAfter: '1s',
    apply: (parameters, context) => call(`${name} ${parameters.name}`, context),
    ...(effect === 'write' && { undo: (parameters, _, context) => call(`undo ${parameters.name}`, context) }),
    ...(reconciles && {
      reconcile: async (_, { idempotencyKey: key }) => ({
        outcome: (await ask('has', { key })) ? 'applied' : 'absent',
      }),
    }),
  });

const tools = [
  toolOf('write', 'write', true),
  toolOf('send', 'irreversible'),
  toolOf('later', 'irreversible'),
  toolOf('traced', 'irreversible', true),
];
const policy = { ...NO_WINDOWS, rules: [{ id: 'held', match: { tools: ['later'] }, cancel_window: window }] };
const { url } = await start({ tools, principals: PRINCIPALS.filter(({ id }) => id === 'ann'), policy }, options);
process.once('disconnect', () => process.exit(1));
process.send?.({ url });
