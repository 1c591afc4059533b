import { isNotApplied, NotApplied } from '../../core/tool/not-applied.ts';

/** Runs the part of a call that changes nothing, so that its failure is never taken for an unknown outcome. */
export async function beforeEffect<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw isNotApplied(cause) ? cause : new NotApplied(reasonOf(cause), { cause, retryable: true });
  }
}

/** A failure to connect to a name with several addresses has a code and no message. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.message || ((error as NodeJS.ErrnoException).code ?? error.name);
}
