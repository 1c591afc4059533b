import { NotApplied, type Reconciled, type ToolContext } from 'belayer';

interface Api {
  send<Result>(method: string, path: string, context: ToolContext, body?: object): Promise<Result>;
  /** What was made at `path` under this step's idempotency key, if anything. */
  findMade<Result>(path: string, context: ToolContext): Promise<Reconciled<Result>>;
}

/** The restaurant service's API. It throws `NotApplied` only where certainly nothing happened. */
export function restaurantApi(url: string): Api {
  async function send<Result>(method: string, path: string, context: ToolContext, body?: object): Promise<Result> {
    const response = await fetch(url + path, {
      method,
      headers: { 'content-type': 'application/json', 'idempotency-key': context.idempotencyKey },
      body: JSON.stringify(body),
      signal: context.signal,
    }).catch((error: Error) => {
      // A refused connection carried no request. After any other break, the service may have acted.
      if ((error.cause as NodeJS.ErrnoException | undefined)?.code !== 'ECONNREFUSED') throw error;
      throw new NotApplied(`The restaurant service is not running at ${url}.`, { retryable: true });
    });
    if (response.ok) return (await response.json()) as Result;
    if (response.status >= 500) throw new Error(`The restaurant service answered ${response.status}.`);
    throw new NotApplied(((await response.json()) as { error: string }).error);
  }

  async function findMade<Result>(path: string, context: ToolContext): Promise<Reconciled<Result>> {
    const query = new URLSearchParams({ key: context.idempotencyKey }).toString();
    const [result] = await send<Result[]>('GET', `${path}?${query}`, context);
    return result ? { outcome: 'applied', result } : { outcome: 'absent' };
  }

  return { send, findMade };
}
