import { EventSourceParserStream } from 'eventsource-parser/stream';
import { BelayerError, refusal, refuse } from '../core/errors/refusal.ts';
import { bounded } from '../core/plan/bounds.ts';
import { isObject } from '../core/values/json.ts';
import { refusalIn, VIA_HEADER, type Via } from './wire.ts';

export interface ConnectOptions {
  /** The server, such as `http://127.0.0.1:7411`. It may have a path. */
  url: string;
  /** A principal's token, or a JWT from the identity provider. Without one, a browser sends its sign-in cookie. */
  token?: string;
  /** The route that the audit records. Default: `http`. */
  via?: Via;
}

interface Transport {
  get<Result>(path: string, query?: object, signal?: AbortSignal): Promise<Result>;
  post<Result>(path: string, body?: unknown, signal?: AbortSignal): Promise<Result>;
  /** Ends when `signal` aborts, and throws `unavailable` if the server goes away. */
  stream<Item>(path: string, query?: object, signal?: AbortSignal): AsyncIterable<Item>;
}

export function createTransport({ url, token, via = 'http' }: ConnectOptions): Transport {
  const base = baseOf(url);
  const headers = { [VIA_HEADER]: via, ...authorization(token) };

  /** Anything that is not yet a refusal is a fault of the connection. */
  function explain(error: unknown, { signal, method }: RequestInit): never {
    signal?.throwIfAborted();
    throw error instanceof BelayerError ? error : unreachable(base, error, method === 'POST');
  }

  async function open(path: string, init: RequestInit, type: string): Promise<Response> {
    const content = init.body === undefined ? undefined : { 'content-type': 'application/json' };
    // A redirect would turn a POST into a GET, whose answer could pass for success.
    const response = await fetch(base + path, {
      ...init,
      redirect: 'manual',
      headers: { ...headers, ...content, accept: type },
    });
    if (response.ok && response.headers.get('content-type')?.startsWith(type)) return response;
    const refused = refusalIn(await response.json().catch(() => undefined));
    throw refused ? new BelayerError(refused) : foreign(base, response.status);
  }

  async function exchange<Result>(path: string, init: RequestInit): Promise<Result> {
    try {
      return (await (await open(path, init, 'application/json')).json()) as Result;
    } catch (error) {
      return explain(error, init);
    }
  }

  return {
    get: (path, query, signal) => exchange(path + search(query), { signal }),
    post: async (path, body = {}, signal) =>
      exchange(path, { method: 'POST', body: JSON.stringify(bounded(body)), signal }),
    async *stream<Item>(path: string, query?: object, signal?: AbortSignal) {
      const left = new AbortController();
      const init = { signal: signal ? AbortSignal.any([signal, left.signal]) : left.signal };
      try {
        yield* itemsOf<Item>(await open(path + search(query), init, 'text/event-stream'));
        throw new Error('the stream ended');
      } catch (error) {
        if (!signal?.aborted) explain(error, init);
      } finally {
        left.abort();
      }
    },
  };
}

async function* itemsOf<Item>({ body }: Response): AsyncIterable<Item> {
  // Safari cannot iterate over a stream.
  const reader = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const data: unknown = JSON.parse(read.value.data);
    const refused = read.value.event === 'problem' && refusalIn(data);
    if (refused) throw new BelayerError(refused);
    if (read.value.event === 'task') yield data as Item;
  }
}

function baseOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed === undefined || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
    const remedy = 'Write it as http://host:port or https://host, with no password in it.';
    return refuse('bad_request', "The server's address is not an HTTP URL.", remedy);
  }
  return parsed.origin + parsed.pathname.replace(/\/+$/, '');
}

function authorization(token: string | undefined): Record<string, string> {
  if (!token) return {};
  if (/^[ -~]+$/.test(token.trim())) return { authorization: `Bearer ${token.trim()}` };
  return refuse('unauthenticated', 'The token has characters that a header cannot carry.', 'Copy it again.');
}

function search(query: object = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const text = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)])).toString();
  return text === '' ? '' : `?${text}`;
}

function unreachable(base: string, error: unknown, isWrite: boolean): BelayerError {
  const cause = isObject(error) && isObject(error.cause) ? error.cause : error;
  const why = isObject(cause) ? String(cause.code ?? cause.message) : String(cause);
  const mayHaveArrived = isWrite && !/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|bad port)$/.test(why);
  const remedy = mayHaveArrived
    ? 'The request may have arrived. Once the server is back, look before you repeat it, or repeat it with the same id.'
    : 'Check the address, and that "belayer dev" or "belayer serve" is running.';
  return new BelayerError(refusal('unavailable', `Belayer cannot be reached at ${base} (${why}).`, remedy), {
    cause: error,
  });
}

/** The answer of a proxy, or of some other server. */
function foreign(base: string, status: number): BelayerError {
  if (status === 413) {
    const message = `A proxy in front of ${base} refused the request as too large.`;
    return new BelayerError(refusal('too_large', message, "Send less, or raise the proxy's limit."));
  }
  const message = `${base} answered with status ${status}, but not as Belayer does.`;
  return new BelayerError(refusal('unavailable', message, 'Check the address, and any proxy in between.'));
}
