import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { ToolOf } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { exchange } from '../exchange.ts';
import { allowedList, hostFor, planHeadersSchema, urlSchema, type AllowedHost } from './hosts.ts';
import { describeReply, replySchema, resultOf } from './reply.ts';
import { querySchema, targetOf, type Settings } from './request.ts';

const inputFor = (hosts: AllowedHost[]) =>
  strictObject({
    method: z.enum(['POST', 'PUT', 'PATCH', 'DELETE']).default('POST'),
    url: urlSchema(hosts),
    query: querySchema,
    headers: z.optional(planHeadersSchema),
    json: z.unknown().optional().describe('A value to send as JSON'),
    body: z.string().optional().describe('Text to send as it is, in UTF-8'),
  }).refine(({ json, body }) => json === undefined || body === undefined, {
    path: ['body'],
    error: 'A request has one body.\nGive `json` or `body`, not both.',
  });

export function sendTool<Name extends string>({
  name,
  hosts,
  maxBytes,
  timeout,
}: Settings<Name>): ToolOf<`${Name}.send`, ReturnType<typeof inputFor>, z.output<typeof replySchema>> {
  const input = inputFor(hosts);

  function requestOf(call: z.output<typeof input>) {
    const url = targetOf(call);
    const host = hostFor(hosts, url);
    if (!host) throw new NotApplied(`This host is not allowed. The allowed ones are ${allowedList(hosts)}.`);
    const body = call.json === undefined ? call.body : JSON.stringify(call.json);
    const type = call.json === undefined ? 'text/plain; charset=utf-8' : 'application/json';
    const headers: Record<string, string> = { ...(body !== undefined && { 'content-type': type }), ...call.headers };
    return { url, body, headers, configured: host.headers };
  }

  return defineTool({
    name: `${name}.send`,
    description: 'Send a POST, PUT, PATCH or DELETE request to an allowed host',
    effect: 'irreversible',
    untrusted: true,
    hosts: hosts.map(({ pattern }) => pattern.hostname),
    timeout,
    input,
    output: replySchema,
    facts: (call) => ({ external: true, subject: targetOf(call).host }),
    preview(call) {
      const { url, body, headers, configured } = requestOf(call);
      const hidden = Object.keys(configured).map((header): [string, string] => [header, '(from the config)']);
      const shown = Object.entries({ ...headers, ...Object.fromEntries(hidden) });
      return {
        summary: `${call.method} ${url.href}`,
        consequence: `${url.host} acts on the request, which cannot be taken back`,
        details: [
          ...shown.map(([header, value]) => ({ label: 'Header', value: `${header}: ${value}` })),
          ...(body === undefined ? [] : [{ label: 'Body', value: body }]),
        ],
      };
    },
    async apply(call, { idempotencyKey, signal }) {
      const { url, body, headers, configured } = requestOf(call);
      const sent = { ...headers, ...configured, 'idempotency-key': hashJson(idempotencyKey) };
      const reply = await exchange(url, { method: call.method, headers: sent, body, signal, maxBytes });
      const { status } = reply;
      if (status < 300 || status === 303) return resultOf(url, reply);
      // 307 and 308 ask for the request to be made elsewhere, and nobody approved that address.
      if (status === 307 || status === 308 || (status >= 400 && status < 500)) {
        throw new NotApplied(`The request was not accepted: ${describeReply(url, reply)}`);
      }
      // Servers answer 301 and 302 both after acting and instead of it, and 5xx at any point.
      throw new Error(`The request may have been acted on: ${describeReply(url, reply)}`);
    },
  });
}
