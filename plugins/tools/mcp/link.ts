// The connection to one server. It is made when it is first needed, and again after the server has died.
import type { CallToolResult, Client, Tool as Definition, Transport } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../core/values/json.ts';
import { loadPeers } from '../../common/peer.ts';
import { reasonOf } from '../reason.ts';
import { exactFetch, MAX_MESSAGE_BYTES, readExactly } from './exact.ts';
import type { Settings } from './options.ts';

export interface Link {
  /** The tools as the server describes them at this moment. It is safe to repeat, so it tries a new connection too. */
  list(signal: AbortSignal): Promise<Definition[]>;
  /** Sent once. */
  call(tool: Definition, parameters: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

interface Connection {
  client: Client;
  calls: Set<Promise<unknown>>;
}

// The caller's signal sets the limit, in place of the library's minute.
const NO_TIMEOUT_MS = 2 ** 31 - 1;

const children = new Set<number>();

/** A server that ignores the end of its input would otherwise outlive a process that exits without stopping. */
function endChildren(): void {
  for (const pid of children) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  }
}

async function connect(settings: Settings, legacy: boolean, giveUp: AbortSignal, onClose: () => void): Promise<Client> {
  const [sdk, { StdioClientTransport }] = await loadPeers('The MCP pack', ['@modelcontextprotocol/client'], () =>
    Promise.all([import('@modelcontextprotocol/client'), import('@modelcontextprotocol/client/stdio')]),
  );
  const { command = '', args, env, cwd, url, headers } = settings;
  const versionNegotiation = { mode: legacy ? 'legacy' : 'auto', probe: { timeoutMs: 20_000 } } as const;
  const client = new sdk.Client({ name: 'belayer', version: '1' }, { versionNegotiation });
  const child =
    url === undefined
      ? readExactly(
          new StdioClientTransport({ command, args, env, cwd, stderr: 'pipe', maxBufferSize: 2 * MAX_MESSAGE_BYTES }),
        )
      : undefined;
  // A server's stderr may quote parameters, so it goes to no log. Its end explains a failure to start.
  let said = '';
  child?.stderr?.on('data', (chunk) => (said = `${said}${String(chunk)}`.slice(-500)));
  const transport: Transport =
    child ?? new sdk.StreamableHTTPClientTransport(new URL(url ?? ''), { requestInit: { headers }, fetch: exactFetch });
  const hangUp = (): void => void transport.close().catch(() => {});
  giveUp.addEventListener('abort', hangUp);
  try {
    giveUp.throwIfAborted();
    await client.connect(transport, { signal: giveUp });
  } catch (cause) {
    await transport.close().catch(() => {});
    throw new Error([reasonOf(cause), said.trim()].filter(Boolean).join('. It said: '), { cause });
  } finally {
    giveUp.removeEventListener('abort', hangUp);
  }
  const pid = child?.pid;
  if (pid && children.add(pid).size === 1) process.on('exit', endChildren);
  client.onclose = (): void => {
    if (pid && children.delete(pid) && children.size === 0) process.off('exit', endChildren);
    onClose();
  };
  return client;
}

export function linkTo(settings: Settings): Link {
  let current: Promise<Connection> | undefined;
  // Asking which protocol a program speaks starts it one more time, so the answer is kept.
  let legacy = false;
  // Lets `close` end the wait for a server that has started and says nothing.
  let connecting: AbortController | undefined;

  function open(): Promise<Connection> {
    if (current) return current;
    const forget = (): void => {
      if (current === opening) current = undefined;
    };
    connecting = new AbortController();
    const opening: Promise<Connection> = connect(settings, legacy, connecting.signal, forget).then((client) => {
      legacy = settings.url === undefined && client.getProtocolEra() === 'legacy';
      return { client, calls: new Set() };
    });
    opening.catch(forget);
    return (current = opening);
  }

  /** Later work gets a new connection. Calls under way on this one end first, or their outcome would be lost. */
  async function retire(opening: Promise<Connection> | undefined): Promise<void> {
    if (current === opening) current = undefined;
    const connection = await opening?.catch(() => undefined);
    if (!connection) return;
    await Promise.allSettled(connection.calls);
    await connection.client.close().catch(() => {});
  }

  async function list(signal: AbortSignal): Promise<Definition[]> {
    const opening = open();
    const { client } = await opening;
    try {
      return (await client.listTools(undefined, { signal, timeout: NO_TIMEOUT_MS, cacheMode: 'bypass' })).tools;
    } catch (error) {
      void retire(opening);
      throw error;
    }
  }

  return {
    list(signal) {
      const wasOpen = current !== undefined;
      return list(signal).catch((error: unknown) =>
        wasOpen && !signal.aborted ? list(signal) : Promise.reject(error),
      );
    },
    async call(tool, parameters, signal) {
      const { client, calls } = await open();
      // Given a definition, the library never resends. With no output schema, it does not discard what did happen.
      const options = { signal, timeout: NO_TIMEOUT_MS, toolDefinition: { ...tool, outputSchema: undefined } };
      const call = client.callTool({ name: tool.name, arguments: parameters }, options);
      calls.add(call);
      return call.finally(() => calls.delete(call));
    },
    close() {
      connecting?.abort();
      return retire(current);
    },
  };
}
