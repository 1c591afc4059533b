import { SpanStatusCode, trace } from '@opentelemetry/api';
import type { Claim, Ended } from '../core/task/commands.ts';
import type { Step, Task } from '../core/task/types.ts';

/** Gives a call a span of its own, if its activity is traced. It has ids and fixed words, and never a tool's error. */
export function inSpan(task: Task, step: Step, { phase }: Claim, call: () => Promise<Ended>): Promise<Ended> {
  if (!trace.getActiveSpan()) return call();
  const attributes = { 'belayer.task': task.id, 'belayer.step': step.id, 'belayer.tier': step.verdict.tier };
  return trace.getTracer('belayer').startActiveSpan(`${phase} ${step.tool}`, { attributes }, async (span) => {
    try {
      const ended = await call();
      span.setAttribute('belayer.outcome', ended.outcome);
      if ('error' in ended) span.setStatus({ code: SpanStatusCode.ERROR });
      return ended;
    } finally {
      span.end();
    }
  });
}
