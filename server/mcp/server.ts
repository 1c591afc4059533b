import { createRequire } from 'node:module';
import { Server, type ServerContext } from '@modelcontextprotocol/server';
import { byPlainName } from '../../client/plain-names.ts';
import { quote, suggest } from '../../core/errors/problem.ts';
import { BelayerError, refuse, type Refusal } from '../../core/errors/refusal.ts';
import { bounded } from '../../core/plan/bounds.ts';
import type { JsonObject } from '../../core/values/json.ts';
import type { Caller, Exchange } from './caller.ts';
import type { Answers } from './join.ts';
import { errorResult } from './results.ts';
import { offerOf, ownOffers, type Offer } from './tools.ts';

const { version } = createRequire(import.meta.url)('belayer/package.json') as { version: string };

const INSTRUCTIONS = `Every tool here is guarded by Belayer. A call that needs a person answers "pending" with a link: give the user the link, and repeat the same call to go on waiting. You cannot approve anything. "refused" says why and what to do instead. After "unknown" the effect may have happened: do not make it again in another way.`;

/** `explain` turns whatever was thrown into what may be said of it. `listChanged`: the client will be told of changes. */
export function createServer(
  caller: Caller,
  answers: Answers,
  explain: (error: unknown) => Refusal,
  listChanged: boolean = false,
): Server {
  async function offers(): Promise<Map<string, Offer>> {
    const { items } = await caller.routes.tools();
    const realName = (listed: string): string => named.get(listed)?.name ?? listed;
    const all = [...items.map((tool) => offerOf(caller, answers, tool)), ...ownOffers(caller, answers, realName)];
    const named: Map<string, Offer> = caller.plainNames
      ? byPlainName(all)
      : new Map(all.map((offer) => [offer.name, offer]));
    return named;
  }

  const server = new Server(
    { name: 'belayer', version },
    { capabilities: { tools: { listChanged } }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler('tools/list', async () => {
    const named = await offers().catch((error: unknown) =>
      Promise.reject(new Error(new BelayerError(explain(error)).message)),
    );
    return { tools: [...named].map(([name, offer]) => ({ ...offer, name, run: undefined })) };
  });
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    try {
      const named = await offers();
      // Answers name a step's tool as the catalogue does, so a model may use that name too.
      const offer =
        named.get(params.name) ??
        [...named.values()].find(({ name }) => name === params.name) ??
        refuse(
          'not_found',
          `You have no tool ${quote(params.name)}.`,
          suggest(params.name, [...named.keys()], 'tools'),
        );
      return await offer.run(bounded(params.arguments ?? {}) as JsonObject, exchangeOf(mcpReq));
    } catch (error) {
      mcpReq.signal.throwIfAborted();
      return errorResult(explain(error));
    }
  });
  return server;
}

function exchangeOf({ signal, notify, _meta }: ServerContext['mcpReq']): Exchange {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return { signal, progress: undefined };
  // MCP wants a number that grows with each notice. How long a person will take is not known, so there is no total.
  let sent = 0;
  const progress = (message: string): void => {
    sent += 1;
    // A client that has gone is noticed by the signal.
    notify({ method: 'notifications/progress', params: { progressToken, progress: sent, message } }).catch(() => {});
  };
  return { signal, progress };
}
