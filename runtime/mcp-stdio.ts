import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { MAX_BYTES } from '../core/plan/bounds.ts';
import { refusalFor } from '../server/http/problem.ts';
import type { Caller } from '../server/mcp/caller.ts';
import { createAnswers } from '../server/mcp/join.ts';
import { createServer } from '../server/mcp/server.ts';
import { createLog } from './log.ts';

/** Serves MCP on this process's standard input and output, until the input ends or `stop` aborts. */
export async function serveMcp(caller: Caller, stop: AbortSignal): Promise<void> {
  const answers = createAnswers();
  const log = createLog();
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: 2 * MAX_BYTES });
  const serving = serveStdio(() => createServer(caller, answers, (error) => refusalFor(error, 'mcp', log)), {
    transport,
  });
  await new Promise<void>((ended) => {
    const { onclose } = transport;
    transport.onclose = (): void => {
      onclose?.();
      ended();
    };
    stop.addEventListener('abort', () => ended());
    if (stop.aborted) ended();
  });
  await serving.close();
}
