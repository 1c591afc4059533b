// JSON-RPC messages as text, for looking at them before MCP's libraries parse them.
import { BelayerError, type Refusal } from '../errors/refusal.ts';
import { jsonIn, valueAt, type JsonObject } from '../values/json.ts';

/** How much of each end of a message is searched for its id. */
const END_LENGTH = 2000;
const NEWLINE = 10;

export interface Envelope {
  id?: string | number | undefined;
  method?: unknown;
}

/**
 * The id and method of a message that is not safe to parse. A message has one member that is an object, its `params`
 * or `result`, so all the others stand before the second opening bracket or after the last closing one but one.
 */
export function envelopeOf(start: string, end: string = start): Envelope {
  const before = /^\s*\{[^[{]*/.exec(start.slice(0, END_LENGTH))?.[0] ?? '';
  const after = /[\]}]([^\]}]*\})\s*$/.exec(end.slice(-END_LENGTH))?.[1] ?? '}';
  const outer = jsonIn(`${before}null${after}`) ?? jsonIn(`${before}null}`);
  const id = valueAt(outer, ['id']);
  return { id: typeof id === 'string' || typeof id === 'number' ? id : undefined, method: valueAt(outer, ['method']) };
}

export interface Line {
  /** Undefined if the line is over the limit, in which case only its ends were kept. */
  text: string | undefined;
  envelope: () => Envelope;
}

/** Gives a function that takes a stream's chunks, and calls `onLine` as each line ends. */
export function splitLines(maxBytes: number, onLine: (line: Line) => void): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let [text, end, size] = ['', '', 0];
  const add = (bytes: Uint8Array, stream: boolean): void => {
    const more = decoder.decode(bytes, { stream });
    size += bytes.length;
    text = size > maxBytes ? (text + more).slice(0, END_LENGTH) : text + more;
    end = (end + more).slice(-END_LENGTH);
  };
  return (chunk) => {
    let from = 0;
    for (let to = chunk.indexOf(NEWLINE); to !== -1; to = chunk.indexOf(NEWLINE, from)) {
      add(chunk.subarray(from, to), false);
      const [first, last, isWhole] = [text, end, size <= maxBytes];
      [text, end, size, from] = ['', '', 0, to + 1];
      onLine({ text: isWhole ? first : undefined, envelope: () => envelopeOf(first, last) });
    }
    add(chunk.subarray(from), true);
  };
}

const CODES = { syntax: -32_700, invalid: -32_600, internal: -32_603 };

export function errorAnswer(id: string | number | null, kind: keyof typeof CODES, refused: Refusal): JsonObject {
  return { jsonrpc: '2.0', id, error: { code: CODES[kind], message: new BelayerError(refused).message } };
}
