import { BelayerError, formatProblem } from '../../core/errors/refusal.ts';
import { messageOf } from '../../core/tool/describe.ts';

export interface Finding {
  check: string;
  status: 'ok' | 'warning' | 'failed';
  message: string;
  remedy: string | null;
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message, remedy: null });

export function warning(check: string, message: string, remedy: string | null = null): Finding {
  return { check, status: 'warning', message, remedy };
}

function failed(check: string, error: unknown): Finding {
  if (!(error instanceof BelayerError)) return { check, status: 'failed', message: messageOf(error), remedy: null };
  const message = [error.refusal.message, ...error.problems.map(formatProblem)].join('\n');
  return { check, status: 'failed', message, remedy: error.remedy };
}

/** One check that throws does not keep the others from being made. */
export async function attempt(check: string, work: () => Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await work();
  } catch (error) {
    return [failed(check, error)];
  }
}
