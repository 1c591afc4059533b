import { z } from 'zod';
import { quote, strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { exchange } from '../exchange.ts';
import { beforeEffect } from '../precondition.ts';
import { allowedList, hostFor, planHeadersSchema, urlSchema, type AllowedHost } from './hosts.ts';
import { describeReply, replySchema, resultOf } from './reply.ts';
import { querySchema, targetOf, type Settings } from './request.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;

const inputFor = (hosts: AllowedHost[]) =>
  strictObject({ url: urlSchema(hosts), query: querySchema, headers: z.optional(planHeadersSchema) });

export function getTool<Name extends string>({
  name,
  hosts,
  maxBytes,
  timeout,
}: Settings<Name>): ToolOf<`${Name}.get`, ReturnType<typeof inputFor>, z.output<typeof replySchema>> {
  return defineTool({
    name: `${name}.get`,
    description: 'Fetch a URL from an allowed host',
    effect: 'read',
    untrusted: true,
    hosts: hosts.map(({ pattern }) => pattern.hostname),
    timeout,
    input: inputFor(hosts),
    output: replySchema,
    facts: (call) => ({ subject: targetOf(call).host }),
    preview: (call) => ({ summary: `GET ${targetOf(call).href}`, details: call.headers ?? {} }),
    async apply(call, { signal }) {
      const first = targetOf(call);
      let url = first;
      for (let hops = 0; hops <= MAX_REDIRECTS; hops += 1) {
        const host = hostFor(hosts, url);
        if (!host) {
          throw new NotApplied(
            `The request leads to ${quote(url.href)}, which is not allowed. The allowed hosts are ${allowedList(hosts)}.`,
          );
        }
        const headers = { ...(url.origin === first.origin && call.headers), ...host.headers };
        const reply = await beforeEffect(() => exchange(url, { method: 'GET', headers, signal, maxBytes }), {
          retryable: true,
        });
        const {
          status,
          headers: { location },
        } = reply;
        if (status < 300) return resultOf(url, reply);
        const next = REDIRECTS.includes(status) && location ? URL.parse(location, url.href) : null;
        if (!next) throw new NotApplied(describeReply(url, reply), { retryable: status === 429 || status >= 500 });
        url = next;
      }
      throw new NotApplied(`${first.host} redirected more than ${MAX_REDIRECTS} times. Ask for the final URL.`);
    },
  });
}
