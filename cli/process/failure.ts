import { CommanderError } from 'commander';
import { BelayerError, refusal, type Refusal } from '../../core/errors/refusal.ts';
import { para } from '../render/layout.ts';
import { refusalLines } from '../render/refusal.ts';
import { EXIT, exitCodeOfRefusal, Unanswered } from './exit.ts';
import { print, printJson } from './output.ts';

function unexpected(error: unknown): Refusal {
  if (process.env.BELAYER_DEBUG) console.error(error);
  const cause = error instanceof Error ? error.message : String(error);
  return refusal('internal', cause.replace(/\.?$/, '.'), 'Set BELAYER_DEBUG=1 to see where this came from.');
}

/** Says what went wrong, and gives the exit code. With `--json` the refusal is the command's output. */
export function reportFailure(error: unknown, { json }: { json?: boolean }): number {
  // Commander has printed its help or the version already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  if (error instanceof Unanswered) {
    print([para('Nothing was decided.')], process.stderr);
    return EXIT.waiting;
  }
  const refused = error instanceof BelayerError ? error.refusal : unexpected(error);
  if (json) printJson(refused);
  print(refusalLines(refused), process.stderr);
  return exitCodeOfRefusal(refused.code);
}
