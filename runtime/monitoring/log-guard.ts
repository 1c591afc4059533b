// Keeps a log's failures, such as a full disk, from failing the work that it tells of.
import { EventEmitter } from 'node:events';
import type { Bindings, Logger } from 'pino';
import { aside } from '../../core/errors/aside.ts';
import { isObject } from '../../core/values/json.ts';

const LEVELS = new Set<PropertyKey>(['trace', 'debug', 'info', 'warn', 'error', 'fatal']);
/** How much a file that cannot be written may keep waiting. Later lines are dropped. */
const MOST_UNWRITTEN_BYTES = 4 * 1024 * 1024;

const guarded = new WeakSet<object>();
let failures = 0;

function noteFailure(): void {
  failures += 1;
}

/** How often a log of this process has failed to take or write a line. */
export function logFailures(): number {
  return failures;
}

/** The same log, except that neither it nor its children ever throw, crash the process or pile up lines. */
export function guardLog(log: Logger): Logger {
  if (guarded.has(log)) return log;
  guardStream(streamOf(log));
  return neverThrowing(log);
}

function neverThrowing(log: Logger): Logger {
  const safe: Logger = new Proxy(log, {
    get(_, name): unknown {
      if (name === 'child') return child;
      if (!LEVELS.has(name)) return Reflect.get(log, name);
      return (...line: Parameters<Logger['info']>) => aside(() => log[name as 'info'](...line), noteFailure);
    },
  });
  function child(bindings: Bindings): Logger {
    let made = safe;
    aside(() => (made = neverThrowing(log.child(bindings))), noteFailure);
    return made;
  }
  guarded.add(safe);
  return safe;
}

/** Found by the symbol's name, since the log may come from another copy of pino, whose symbols are its own. */
function streamOf(log: object | null): unknown {
  if (log === null) return undefined;
  const key = Object.getOwnPropertySymbols(log).find(({ description }) => description === 'pino.stream');
  return key ? Reflect.get(log, key) : streamOf(Reflect.getPrototypeOf(log));
}

function guardStream(stream: unknown): void {
  if (!isObject(stream) || guarded.has(stream)) return;
  guarded.add(stream);
  // pino's multistream.
  if (Array.isArray(stream.streams)) for (const each of stream.streams) guardStream(isObject(each) && each.stream);
  if (!(stream instanceof EventEmitter)) return;
  // A stream that writes in the background reports a failure by this event, which ends the process if nobody listens.
  stream.on('error', noteFailure);
  if (!isFile(stream)) return;
  stream.maxLength ||= MOST_UNWRITTEN_BYTES;
  // Once full, it drops each line without trying the disk again. An empty line still fits, and makes it try.
  stream.on('drop', (line: { length: number }) => {
    if (line.length === 0) return;
    noteFailure();
    stream.write('');
  });
}

/** pino's own destination, sonic-boom, which keeps all that it could not write unless it has a `maxLength`. */
function isFile(stream: object): stream is { maxLength: number; write(line: string): unknown } {
  return 'maxLength' in stream && 'reopen' in stream;
}
