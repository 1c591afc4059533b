import { z } from 'zod';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolContext } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';

export interface Host {
  url: string;
  repository: string;
  token: string | undefined;
}

const MAX_PAGES = 50;
const REMEDIES: Record<number, string> = {
  301: 'The repository has moved: correct `repository` or `url`.',
  401: 'Check the token.',
  403: "Check the token's permissions and its rate limit.",
  404: 'Check `repository` and `url`, and that the token can see the repository.',
};

const errorSchema = z.object({ message: z.string(), errors: z.unknown().optional() });

/** A line that is not rendered, by which `reconcile` knows our own text: the API has no idempotency keys. */
export function markOf({ idempotencyKey }: ToolContext): string {
  return `<!-- belayer:${hashJson(idempotencyKey).slice(0, 32)} -->`;
}

export const sameText = (a: string | null, b: string | null): boolean =>
  a?.replaceAll('\r\n', '\n').trim() === b?.replaceAll('\r\n', '\n').trim();

/** One repository's part of the REST API, for one phase of one call. Each request is sent once. */
export class Api {
  readonly #host: Host;
  readonly #signal: AbortSignal;

  constructor(host: Host, { signal }: ToolContext) {
    this.#host = host;
    this.#signal = signal;
  }

  async #request(method: string, path: string, body?: object): Promise<Response> {
    const { url, repository } = this.#host;
    const token = (this.#host.token || process.env.GITHUB_TOKEN || '').trim();
    // Checked here, since the error for a bad header would quote it.
    if (!/^[!-~]+$/.test(token))
      throw new NotApplied('No usable token is set. Give github() a token, or set GITHUB_TOKEN.');
    try {
      return await fetch(`${url}/repos/${repository}${path}`, {
        method,
        headers: {
          accept: 'application/vnd.github+json',
          authorization: `Bearer ${token}`,
          'content-type': 'application/json',
          'user-agent': 'belayer',
        },
        ...(body && { body: JSON.stringify(body) }),
        // A followed redirect can turn a POST into a GET, and report it as a success.
        redirect: 'manual',
        signal: this.#signal,
      });
    } catch (cause) {
      const why = ((cause as Error).cause ?? cause) as Error;
      if (method === 'GET') throw new NotApplied(`${url} did not answer: ${why.message}`, { cause });
      throw new Error(`${url} did not answer, and may have made the change: ${why.message}`, { cause });
    }
  }

  async #accept(response: Response, changes: boolean): Promise<Response> {
    if (response.ok) return response;
    const { status } = response;
    const { data } = errorSchema.safeParse(await response.json().catch(() => null));
    const said = [data?.message, data?.errors && JSON.stringify(data.errors)].filter(Boolean).join(' ');
    const message = `${this.#host.url} answered ${status}: ${said.slice(0, 1000) || response.statusText}. ${REMEDIES[status] ?? ''}`;
    const refused = (status >= 400 && status < 500 && status !== 408) || [301, 307, 308].includes(status);
    throw changes && !refused ? new Error(message.trim()) : new NotApplied(message.trim());
  }

  async #read<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
    const { data } = schema.safeParse(await (await this.#accept(response, false)).json().catch(() => null));
    if (data !== undefined) return data;
    throw new NotApplied(`${this.#host.url} did not answer as the API does. For Gitea, \`url\` ends in /api/v1.`);
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return this.#read(await this.#request('GET', path), schema);
  }

  /** Undefined if there is no such thing. */
  async find<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const response = await this.#request('GET', path);
    if (response.status !== 404) return this.#read(response, schema);
    await response.body?.cancel();
    // A repository that the token cannot see is a 404 as well, and proves nothing.
    await this.get('', z.object({}));
    return undefined;
  }

  /** Every item, page by page. Throws rather than stop short, since a caller concludes from what is missing. */
  async *list<T>(path: string, query: Record<string, string>, schema: z.ZodType<T>): AsyncGenerator<T> {
    for (let page = 1; page <= MAX_PAGES; page++) {
      // GitHub calls the page size per_page, and Gitea calls it limit.
      const search = new URLSearchParams({ ...query, per_page: '100', limit: '50', page: String(page) });
      const response = await this.#request('GET', `${path}?${search.toString()}`);
      yield* await this.#read(response, z.array(schema));
      if (!response.headers.get('link')?.includes('rel="next"')) return;
    }
    throw new NotApplied(`There are more than ${MAX_PAGES} pages of ${path} to look through.`);
  }

  async change(method: 'POST' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<unknown> {
    const response = await this.#accept(await this.#request(method, path, body), true);
    return response.status === 204 ? null : response.json();
  }
}
