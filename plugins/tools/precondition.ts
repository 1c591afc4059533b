import { hashJson } from '../../core/hash.ts';
import type { Json } from '../../core/json.ts';
import { NotApplied } from '../../core/tool/not-applied.ts';
import type { ToolContext } from '../../core/tool/types.ts';

/** The engine compares preconditions before the claim. This covers the time from the claim to the effect. */
export function requireUnchanged({ precondition }: ToolContext, now: Json, subject: string): void {
  if (precondition === undefined || hashJson(precondition) === hashJson(now)) return;
  throw new NotApplied(`${subject} changed after the preview, so nothing was done. Look at it again first.`);
}

/** For the work that comes before an effect: whatever goes wrong there, nothing has happened. */
export async function beforeEffect<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw cause instanceof NotApplied ? cause : new NotApplied((cause as Error).message, { cause });
  }
}
