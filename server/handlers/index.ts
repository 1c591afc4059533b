// The `Client` interface on the ledger itself. HTTP and MCP are thin layers over it, so all routes check alike.
import type { ServedRoutes } from '../http/options.ts';
import type { Caller } from './caller.ts';
import { grantRoutes } from './grants.ts';
import { oversightRoutes } from './oversight.ts';
import { requestRoutes } from './requests.ts';
import { taskRoutes } from './tasks.ts';

export function handlersFor(caller: Caller): ServedRoutes {
  return { ...taskRoutes(caller), ...requestRoutes(caller), ...grantRoutes(caller), ...oversightRoutes(caller) };
}
