import { join, resolve } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { refuse } from '../core/refusal.ts';
import { lockFolder } from './folder-lock.ts';
import { LOOPBACK, requirePort } from './ports.ts';
import { findTemporal } from './temporal-binary.ts';
import { endOrphan, runServer } from './temporal-process.ts';

export interface TemporalOptions {
  /** The folder for its database and log. */
  data: string;
  /** 0 picks a free one. Default 7233. */
  port?: number;
  /** 0 picks a free one, and false turns the UI off. Default 8233. */
  uiPort?: number | false;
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
    const { port: wanted = TEMPORAL_PORT, uiPort: wantedUi = TEMPORAL_UI_PORT, args = [] } = options;
    const port = await requirePort(wanted, 'Temporal');
    const uiPort = wantedUi === false ? null : await requirePort(wantedUi, 'the Temporal UI');
    const place = ['--port', String(port), '--db-filename', join(data, 'temporal.db')];
    const face = uiPort === null ? ['--headless'] : ['--ui-port', String(uiPort)];
    stopServer = await runServer(binary, ['server', 'start-dev', ...FLAGS, ...place, ...face, ...args], { data, port });
    const address = `${LOOPBACK}:${port}`;
    await raiseRetention(address);
    return { address, ui: uiPort === null ? null : `http://${LOOPBACK}:${uiPort}`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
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
