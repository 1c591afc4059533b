import { STATUS_CODES } from 'node:http';
import type { Logger } from 'pino';
import type { ProblemDocument } from '../../client/wire.ts';
import { BelayerError, refusal, STATUS_OF, type Code, type Refusal } from '../../core/refusal.ts';

const HEADERS: Partial<Record<Code, Record<string, string>>> = {
  unauthenticated: { 'www-authenticate': 'Bearer' },
};

export function problemDocument({ code, message, ...rest }: Refusal): ProblemDocument {
  const status = STATUS_OF[code];
  return { title: STATUS_CODES[status] ?? code, status, code, detail: message, ...rest };
}

export function problemResponse(refused: Refusal, headers: Record<string, string> = {}): Response {
  const document = problemDocument(refused);
  return new Response(JSON.stringify(document), {
    status: document.status,
    headers: { 'content-type': 'application/problem+json', ...HEADERS[refused.code], ...headers },
  });
}

/** An unexpected error is logged by its kind and place alone, because its message may quote a task's content. */
export function refusalFor(error: unknown, route: string, log: Logger): Refusal {
  if (error instanceof BelayerError) return error.refusal;
  const incident = crypto.randomUUID();
  log.error({ incident, route, ...placeOf(error) }, 'request failed');
  return refusal('internal', 'The server met an unexpected error.', `Look for ${incident} in its log.`);
}

function placeOf(error: unknown): object {
  if (!(error instanceof Error)) return { error: typeof error };
  const { name, message, stack = '', code } = error as NodeJS.ErrnoException;
  const start = stack.indexOf(message);
  const frames = start < 0 ? [] : stack.slice(start + message.length).match(/(?<=^ +at ).*/gm);
  return { error: name, code: /^\w{1,40}$/.test(code ?? '') ? code : undefined, frames };
}
