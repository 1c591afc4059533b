import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../client/index.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { ServedRoutes } from '../../server/http/index.ts';
import { answerOf, browser, startEdge } from './edge.ts';

const config = { principals: [{ id: 'ann', kind: 'person', token: 'ann-token' }] } as const;
const headers = { authorization: 'Bearer ann-token' };
const serving = (routes: object) => ({ routesFor: () => routes as ServedRoutes });
const echo = serving({ call: async (body: unknown) => ({ body }) });

describe('a body', () => {
  const post = async (body: string | Uint8Array, more = {}) => {
    const { url } = await startEdge(config, echo);
    return answerOf(fetch(`${url}/v1/calls`, { method: 'POST', body, headers: { ...headers, ...more } }));
  };

  test('may have a byte order mark and any content type, or be missing', async () => {
    expect((await post('\ufeff{"a":"é"}')).body).toEqual({ body: { a: 'é' } });
    expect((await post('')).body).toEqual({ body: {} });
  });

  test.each([
    ['{"a":', {}, 'not valid JSON'],
    [Uint8Array.of(0x22, 0xe9, 0x22), {}, 'not UTF-8'],
    ['{}', { 'content-encoding': 'gzip' }, 'compressed'],
  ])('%s with %j is refused as %s', async (body, more, cause) => {
    const detail = expect.stringContaining(cause);
    expect(await post(body, more)).toMatchObject({ status: 400, body: { code: 'bad_request', detail } });
  });

  test('may have 10 MiB, and no byte more', async () => {
    const text = (bytes: number) => `"${'x'.repeat(bytes - 2)}"`;
    expect((await post(text(10 * 2 ** 20))).status).toBe(200);
    expect(await post(text(10 * 2 ** 20 + 1))).toMatchObject({ status: 413, body: { code: 'too_large' } });
  });

  test.each([
    ['its length is announced', { 'content-length': 2 ** 30 }, 1],
    ['it is chunked', {}, 11 * 2 ** 20],
  ])('that is too large is refused before its end when %s', async (_name, more, bytes) => {
    const { url } = await startEdge(config, echo);
    const upload = request(`${url}/v1/calls`, { method: 'POST', headers: { ...headers, ...more } });
    upload.on('error', () => {}).write(Buffer.alloc(bytes, ' '));
    const [response] = (await once(upload, 'response')) as [IncomingMessage];
    expect(await json(response)).toMatchObject({ status: 413, detail: expect.stringContaining('10 MiB') });
    upload.destroy();
  });
});

test('an unknown path and a wrong method get problem documents', async () => {
  const { url } = await startEdge(config);
  const missing = await fetch(`${url}/v1/task`, { headers });
  expect(missing.headers.get('content-type')).toBe('application/problem+json');
  expect(await missing.json()).toMatchObject({ title: 'Not Found', status: 404, code: 'not_found' });
  const wrong = await fetch(`${url}/v1/tasks/T/cancel`, { headers });
  expect([wrong.status, wrong.headers.get('allow')]).toEqual([405, 'POST']);
  expect((await fetch(`${url}/v1/tasks`, { method: 'DELETE' })).headers.get('allow')).toBe('GET, HEAD, POST');
});

test('an unexpected error is traceable in the log, and its text goes nowhere', async () => {
  const lines: string[] = [];
  const log = pino({}, { write: (line) => void lines.push(line) });
  const fail = () => Promise.reject(new TypeError('MARKER\n    at MARKER'));
  const { url } = await startEdge(config, { ...serving({ tools: fail }), log });
  const { status, body } = await answerOf(fetch(`${url}/v1/tools`, { headers }));
  const logged = JSON.parse(lines.join(''));
  expect(logged).toMatchObject({ error: 'TypeError', route: 'GET /v1/tools' });
  expect(logged.frames[0]).toContain('edge.test.ts');
  expect([status, body.remedy]).toEqual([500, expect.stringContaining(logged.incident)]);
  expect(JSON.stringify([lines, body])).not.toContain('MARKER');
});

test('a server that is not ready is still alive', async () => {
  const { url } = await startEdge(config, { ready: async () => refuse('unavailable', 'No ledger.', 'Start it.') });
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect(await answerOf(fetch(`${url}/readyz`))).toMatchObject({ status: 503, body: { detail: 'No ledger.' } });
});

test('a port in use and a bad public URL are refused with a remedy', async () => {
  const port = Number(new URL((await startEdge(config)).url).port);
  await expect(startEdge(config, { port })).rejects.toThrow(`Port ${port} on 127.0.0.1 is in use. Stop what`);
  await expect(startEdge(config, { publicUrl: 'belayer.example.com' })).rejects.toThrow('Write it as https://host');
});

describe('what waits', () => {
  async function startWaiting() {
    const signals: AbortSignal[] = [];
    const wait = async (signal: AbortSignal) => {
      signals.push(signal);
      await once(signal, 'abort');
      signal.throwIfAborted();
    };
    const routes = {
      task: (_id: string, _options: unknown, signal: AbortSignal) => wait(signal),
      async *events(_filter: unknown, signal: AbortSignal) {
        yield await wait(signal);
      },
    };
    const edge = await startEdge(config, serving(routes));
    const client = connect({ url: edge.url, token: 'ann-token' });
    const leave = new AbortController();
    const stream = client.events({}, leave.signal)[Symbol.asyncIterator]();
    const outcomes = Promise.allSettled([client.task('T', { after: 1 }, leave.signal), stream.next()]);
    await expect.poll(() => signals).toHaveLength(2);
    return { edge, signals, leave, outcomes };
  }

  test('is let go when the caller leaves', async () => {
    const { signals, leave, outcomes } = await startWaiting();
    leave.abort('left');
    expect(await outcomes).toMatchObject([{ reason: 'left' }, { value: { done: true } }]);
    await expect.poll(() => signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  });

  test('is told when the server stops', async () => {
    const { edge, outcomes } = await startWaiting();
    await edge.stop();
    const reason = { code: 'unavailable', refusal: { message: 'The server is stopping.' } };
    expect(await outcomes).toMatchObject([{ reason }, { reason }]);
  });

  test('ends with the sign-in that opened it', async () => {
    onTestFinished(() => void vi.useRealTimers());
    async function* events() {
      yield { id: 'first' };
      vi.setSystemTime(Date.now() + 13 * 3_600_000);
      yield { id: 'second' };
    }
    const { url } = await startEdge(config, serving({ events }));
    const user = browser();
    await user.signIn(url, 'ann-token');
    const text = await (await user.send(`${url}/v1/events`)).text();
    expect(text).toMatch(/event: task\ndata: {"id":"first"}\n\nevent: problem\n.*"unauthenticated"/);
  });
});
