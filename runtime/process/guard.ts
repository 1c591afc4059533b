import { isAnsweredFor } from '../../activities/strays.ts';
import { traceOf } from '../../core/errors/trace.ts';
import { createLog } from '../monitoring/log.ts';

/** For a process that runs Belayer alone. Node's own report of an unhandled error could print content. */
export function guardProcess(): void {
  const log = createLog();
  process.on('uncaughtException', (error, origin) => {
    if (isAnsweredFor()) return;
    log.error(traceOf(error), 'An error was left unhandled.');
    // A rejected promise has broken nothing off. An exception may have, anywhere.
    if (origin === 'uncaughtException') process.exit(1);
  });
}
