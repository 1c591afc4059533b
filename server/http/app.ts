import { Hono } from 'hono';
import { quote } from '../../core/errors/problem.ts';
import { refusal } from '../../core/errors/refusal.ts';
import { CALLBACKS_PATH } from '../../core/task/waits/callback-address.ts';
import { createAuth } from '../auth/index.ts';
import { mountMcp } from '../mcp/http.ts';
import { mountApi } from './api.ts';
import { guards } from './guards.ts';
import { mountInbox } from './inbox.ts';
import { readText } from './input.ts';
import { openApiDocument } from './openapi.ts';
import type { AppOptions } from './options.ts';
import { mountProbes } from './probes.ts';
import { problemResponse, refusalFor } from './problem.ts';
import { joinTrace } from './trace.ts';

const CALLBACK_BYTES = 256 * 1024;

export function createApp(options: AppOptions): Hono {
  const app = new Hono();
  const { authenticate, signIn } = createAuth(options);
  let openApi: object | undefined;

  app.use(guards(options), joinTrace);
  mountProbes(app, options);
  app.get('/openapi.json', (c) => c.json((openApi ??= openApiDocument())));
  mountApi(app, options, authenticate);
  app.post(`${CALLBACKS_PATH}/:token`, async (c) => {
    const { raw } = c.req;
    await options.takeCallback(c.req.param('token'), async () => ({
      headers: Object.fromEntries(raw.headers),
      body: await readText(raw, CALLBACK_BYTES),
    }));
    // The same whether or not the call was still open, so that the provider stops repeating it.
    return c.json({}, 202);
  });
  app.route('/auth', signIn);
  mountMcp(app, options, authenticate);
  mountInbox(app);

  app.notFound((c) => noRoute(app, c.req.method, c.req.path));
  app.onError((error, c) => problemResponse(refusalFor(error, `${c.req.method} ${c.req.routePath}`, options.log)));
  return app;
}

function noRoute(app: Hono, method: string, path: string): Response {
  const serves = (other: string): boolean =>
    app.router.match(other, path)[0].some(([[, route]]) => route.method === other && !route.path.endsWith('*'));
  const allowed = ['GET', 'POST'].filter(serves);
  if (allowed.length === 0 || allowed.includes(method === 'HEAD' ? 'GET' : method)) {
    return problemResponse(
      refusal('not_found', `There is nothing at ${quote(path)}.`, '/openapi.json lists the routes.'),
    );
  }
  const refused = refusal(
    'method_not_allowed',
    `${quote(path)} does not take ${method}.`,
    `Use ${allowed.join(' or ')}.`,
  );
  return problemResponse(refused, { allow: allowed.join(', ').replace('GET', 'GET, HEAD') });
}
