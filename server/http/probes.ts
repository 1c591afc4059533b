// What a supervisor and Prometheus ask. A worker serves these alone.
import type { Hono } from 'hono';
import type { Logger } from 'pino';
import { problemResponse, refusalFor } from './problem.ts';

export interface Probes {
  /** Throws a `BelayerError` that says what is not ready. */
  ready(): Promise<void>;
  metrics?: (() => Promise<Response>) | undefined;
  log: Logger;
}

export function mountProbes(app: Hono, probes: Probes): Hono {
  app.get('/healthz', (c) => c.json({ status: 'ok' }));
  app.get('/readyz', async (c) => {
    try {
      await probes.ready();
      return c.json({ status: 'ready' });
    } catch (error) {
      return problemResponse({ ...refusalFor(error, 'GET /readyz', probes.log), code: 'unavailable' });
    }
  });
  if (probes.metrics) app.get('/metrics', probes.metrics);
  return app;
}
