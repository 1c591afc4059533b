import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { errorAnswer, splitLines, type Line } from '../core/document/rpc.ts';
import type { Refusal } from '../core/errors/refusal.ts';
import { asInfinity, MAX_BYTES, pastLimit, TOO_LONG } from '../core/plan/bounds.ts';
import { scanJson } from '../core/values/scan.ts';
import { refusalFor } from '../server/http/problem.ts';
import type { Caller } from '../server/mcp/caller.ts';
import { createAnswers } from '../server/mcp/join.ts';
import { createServer } from '../server/mcp/server.ts';
import { createLog } from './monitoring/log.ts';

const LOOK_EVERY_MS = 5000;

/** The library parses whatever it reads, so it reads only what is within the limits. The rest is answered here. */
function screened(): PassThrough {
  const passed = new PassThrough();
  const turnAway = ({ envelope }: Line, refused: Refusal): void => {
    const { id, method } = envelope();
    // A notification gets no answer.
    if (id === undefined && method !== undefined) return;
    process.stdout.write(`${JSON.stringify(errorAnswer(id ?? null, 'invalid', refused))}\n`);
  };
  const take = splitLines(MAX_BYTES, (line) => {
    if (line.text === undefined) return turnAway(line, TOO_LONG);
    const scanned = scanJson(line.text, asInfinity);
    if (scanned.ok) passed.write(`${scanned.text}\n`);
    else turnAway(line, pastLimit(scanned.limit));
  });
  const end = (): void => void passed.end();
  process.stdin.on('data', take).on('error', end).on('end', end);
  return passed;
}

/** Serves MCP on this process's standard input and output, until the input ends or `stop` aborts. */
export async function serveMcp(caller: Caller, stop: AbortSignal): Promise<void> {
  const answers = createAnswers();
  const log = createLog();
  const transport = new StdioServerTransport(screened(), process.stdout, { maxBufferSize: 2 * MAX_BYTES });
  let server: Server | undefined;
  const explain = (error: unknown): Refusal => refusalFor(error, 'mcp', log);
  const serving = serveStdio(() => (server = createServer(caller, answers, explain, true)), { transport });
  const over = new AbortController();
  void watchTools(caller, async () => server?.sendToolListChanged(), over.signal);
  await new Promise<void>((ended) => {
    const { onclose } = transport;
    transport.onclose = (): void => {
      onclose?.();
      ended();
    };
    stop.addEventListener('abort', () => ended());
    if (stop.aborted) ended();
  });
  over.abort();
  process.stdin.pause();
  await serving.close();
}

/** A host lists the tools once, so it would miss those of an imported server that was absent at that moment. */
async function watchTools({ routes }: Caller, changed: () => Promise<void>, over: AbortSignal): Promise<void> {
  let known: string | undefined;
  while (!over.aborted) {
    try {
      const found = JSON.stringify((await routes.tools()).items.map(({ name }) => name));
      if (known !== undefined && found !== known) await changed();
      known = found;
    } catch {
      // Belayer may be restarting. If it was not there for the first look, the host may have got no list either.
      known ??= '';
    }
    await sleep(LOOK_EVERY_MS, undefined, { signal: over }).catch(() => {});
  }
}
