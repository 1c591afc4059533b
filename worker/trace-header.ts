// Temporal's OpenTelemetry interceptors read a trace from an activity's header, but write it only for a workflow's
// activities. This writes it for one that a tool starts, so that the trace goes on into the team's own worker.
import { context, propagation } from '@opentelemetry/api';
import type { ActivityClientInterceptor } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';

export const carryTrace: ActivityClientInterceptor = {
  start(input, next) {
    const carrier = {};
    propagation.inject(context.active(), carrier);
    if (Object.keys(carrier).length === 0) return next(input);
    return next({
      ...input,
      headers: { '_tracer-data': defaultPayloadConverter.toPayload(carrier), ...input.headers },
    });
  },
};
