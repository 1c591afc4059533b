import { validTextOf } from '../../core/document/text.ts';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import { MAX_BYTES, readInput, refuseTooLong } from '../../core/plan/bounds.ts';

/** A name that is given twice becomes a list, which no filter accepts. */
export function readQuery(request: Request): Record<string, unknown> {
  const query = new URL(request.url).searchParams;
  const entries = [...new Set(query.keys())].map((name) => [name, query.getAll(name)] as const);
  return Object.fromEntries(entries.map(([name, values]) => [name, values.length === 1 ? values[0] : values]));
}

/** The body as JSON, whatever its content type says. No body is an empty object. */
export async function readJson(request: Request, maxBytes: number = MAX_BYTES): Promise<unknown> {
  const text = await readText(request, maxBytes);
  if (text.trim() === '') return {};
  const read = readInput(text);
  if (read.ok) return read.value;
  throw new BelayerError(read.isSyntax ? { ...read.refusal, message: 'The body is not valid JSON.' } : read.refusal);
}

export async function readText(request: Request, maxBytes: number = MAX_BYTES): Promise<string> {
  const text = validTextOf(await readBytes(request, maxBytes), 'utf-8');
  return text ?? refuse('bad_request', 'The body is not UTF-8 text.', 'Send JSON, encoded as UTF-8.');
}

async function readBytes(request: Request, maxBytes: number): Promise<Uint8Array> {
  if (Number(request.headers.get('content-length')) > maxBytes) refuseOver(maxBytes);
  if ((request.headers.get('content-encoding') ?? 'identity') !== 'identity') {
    refuse('bad_request', 'The body is compressed.', 'Send it with no Content-Encoding.');
  }
  const reader = (request.body as ReadableStream<Uint8Array> | null)?.getReader();
  const next = async (): Promise<Uint8Array | undefined> =>
    (await reader?.read().catch(() => refuse('bad_request', 'The body was cut short.', 'Send it again.')))?.value;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let chunk = await next(); chunk !== undefined; chunk = await next()) {
    size += chunk.length;
    if (size > maxBytes) refuseOver(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function refuseOver(maxBytes: number): never {
  if (maxBytes === MAX_BYTES) refuseTooLong();
  return refuse('too_large', `The body is over this route's limit of ${maxBytes} bytes.`, 'Send less.');
}
