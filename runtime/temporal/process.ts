import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { refuse } from '../../core/errors/refusal.ts';
import { isRunning, markOf, type ProcessMark } from '../process/mark.ts';
import { readState, writeState } from '../process/state-file.ts';

const MARK_FILE = 'temporal.json';
const LOG_FILE = 'temporal.log';
const START_LIMIT_MS = 120_000;
const STOP_LIMIT_MS = 5000;
const MOST_TRIES = 4;

export interface Launch {
  args: string[];
  port: number;
}

type Stop = () => Promise<void>;

/**
 * Runs the server until it prints its own address. The caller holds the folder's lock.
 * Temporal binds its ports, a dozen of its own choosing among them, some time after it has found them free, and ends
 * if another program took one meanwhile. So a server that ends while it starts is launched anew.
 */
export async function runServer<Own extends Launch>(
  binary: string,
  data: string,
  prepare: () => Promise<Own>,
): Promise<{ launch: Own; stop: Stop }> {
  const deadline = Date.now() + START_LIMIT_MS;
  for (let tries = 1; ; tries += 1) {
    const launch = await prepare();
    const started = await runOnce(binary, data, launch, deadline);
    if ('stop' in started) return { launch, ...started };
    if (tries === MOST_TRIES || Date.now() > deadline) {
      const remedy = `See ${join(data, LOG_FILE)}, and check ${binary}.`;
      refuse('cannot_start', `Temporal did not start: ${started.cause}.`, remedy);
    }
    await sleep(250 * (tries - 1));
  }
}

async function runOnce(
  binary: string,
  data: string,
  { args, port }: Launch,
  deadline: number,
): Promise<{ stop: Stop } | { cause: string }> {
  const markFile = join(data, MARK_FILE);
  const logFile = join(data, LOG_FILE);

  // Settings meant for another Temporal must not reach this one.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('TEMPORAL_')));
  const log = openSync(logFile, 'w');
  // In a group of its own, so that Ctrl-C leaves it up while the worker finishes its calls.
  const server = spawn(binary, args, {
    env: { ...env, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
    stdio: ['ignore', log, log],
    detached: true,
    windowsHide: true,
  });
  closeSync(log);
  let ending: string | undefined;
  const ended = new Promise<string>((resolve) => {
    server.on('error', (error) => resolve(error.message));
    server.once('exit', (code, signal) => resolve(`it ended with ${signal ?? `code ${code}`}`));
  }).then((how) => (ending = how));

  const stop = async (): Promise<void> => {
    server.kill('SIGTERM');
    const force = setTimeout(() => server.kill('SIGKILL'), STOP_LIMIT_MS);
    await ended;
    clearTimeout(force);
    rmSync(markFile, { force: true });
  };

  try {
    if (server.pid !== undefined) {
      endWithThisProcess(server.pid, ended);
      writeState(markFile, markOf(server.pid));
    }
    // An open port would prove nothing: it could be another server's.
    const banner = new RegExp(`Server: +\\S+:${port}\\s`);
    for (;;) {
      const output = readFileSync(logFile, 'utf8');
      if (ending === undefined && banner.test(output)) return { stop };
      if (ending !== undefined || Date.now() > deadline) {
        const cause = causeIn(output, ending ?? 'it did not answer in time');
        await stop();
        return { cause };
      }
      await sleep(25);
    }
  } catch (error) {
    await stop();
    throw error;
  }
}

/** What goes wrong after the flags are checked is only logged, as the last line. */
function causeIn(output: string, ending: string): string {
  const last = output.trim().split('\n').at(-1)?.slice(0, 400);
  return /^Error: (.{1,200})/m.exec(output)?.[1] ?? (last ? `${ending}, after "${last}"` : ending);
}

/** A shell waits on a pipe from this process, which closes even on `kill -9`. Without a shell, `endOrphan` remains. */
function endWithThisProcess(pid: number, ended: Promise<unknown>): void {
  const watcher = spawn('/bin/sh', ['-c', `read _; kill ${pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watcher.on('error', () => {});
  void ended.then(() => watcher.kill('SIGKILL'));
}

/**
 * Whoever has the folder's lock knows that a server still recorded there has lost its parent.
 * Its commits are durable, so it is simply killed.
 */
export async function endOrphan(data: string): Promise<void> {
  const mark = readState<ProcessMark>(join(data, MARK_FILE));
  const deadline = Date.now() + START_LIMIT_MS;
  while (isRunning(mark)) {
    try {
      process.kill(mark.pid, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') break;
    }
    if (Date.now() > deadline) break;
    await sleep(25);
  }
  if (isRunning(mark)) {
    refuse('cannot_start', `An earlier Temporal (process ${mark.pid}) still has this data folder.`, 'End it first.');
  }
}
