import type { Checked, Problem } from './problem.ts';

/** Every code that Belayer answers with, and its HTTP status. */
export const STATUS_OF = {
  bad_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  reauth_required: 403,
  not_found: 404,
  method_not_allowed: 405,
  id_conflict: 409,
  already_decided: 409,
  stale: 409,
  expired: 409,
  not_staged: 409,
  not_ended: 409,
  not_undoable: 409,
  too_large: 413,
  invalid_plan: 422,
  invalid_parameters: 422,
  invalid_decision: 422,
  invalid_grant: 422,
  wrong_phrase: 422,
  too_many_attempts: 429,
  internal: 500,
  invalid_config: 500,
  cannot_start: 500,
  unavailable: 503,
  timeout: 504,
} as const;
export type Code = keyof typeof STATUS_OF;

export interface Refusal {
  code: Code;
  /** The cause. It may be shown in Temporal, so it never quotes a task's content: that belongs in `problems`. */
  message: string;
  remedy: string;
  problems?: Problem[];
  /** Who settled the request first, and how. */
  decided_by?: string;
  action?: string;
}

export function refusal(code: Code, message: string, remedy: string, problems?: Problem[]): Refusal {
  return { code, message, remedy, ...(problems && { problems }) };
}

/** A refusal at the edge of the program: what a client, `start` or `defineTool` throws. */
export class BelayerError extends Error {
  override readonly name = 'BelayerError';
  readonly code: Code;
  readonly status: number;
  readonly remedy: string;
  readonly problems: Problem[];
  readonly refusal: Refusal;

  constructor(refused: Refusal, options?: ErrorOptions) {
    const problems = refused.problems ?? [];
    const lines = [`${refused.message} ${refused.remedy}`, ...problems.map((each) => `  ${formatProblem(each)}`)];
    super(lines.join('\n'), options);
    this.code = refused.code;
    this.status = STATUS_OF[refused.code];
    this.remedy = refused.remedy;
    this.problems = problems;
    this.refusal = refused;
  }
}

export function refuse(code: Code, message: string, remedy: string, problems?: Problem[]): never {
  throw new BelayerError(refusal(code, message, remedy, problems));
}

export function invalid(code: Code, subject: string, problems: Problem[]): Refusal {
  const [count, them] = problems.length === 1 ? ['a problem', 'it'] : [`${problems.length} problems`, 'them'];
  return refusal(code, `${subject} has ${count}.`, `Correct ${them} and try again.`, problems);
}

/** The checked value, or a thrown error that lists the problems of `subject`. */
export function orRefuse<T>(checked: Checked<T>, code: Code, subject: string): T {
  if (checked.ok) return checked.value;
  throw new BelayerError(invalid(code, subject, checked.problems));
}

export function formatProblem({ path, message, remedy }: Problem): string {
  return `${path === '' ? '' : `${path}: `}${message} ${remedy}`;
}
