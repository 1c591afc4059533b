import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { defineTool } from '../../core/tool/define.ts';
import type { Tool } from '../../core/tool/types.ts';
import type { Json } from '../../core/values/json.ts';
import { cutUp, loadChunks } from '../../ledger/large/chunks.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { listSummaries, listTasks } from '../../ledger/tasks/list.ts';
import { benchFor } from '../losses/bench.ts';
import { rowsOf } from './ledgers.ts';

const text = (word: string) => `${word} and so on. `.repeat(10_000);
const named = z.object({ word: z.string() });
const base = { description: 'A test tool' };

function toolsWith(received: unknown[] = []) {
  return [
    defineTool({
      ...base,
      name: 'fetch',
      effect: 'read',
      untrusted: true,
      input: named,
      apply: ({ word }) => ({ word, text: text(word) }),
    }),
    defineTool({
      ...base,
      name: 'save',
      effect: 'write',
      input: z.object({ path: z.string(), body: z.string().default('') }),
      facts: ({ path }) => ({ paths: [path] }),
      apply: ({ body }) => (received.push(body), `saved ${body}`),
      undo: ({ body }, result) => void received.push([body, result]),
    }),
    defineTool({
      ...base,
      name: 'send',
      effect: 'irreversible',
      input: z.object({ body: z.string() }),
      apply: ({ body }) => void received.push(body),
    }),
  ];
}

const fetch = (word: string) => ({ id: word, tool: 'fetch', parameters: { word } });
const save = (path: string, body: Json = '') => ({ tool: 'save', parameters: { path, body } });
const send = (body: Json) => ({ tool: 'send', parameters: { body } });

/** How many times the ledger decrypts a whole text while the work runs. */
async function textsOpened({ codec }: Ledger, work: () => Promise<unknown>) {
  const open = vi.spyOn(codec, 'open');
  await work();
  const count = open.mock.calls.filter(([sealed]) => sealed.length > 100_000).length;
  open.mockRestore();
  return count;
}

describe('a large value', () => {
  it('is stored once, though a result, two calls and a request hold it', async () => {
    const bench = await benchFor(toolsWith(), { steps: [fetch('one'), send({ $ref: 'one.text' })] });
    await bench.drive();
    const { plan, request } = await bench.view();
    const shown = [plan.steps[1]?.resolved_parameters?.body, request?.items[0]?.parameters.body];
    expect(shown).toEqual([text('one'), text('one')]);
    // Base64 adds a third, and the other rows some more.
    expect(JSON.stringify(await rowsOf(bench.ledger.database)).length).toBeLessThan(text('one').length * 2);
  });

  it('reaches the tool and its undo whole on workers that have never seen the task', async () => {
    const received: unknown[] = [];
    const tools = toolsWith(received);
    const later = { ...send({ $ref: 'one.text' }), when: { ref: 'one.word', equals: 'one' } };
    const bench = await benchFor(tools, { steps: [fetch('one'), save('a', text('two')), later] });
    await bench.drive({ ledger: await bench.ledgerWith(tools) });
    await bench.answer('approve');
    await bench.drive({ ledger: await bench.ledgerWith(tools) });
    await bench.tell({ type: 'undo' });
    await bench.drive({ ledger: await bench.ledgerWith(tools) });
    expect(received).toEqual([text('two'), text('one'), [text('two'), `saved ${text('two')}`]]);
  });

  it('is read only by the steps that use it, and by no summary', async () => {
    const tools = toolsWith();
    const steps = [...['one', 'two', 'three'].map(fetch), send('first'), send({ $ref: 'two.text' })];
    const bench = await benchFor(tools, { steps });
    await bench.drive();
    await bench.answer('approve');
    const [worker, server] = [await bench.ledgerWith(tools), await bench.ledgerWith(tools)];
    expect(await textsOpened(worker, () => bench.drive({ ledger: worker }))).toBe(1);
    expect(await textsOpened(server, () => listSummaries(server, { limit: 5, viewer: undefined }))).toBe(0);
  });

  it('does not make two steps that share it look alike', async () => {
    const tools = toolsWith().map((tool) => ({ ...tool, description: `Do ${tool.name}`, input: z.looseObject({}) }));
    const parameters = { body: text('one'), word: { $ref: 'one.word' } };
    const steps = [fetch('one'), { tool: 'fetch', parameters }, { tool: 'send', parameters }];
    const bench = await benchFor(tools as Tool[], { steps });
    const [task] = (await listTasks(await bench.ledgerWith([]), { limit: 1, viewer: undefined })).items;
    expect(task?.plan.steps.map(({ summary }) => summary)).toEqual(['Do fetch', 'Do fetch', 'Do send']);
  });

  it('is never taken for an empty one if its chunk is gone', async () => {
    const received: unknown[] = [];
    const tools = toolsWith(received);
    const bench = await benchFor(tools, { steps: [save('a', text('one'))] });
    await bench.ledger.database.write(({ db }) => db.deleteFrom('chunks').execute());
    await expect(bench.drive({ ledger: await bench.ledgerWith(tools) })).rejects.toThrow('changed or damaged');
    expect(received).toEqual([]);
  });

  it('comes back as it was, wherever it is cut', async () => {
    const { ledger: opened } = await benchFor(toolsWith(), { steps: [fetch('one')] });
    const odd = JSON.parse('{"__proto__": {"__proto__": "some long text"}, "2": [null, "\\ud800 and more"]}') as Json;
    const property = fc.asyncProperty(fc.jsonValue(), fc.integer({ min: 1, max: 60 }), async (value, largeBytes) => {
      const [ledger, written] = [{ ...opened, largeBytes }, JSON.stringify([value, odd, value])];
      const cut = cutUp(ledger, 'task', JSON.parse(written))!;
      const [loaded] = await ledger.database.write(async ({ db }) => {
        await cut.store(db);
        return loadChunks(ledger, db, 'task', [cut.id]);
      });
      expect(JSON.stringify(loaded)).toBe(written);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

describe("a session's untrusted results", () => {
  it('are read once, and again only for a value that they hold', async () => {
    const tools = toolsWith();
    const steps = [
      ...['one', 'two', 'planted'].map(fetch),
      ...['a.txt', 'b.txt', 'c.txt', 'planted'].map((path) => save(path)),
    ];
    const bench = await benchFor(tools, { steps });
    // Three for their sieves, and one for the last step.
    expect(await textsOpened(bench.ledger, () => bench.drive())).toBe(4);
    const flags = (await bench.view()).plan.steps.map((step) => step.flags.map(({ code }) => code).join());
    expect(flags.slice(3)).toEqual(['', '', '', 'untrusted_source']);
  });
});
