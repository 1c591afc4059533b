import { isNotApplied, NotApplied } from '../../core/tool/not-applied.ts';
import type { ToolContext } from '../../core/tool/types.ts';
import { hashJson } from '../../core/values/hash.ts';
import type { Json } from '../../core/values/json.ts';
import { reasonOf } from './reason.ts';

/** The engine compares preconditions before the claim. This covers the time from the claim to the effect. */
export function requireUnchanged({ precondition }: ToolContext, now: Json, subject: string): void {
  if (precondition === undefined || hashJson(precondition) === hashJson(now)) return;
  throw new NotApplied(`${subject} changed after the preview, so nothing was done. Look at it again first.`);
}

/** For the work that comes before an effect: whatever goes wrong there, nothing has happened. */
export async function beforeEffect<T>(work: () => T | Promise<T>, options: { retryable?: boolean } = {}): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw isNotApplied(cause) ? cause : new NotApplied(reasonOf(cause), { ...options, cause });
  }
}
