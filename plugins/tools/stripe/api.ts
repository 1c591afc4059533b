import type { Stripe } from 'stripe';
import { isNotApplied, NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolContext } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { loadPeers } from '../../common/peer.ts';
import { fetchOnce } from '../exchange.ts';
import { reasonOf } from '../reason.ts';

const { default: Library } = await loadPeers('The Stripe pack', ['stripe'], () => import('stripe'));

export interface Settings<Name extends string = string> {
  key?: string | undefined;
  url: string;
  name: Name;
  timeout?: string | undefined;
}

/** What is stored before a call, to find its object again. */
export type Trace = {
  key: string;
  /** Unix seconds, well before the call by any clock. */
  since: number;
  /** Stripe answered 5xx, after which it may still complete the call, at any time. */
  indeterminate?: boolean;
};

export function clientFor(settings: Settings, { signal }: ToolContext): Stripe {
  const key = settings.key || process.env.STRIPE_SECRET_KEY;
  if (!key) throw new NotApplied('No Stripe key is set. Give stripe() a key, or set STRIPE_SECRET_KEY.');
  const { hostname, port, protocol } = new URL(settings.url);
  const secure = protocol === 'https:';
  return new Library(key, {
    host: hostname,
    port: port || (secure ? 443 : 80),
    protocol: secure ? 'https' : 'http',
    maxNetworkRetries: 0,
    telemetry: false,
    // The library's own client resends after a closed connection, even with retries turned off.
    httpClient: Library.createFetchHttpClient(fetchOnce(signal)),
  });
}

export function keyOf({ idempotencyKey }: ToolContext): string {
  return hashJson(idempotencyKey);
}

/** A read. Its failure changed nothing. */
export async function ask<T>(read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw refusalOf(error) ?? new NotApplied(`Stripe could not be asked: ${reasonOf(error)}`, { retryable: true });
  }
}

function refusalOf(error: unknown): NotApplied | undefined {
  if (isNotApplied(error)) return error;
  if (!(error instanceof Library.errors.StripeError)) return undefined;
  if (isNotApplied(error.detail)) return error.detail;
  const { statusCode = 0, rawType } = error;
  // A conflict or a reused key means that another request under this key got through, and 424 is a failure beyond Stripe.
  if (statusCode < 400 || statusCode >= 500 || [409, 424].includes(statusCode)) return undefined;
  if (rawType === 'idempotency_error') return undefined;
  if (statusCode === 401) return new NotApplied('Stripe refused the key. Check it in the config or STRIPE_SECRET_KEY.');
  const code = error.decline_code || error.code;
  return new NotApplied(`Stripe refused: ${error.message}${code ? ` (${code})` : ''}`, { cause: error });
}

/** The one request that moves money, under our key and labelled with it. */
export async function create<T>(
  context: ToolContext,
  post: (metadata: Record<string, string>, options: Stripe.RequestOptions) => Promise<T>,
): Promise<T> {
  const key = keyOf(context);
  try {
    return await post(
      { belayer_key: key, belayer_task: context.task, belayer_step: context.step },
      { idempotencyKey: key },
    );
  } catch (cause) {
    throw (
      refusalOf(cause) ?? new Error(`Stripe did not confirm it, and may have done it: ${reasonOf(cause)}`, { cause })
    );
  }
}

/** `create`, leaving the trace that `reconcile` needs. */
export async function createTraced<T>(context: ToolContext, post: Parameters<typeof create<T>>[1]): Promise<T> {
  const trace: Trace = { key: keyOf(context), since: Math.floor(Date.now() / 1000) - 24 * 3600 };
  await context.save(trace);
  return create(context, async (...request) => {
    try {
      return await post(...request);
    } catch (error) {
      // Every answer that is neither a success nor a refusal, with or without a body that can be read.
      if (error instanceof Library.errors.StripeAPIError) await context.save({ ...trace, indeterminate: true });
      throw error;
    }
  });
}

/** Takes a list, never a search: Stripe's search lags behind its writes. */
export async function findByKey<T extends { metadata: Stripe.Metadata | null }>(
  list: AsyncIterable<T>,
  key: string,
): Promise<T | undefined> {
  for await (const each of list) if (each.metadata?.belayer_key === key) return each;
  return undefined;
}

export function notFound({ saved }: ToolContext): { outcome: 'absent' | 'unsure' } {
  return { outcome: (saved as Trace | undefined)?.indeterminate ? 'unsure' : 'absent' };
}
