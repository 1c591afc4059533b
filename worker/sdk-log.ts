import { Runtime, type Logger as SdkLogger } from '@temporalio/worker';
import type { Logger } from 'pino';

/** The SDK's chatter goes to `debug`, and so do its reports of failures that Belayer has logged in its own words. */
export function sdkLogger(log: Logger): SdkLogger {
  const write = (level: string, message: string, { workflowId, error }: Record<string, unknown> = {}): void => {
    const isNews = level === 'ERROR' || (level === 'WARN' && !/^(Activity|Workflow) failed/.test(message));
    log[isNews ? 'warn' : 'debug'](
      {
        task: workflowId,
        cause: error instanceof Error ? error.message : error,
        source: 'temporal',
      },
      message,
    );
  };
  return {
    log: write,
    trace: (message, meta) => write('TRACE', message, meta),
    debug: (message, meta) => write('DEBUG', message, meta),
    info: (message, meta) => write('INFO', message, meta),
    warn: (message, meta) => write('WARN', message, meta),
    error: (message, meta) => write('ERROR', message, meta),
  };
}

export function installRuntime(logger: SdkLogger): void {
  try {
    // Whoever started Belayer decides what a signal means.
    Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    });
  } catch {
    // A process has one runtime, and this one has its own already.
  }
}
