// Finds out where the values of a command's calls came from.
// It needs no lock: a result that is stored after this has looked cannot be where those values came from.
import type { Origin } from '../../core/policy/tracing/origins.ts';
import { suspectsOf } from '../../core/policy/tracing/suspects.ts';
import { Trace } from '../../core/policy/tracing/trace.ts';
import type { Command } from '../../core/task/commands.ts';
import type { Ledger } from '../ledger.ts';
import { readTask } from '../tasks/store.ts';
import { outputsWith, trustedRows, untrustedRows } from './session-outputs.ts';

/** By each step's index, those of its call's values that an outsider may be behind. */
export async function traceUntrusted(ledger: Ledger, id: string, command: Command): Promise<Map<number, Origin[]>> {
  const calls = ('dryRuns' in command ? command.dryRuns : []).flatMap((found) =>
    found.outcome === 'described' && !found.isTraced
      ? [{ ...found, suspects: suspectsOf(found.call, found.traits) }]
      : [],
  );
  const { task } = calls.some(({ suspects }) => suspects.length > 0) ? await readTask(ledger, id) : {};
  if (!task) return new Map(calls.map(({ index }) => [index, []]));

  const trace = new Trace(task, calls);
  const untrusted = trace.sought.size > 0 ? await ledger.database.read(({ db }) => untrustedRows(db, task)) : [];
  for await (const [output, suspects] of outputsWith(ledger, task, untrusted, trace.sought))
    trace.look(output, suspects);
  // Until it has read something that outsiders can write, nobody can have put an agent up to anything.
  if (untrusted.length > 0) trace.turnToTrusted();
  const trusted =
    untrusted.length > 0 && trace.sought.size > 0 ? await ledger.database.read(({ db }) => trustedRows(db, task)) : [];
  for await (const [output, suspects] of outputsWith(ledger, task, trusted, trace.sought)) trace.look(output, suspects);
  return new Map(calls.map((traced) => [traced.index, trace.originsOf(traced)]));
}
