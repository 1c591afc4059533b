import { STATUS_CODES } from 'node:http';
import type { Logger } from 'pino';
import type { ProblemDocument } from '../../client/wire.ts';
import { BelayerError, refusal, STATUS_OF, type Code, type Refusal } from '../../core/errors/refusal.ts';
import { traceOf } from '../../core/errors/trace.ts';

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

export function refusalFor(error: unknown, route: string, log: Logger): Refusal {
  if (error instanceof BelayerError) return error.refusal;
  const incident = crypto.randomUUID();
  log.error({ incident, route, ...traceOf(error) }, 'request failed');
  return refusal('internal', 'The server met an unexpected error.', `Look for ${incident} in its log.`);
}
