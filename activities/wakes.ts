// An activity is given the marks of the wakes that came before it was handed out. A wake that comes later, such as a
// cancel's, stays in Temporal until the activity ends. If the ledger loses that cancel meanwhile, nothing else shows it.
import type { Context, Found } from './context.ts';

/** A failover takes longer than this, so work that is on time is spared the question to Temporal. */
const LATE_MS = 2000;

export function handedOut({ marks }: Context, { task, now }: Found): Context['handed'] {
  return marks.own && { task, at: marks.own.at, heardAt: performance.now() - (now - marks.own.at) };
}

export function isLate({ handed }: Context): boolean {
  return handed !== undefined && performance.now() - handed.heardAt >= LATE_MS;
}

/**
 * Adds the later wakes to what the next command shows the ledger. If Temporal cannot be asked for them, the work goes on.
 * It also looks at the task's parent workflow again, and gives false unless that is known to want the task still.
 */
export async function hearWakes(context: Context): Promise<boolean> {
  const { handed, marks, id, runId, marksIn, heedParent, log } = context;
  if (!handed || !isLate(context)) return true;
  try {
    const later = (await marksIn(id, runId)).filter(({ at }) => at >= handed.at);
    marks.told = [...marks.told, ...later];
  } catch {
    log.warn({ task: id }, 'Temporal was not reached, so the ledger alone decides on this call.');
  }
  const isWanted = await heedParent(handed.task).then(
    (standing) => standing !== 'cancelling' && standing !== 'unwanted',
    () => false,
  );
  handed.heardAt = performance.now();
  return isWanted;
}
