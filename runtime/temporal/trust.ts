// Temporal tells a worker nothing of who sent a signal or started a workflow. Their word is taken only where
// strangers cannot reach Temporal.
import { isLoopback } from '../../core/config/oidc.ts';
import type { Policy } from '../../core/policy/schema.ts';
import type { Security } from './tls.ts';

export interface Trust {
  isTrusted: boolean;
  /** The reason, as a clause. */
  because: string;
}

export function trustIn(
  { address, tls, apiKey }: Security & { address: string },
  { direct_signals }: Pick<Policy, 'direct_signals'>,
): Trust {
  if (direct_signals !== undefined) {
    return { isTrusted: direct_signals, because: `the policy sets direct_signals to ${direct_signals}` };
  }
  if (isLoopback(address.replace(/:\d+$/, ''))) return { isTrusted: true, because: 'it is on loopback' };
  if (apiKey) return { isTrusted: true, because: 'it is reached with an API key' };
  if (typeof tls === 'object' && tls.clientCertPair) {
    return { isTrusted: true, because: 'it is reached with a client certificate' };
  }
  return { isTrusted: false, because: 'it is not on loopback, and is reached with no API key or client certificate' };
}
