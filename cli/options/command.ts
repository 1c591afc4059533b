// The options that commands share, as their handlers get them.
import type { Delegation } from '../../core/api/inputs.ts';

/** The options that all commands take. */
export interface Globals {
  json?: boolean;
  config?: string;
  data: string;
}

export interface ClientOptions extends Globals {
  url?: string;
  token?: string;
}

export interface DelegateOptions extends ClientOptions {
  onBehalfOf?: string;
  authenticatedAt?: string;
}

export function delegation({ onBehalfOf, authenticatedAt }: DelegateOptions): Delegation {
  return { on_behalf_of: onBehalfOf, authenticated_at: authenticatedAt };
}
