import { destination, levels, pino, type DestinationStream, type Logger } from 'pino';
import { suggest } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { guardLog } from './log-guard.ts';

/** JSON lines on stderr, or `to` a file or a stream, at the level of `BELAYER_LOG_LEVEL`. Lines about a task carry its id, and never its content. */
export function createLog(usualLevel: string = 'info', to?: string | DestinationStream): Logger {
  const level = process.env.BELAYER_LOG_LEVEL?.trim().toLowerCase() || usualLevel;
  const known = [...Object.keys(levels.values), 'silent'];
  if (!known.includes(level)) {
    refuse('invalid_config', `BELAYER_LOG_LEVEL is ${level}, which is no level.`, suggest(level, known, 'levels'));
  }
  const stream = typeof to === 'object' ? to : destination({ dest: to ?? 2, mkdir: true, sync: true });
  return guardLog(pino({ level, base: { pid: process.pid } }, stream));
}
