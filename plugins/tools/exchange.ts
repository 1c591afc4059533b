import { request as plainRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as secureRequest } from 'node:https';
import { NotApplied } from '../../core/tool/not-applied.ts';
import { reasonOf } from './reason.ts';

interface Outgoing {
  method: string;
  headers?: Record<string, string>;
  body?: string | undefined;
  signal: AbortSignal;
  /** Default 32 MiB. */
  maxBytes?: number;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The body was longer than `maxBytes`, and is cut there. */
  truncated: boolean;
}

// Well inside a tool's timeout, so that an unreachable host is a plain failure.
const CONNECT_TIMEOUT_MS = 10_000;

/**
 * One HTTP request on a connection of its own, never repeated and never redirected. Unlike `fetch`, it knows whether
 * the request can have left: it throws `NotApplied` exactly when no connection was made.
 */
export async function exchange(url: URL, outgoing: Outgoing): Promise<Reply> {
  const { method, body, signal, maxBytes = 32 * 1024 * 1024 } = outgoing;
  const secure = url.protocol === 'https:';
  const length = body === undefined ? {} : { 'content-length': String(Buffer.byteLength(body)) };
  const headers = { 'user-agent': 'belayer', 'accept-encoding': 'identity', ...outgoing.headers, ...length };
  let connected = false;
  let timer: NodeJS.Timeout | undefined;
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (secure ? secureRequest : plainRequest)(url, { method, headers, signal, agent: false }, resolve);
      timer = setTimeout(() => request.destroy(new Error('the connection timed out')), CONNECT_TIMEOUT_MS);
      request.on('error', reject).once('socket', (socket) => {
        socket.once(secure ? 'secureConnect' : 'connect', () => {
          connected = true;
          clearTimeout(timer);
        });
      });
      request.end(body);
    });
    return { status: response.statusCode ?? 0, headers: response.headers, ...(await readUpTo(response, maxBytes)) };
  } catch (cause) {
    if (connected) throw new Error(`${url.host} gave no complete answer: ${reasonOf(cause)}`, { cause });
    throw new NotApplied(`${url.host} could not be reached: ${reasonOf(cause)}`, { cause, retryable: true });
  } finally {
    clearTimeout(timer);
  }
}

async function readUpTo(chunks: AsyncIterable<Buffer>, maxBytes: number): Promise<Pick<Reply, 'body' | 'truncated'>> {
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    kept.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { body: Buffer.concat(kept, Math.min(size, maxBytes)), truncated: size > maxBytes };
}

/** `exchange` for a library that takes a `fetch`. Its errors have no `code`, which libraries take as a cue to resend. */
export function fetchOnce(signal: AbortSignal): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    const reply = await exchange(url, {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: request.body ? await request.text() : undefined,
      signal,
    });
    if (reply.truncated) throw new Error(`The answer from ${url.host} is too large. Ask for less.`);
    const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(reply.body.length > 0 ? new Uint8Array(reply.body) : null, { status: reply.status, headers });
  };
}
