import { context, propagation, trace } from '@opentelemetry/api';
import type { MiddlewareHandler } from 'hono';

/**
 * Goes on with the caller's trace, unless the process's own instrumentation has begun a span. Only the trace's ids are
 * taken: `baggage` could hold content, and would be copied into Temporal's history.
 */
export const joinTrace: MiddlewareHandler = (c, next) => {
  const active = propagation.deleteBaggage(context.active());
  const given = { traceparent: c.req.header('traceparent'), tracestate: c.req.header('tracestate') };
  return context.with(trace.getSpan(active) ? active : propagation.extract(active, given), next);
};
