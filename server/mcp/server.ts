import { createRequire } from 'node:module';
import { Server } from '@modelcontextprotocol/server';
import { byPlainName } from '../../client/plain-names.ts';
import type { JsonObject } from '../../core/json.ts';
import { bounded } from '../../core/plan/bounds.ts';
import { quote, suggest } from '../../core/problem.ts';
import { BelayerError, refuse, type Refusal } from '../../core/refusal.ts';
import type { Caller } from './caller.ts';
import type { Answers } from './join.ts';
import { errorResult } from './results.ts';
import { offerOf, ownOffers, type Offer } from './tools.ts';

const { version } = createRequire(import.meta.url)('belayer/package.json') as { version: string };

const INSTRUCTIONS = `Every tool here is guarded by Belayer. A call that needs a person answers "pending" with a link: give the user the link, and repeat the same call to go on waiting. You cannot approve anything. "refused" says why and what to do instead. After "unknown" the effect may have happened: do not make it again in another way.`;

/** `explain` turns whatever was thrown into what may be said of it. */
export function createServer(caller: Caller, answers: Answers, explain: (error: unknown) => Refusal): Server {
  async function offers(): Promise<Map<string, Offer>> {
    const { items } = await caller.routes.tools();
    const realName = (listed: string): string => named.get(listed)?.name ?? listed;
    const all = [...items.map((tool) => offerOf(caller, answers, tool)), ...ownOffers(caller, answers, realName)];
    const named: Map<string, Offer> = caller.plainNames
      ? byPlainName(all)
      : new Map(all.map((offer) => [offer.name, offer]));
    return named;
  }

  const server = new Server({ name: 'belayer', version }, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.setRequestHandler('tools/list', async () => {
    const named = await offers().catch((error: unknown) =>
      Promise.reject(new Error(new BelayerError(explain(error)).message)),
    );
    return { tools: [...named].map(([name, offer]) => ({ ...offer, name, run: undefined })) };
  });
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    try {
      const named = await offers();
      const offer =
        named.get(params.name) ??
        refuse(
          'not_found',
          `You have no tool ${quote(params.name)}.`,
          suggest(params.name, [...named.keys()], 'tools'),
        );
      return await offer.run(bounded(params.arguments ?? {}) as JsonObject, mcpReq.signal);
    } catch (error) {
      mcpReq.signal.throwIfAborted();
      return errorResult(explain(error));
    }
  });
  return server;
}
