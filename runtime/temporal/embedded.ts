import { join, resolve } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { refuse } from '../../core/errors/refusal.ts';
import { lockFolder } from '../process/folder-lock.ts';
import { LOOPBACK, preferPort, requirePort } from '../process/ports.ts';
import { findTemporal } from './binary.ts';
import { endOrphan, runServer, type Launch } from './process.ts';
import { checkStore, STORE_FILE } from './store.ts';

/** A port that it must have, or 0 for any. Of a list it takes the first that is free, or else any. */
export type Wish = number | (number | undefined)[];

export interface TemporalOptions {
  /** The folder for its database and log. */
  data: string;
  /** Default 7233. */
  port?: Wish;
  /** False turns the UI off. Default 8233. */
  uiPort?: Wish | false;
  /** More flags for `temporal server start-dev`. */
  args?: string[];
}

export interface EmbeddedTemporal {
  /** `host:port` */
  address: string;
  ui: string | null;
  stop(): Promise<void>;
}

export const TEMPORAL_PORT = 7233;
export const TEMPORAL_UI_PORT = 8233;

/** The default of one day would drop a task's history while its undo is still on offer. */
const RETENTION = '30 days';

const FLAGS = [
  ['--ip', LOOPBACK],
  ['--sqlite-pragma', 'journal_mode=WAL'],
  ['--sqlite-pragma', 'synchronous=FULL'],
  // On macOS this keeps the file sound through a power cut. Its last commits may be lost, which the ledger makes up for.
  ['--sqlite-pragma', 'checkpoint_fullfsync=ON'],
  ['--dynamic-config-value', 'system.enableActivityEagerExecution=true'],
  ['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=1000'],
  ['--search-attribute', 'BelayerStatus=Keyword'],
  ['--search-attribute', 'BelayerUser=Keyword'],
  ['--search-attribute', 'BelayerTier=Int'],
].flat();

/** Temporal's development server, on loopback, with everything it stores in the data folder. */
export async function startTemporal(options: TemporalOptions): Promise<EmbeddedTemporal> {
  const data = resolve(options.data);
  const binary = await findTemporal();
  const unlock =
    lockFolder(data, 'temporal') ??
    refuse('cannot_start', `A Temporal is already running on ${data}.`, 'Stop it, or name another folder with --data.');
  let stopServer: (() => Promise<void>) | undefined;
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopped ??= Promise.resolve(stopServer?.()).finally(unlock));
  try {
    await endOrphan(data);
    const noteVersion = await checkStore(binary, data, async (folder) => {
      await (await runServer(binary, folder, () => launchFor({ data: folder, port: 0, uiPort: false }, folder))).stop();
    });
    const server = await runServer(binary, data, () => launchFor(options, data));
    stopServer = server.stop;
    noteVersion();
    const { port, uiPort } = server.launch;
    const address = `${LOOPBACK}:${port}`;
    await raiseRetention(address);
    return { address, ui: uiPort === null ? null : `http://${LOOPBACK}:${uiPort}`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function launchFor(options: TemporalOptions, data: string): Promise<Launch & { uiPort: number | null }> {
  const { port: wish = TEMPORAL_PORT, uiPort: uiWish = TEMPORAL_UI_PORT, args = [] } = options;
  const grant = async (wanted: Wish, part: string): Promise<number> =>
    requirePort(Array.isArray(wanted) ? await preferPort(...wanted) : wanted, part);
  const port = await grant(wish, 'Temporal');
  const uiPort = uiWish === false ? null : await grant(uiWish, 'the Temporal UI');
  const place = ['--port', String(port), '--db-filename', join(data, STORE_FILE)];
  const face = uiPort === null ? ['--headless'] : ['--ui-port', String(uiPort)];
  return { port, uiPort, args: ['server', 'start-dev', ...FLAGS, ...place, ...face, ...args] };
}

async function raiseRetention(address: string): Promise<void> {
  const connection = await Connection.connect({ address, connectTimeout: '1 minute' });
  try {
    const config = { workflowExecutionRetentionTtl: msToTs(RETENTION) };
    await connection.workflowService.updateNamespace({ namespace: 'default', config });
  } finally {
    await connection.close();
  }
}
