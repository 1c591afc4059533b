// An activity is given the marks of the wakes that came before it was handed out. A wake that comes later, such as a
// cancel's, stays in Temporal until the activity ends. If the ledger loses that cancel meanwhile, nothing else shows it.
import type { Context, Found } from './context.ts';

/** A failover takes longer than this, so work that is on time is spared the question to Temporal. */
const LATE_MS = 2000;

export function handedOut({ marks }: Context, { task, now }: Found): Context['handed'] {
  return marks.own && { task, at: marks.own.at, heardAt: performance.now() - (now - marks.own.at) };
}

/**
 * Adds the later wakes to what the next command shows the ledger, and cancels the task if its parent workflow has gone
 * meanwhile. If Temporal cannot be asked, the work goes on.
 */
export async function hearWakes({ handed, marks, id, runId, marksIn, heedParent, log }: Context): Promise<void> {
  if (!handed || performance.now() - handed.heardAt < LATE_MS) return;
  handed.heardAt = performance.now();
  try {
    const later = (await marksIn(id, runId)).filter(({ at }) => at >= handed.at);
    marks.told = [...marks.told, ...later];
    await heedParent(handed.task);
  } catch {
    log.warn({ task: id }, 'Temporal was not reached, so the ledger alone decides on this call.');
  }
}
