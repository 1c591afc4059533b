import type { Client } from '@temporalio/client';
import { SEARCH_ATTRIBUTES } from '../core/protocol.ts';

/** temporal.api.enums.v1.IndexedValueType */
const TYPES = { KEYWORD: 2, INT: 3 } as const;

export function hasSearchAttributes(client: Client): Promise<boolean> {
  return client.workflow.count("BelayerStatus = '' AND BelayerUser = '' AND BelayerTier = 0").then(
    () => true,
    () => false,
  );
}

/** Registers them where that is allowed. False if the namespace lacks them all the same. */
export async function ensureSearchAttributes(
  client: Client,
  operator: { addSearchAttributes(request: object): Promise<unknown> },
): Promise<boolean> {
  if (await hasSearchAttributes(client)) return true;
  for (const [name, type] of Object.entries(SEARCH_ATTRIBUTES)) {
    const request = { namespace: client.options.namespace, searchAttributes: { [name]: TYPES[type] } };
    await operator.addSearchAttributes(request).catch(() => {});
  }
  return hasSearchAttributes(client);
}
