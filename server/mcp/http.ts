import { createHmac } from 'node:crypto';
import { createMcpHandler, type AuthInfo } from '@modelcontextprotocol/server';
import type { Context, Hono } from 'hono';
import { z } from 'zod';
import type { Actor } from '../../core/actor.ts';
import { errorAnswer } from '../../core/document/rpc.ts';
import { check, strictObject } from '../../core/errors/problem.ts';
import { BelayerError, orRefuse } from '../../core/errors/refusal.ts';
import { parseInput } from '../../core/plan/bounds.ts';
import { durationSchema } from '../../core/values/duration.ts';
import { idSchema, userIdSchema } from '../../core/values/ids.ts';
import { readQuery, readText } from '../http/input.ts';
import type { AppOptions } from '../http/options.ts';
import { refusalFor } from '../http/problem.ts';
import { USUAL_WAIT, type Caller } from './caller.ts';
import { createAnswers } from './join.ts';
import { createServer } from './server.ts';

const querySchema = strictObject({
  user: userIdSchema.optional(),
  agent: idSchema.optional(),
  wait: durationSchema.prefault(USUAL_WAIT),
  names: z.enum(['dotted', 'plain']).default('plain'),
});

/** Streamable HTTP with no sessions, so any server behind a load balancer can answer any request. */
export function mountMcp(app: Hono, options: AppOptions, authenticate: (c: Context) => Promise<Actor>): void {
  const answers = createAnswers();
  const handler = createMcpHandler(({ authInfo }) =>
    createServer(authInfo?.extra?.caller as Caller, answers, (error) => refusalFor(error, 'POST /mcp', options.log)),
  );
  options.stopping.addEventListener('abort', () => void handler.close());

  app.post('/mcp', async (c) => {
    const actor = await authenticate(c);
    const { wait, names, ...terms } = orRefuse(check(querySchema, readQuery(c.req.raw)), 'bad_request', 'The address');
    const caller: Caller = {
      routes: options.routesFor({ ...actor, via: 'mcp' }),
      secret: createHmac('sha256', options.secret).update(`mcp:${actor.id}`).digest(),
      url: options.publicUrl ?? new URL(c.req.url).origin,
      terms,
      waitMs: wait,
      plainNames: names === 'plain',
    };
    const authInfo: AuthInfo = { token: '', clientId: actor.id, scopes: [], extra: { caller } };
    const read = parseInput(await readText(c.req.raw));
    if (read.ok) return handler.fetch(c.req.raw, { authInfo, parsedBody: read.value });
    if (!read.isSyntax) throw new BelayerError(read.refusal);
    return c.json(errorAnswer(null, 'syntax', read.refusal), 400);
  });
}
