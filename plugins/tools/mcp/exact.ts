// The MCP library hands each message to JSON.parse, which rounds long numbers and knows no limit. It has no option for
// another parser, so a server's messages are rewritten on their way to it.
import { EventSourceParserStream, type EventSourceMessage } from 'eventsource-parser/stream';
import { envelopeOf, errorAnswer, splitLines, type Envelope } from '../../../core/document/rpc.ts';
import { refusal } from '../../../core/errors/refusal.ts';
import { PAST } from '../../../core/values/bounds.ts';
import { isJsonObject, valueAt, type Json } from '../../../core/values/json.ts';
import { asQuoted, scanJson } from '../../../core/values/scan.ts';

// Room for a result at Belayer's own limit, which servers send twice: as text and as structured content.
export const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
const TOO_LONG = 'over the limit of 32 MiB';

/** An error in place of an answer, so that its call ends at once. Any other message is dropped. */
function inPlaceOf({ id, method }: Envelope, cause: string): string {
  if (id === undefined || method !== undefined) return '';
  const refused = refusal('too_large', `The MCP server's answer is ${cause}.`, 'Ask it for less.');
  return JSON.stringify(errorAnswer(id, 'internal', refused));
}

/**
 * Only a result's `structuredContent` gets its long numbers as text. Elsewhere the protocol demands a number, as in a
 * tool's schema with `"maximum": 9223372036854775807`.
 */
function rewritten(text: string): string {
  const scanned = scanJson(text, asQuoted);
  if (!scanned.ok) return inPlaceOf(envelopeOf(text), PAST[scanned.limit]);
  if (scanned.text === text) return text;
  try {
    const exact = valueAt(JSON.parse(scanned.text) as Json, ['result', 'structuredContent']);
    if (exact === undefined) return text;
    const message = JSON.parse(text) as Json;
    const result = valueAt(message, ['result']);
    if (isJsonObject(result)) result.structuredContent = exact;
    return JSON.stringify(message);
  } catch {
    // The library reports what is not JSON.
    return text;
  }
}

/** The library starts the program itself, so its buffer of what it has read is the one place to step in. */
export function readExactly<Transport extends object>(transport: Transport): Transport {
  const buffer = (transport as { _readBuffer?: { append?: (chunk: Uint8Array) => void } })._readBuffer;
  if (typeof buffer?.append !== 'function') {
    throw new Error('This version of @modelcontextprotocol/client would round long numbers. Install version 2.6.');
  }
  const append = buffer.append.bind(buffer);
  buffer.append = splitLines(MAX_MESSAGE_BYTES, ({ text, envelope }) =>
    append(Buffer.from(`${text === undefined ? inPlaceOf(envelope(), TOO_LONG) : rewritten(text)}\n`)),
  );
  return transport;
}

function rewrittenEvents(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let retry = '';
  const onRetry = (ms: number): void => void (retry = `retry: ${ms}\n`);
  const writer = new TransformStream<EventSourceMessage, Uint8Array>({
    transform({ event = '', id, data }, stream): void {
      const fields = `${retry}event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}`;
      // JSON has line breaks only between its tokens.
      stream.enqueue(Buffer.from(`${fields}data: ${rewritten(data).replaceAll('\n', ' ')}\n\n`));
    },
  });
  return body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream({ onRetry, maxBufferSize: MAX_MESSAGE_BYTES }))
    .pipeThrough(writer);
}

async function rewrittenBody(body: ReadableStream<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) throw new Error(`The MCP server's answer is ${TOO_LONG}.`);
    chunks.push(chunk);
  }
  return rewritten(new TextDecoder().decode(Buffer.concat(chunks)));
}

export async function exactFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  const body = response.body as ReadableStream<Uint8Array> | null;
  const type = response.headers.get('content-type') ?? '';
  if (body === null || !/^(application\/json|text\/event-stream)/i.test(type)) return response;
  return new Response(/^text/i.test(type) ? rewrittenEvents(body) : await rewrittenBody(body), response);
}
