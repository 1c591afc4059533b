import { z } from 'zod';
import { markedEncoding, validTextOf } from '../../../core/document/text.ts';
import { jsonIn, type Json } from '../../../core/values/json.ts';
import type { Reply } from '../exchange.ts';

export const replySchema = z.object({
  url: z.string().describe('After any redirects'),
  status: z.int(),
  headers: z.record(z.string(), z.string()),
  body: z.string(),
  encoding: z.enum(['text', 'base64']).describe('How `body` is written'),
  json: z.unknown().describe('The parsed body if it is JSON, or else null'),
  truncated: z.boolean(),
});

function textOf({ body, headers, truncated }: Reply): string | undefined {
  const declared = /charset="?([\w-]+)/i.exec(headers['content-type'] ?? '')?.[1];
  const text = validTextOf(body, markedEncoding(body) ?? declared ?? 'utf-8', truncated);
  return text?.includes('\0') ? undefined : text;
}

function jsonOf(text: string | undefined, { headers, truncated }: Reply): Json {
  if (text === undefined || truncated || !/[/+]json\b/i.test(headers['content-type'] ?? '')) return null;
  return jsonIn(text) ?? null;
}

export function resultOf(url: URL, reply: Reply): z.output<typeof replySchema> {
  const text = textOf(reply);
  // A cookie is a credential, and results are shown to people and models.
  const headers = Object.entries(reply.headers).filter(([name]) => name !== 'set-cookie');
  return {
    url: url.href,
    status: reply.status,
    headers: Object.fromEntries(headers.map(([name, value]) => [name, String(value)])),
    body: text ?? reply.body.toString('base64'),
    encoding: text === undefined ? 'base64' : 'text',
    json: jsonOf(text, reply),
    truncated: reply.truncated,
  };
}

export function describeReply(url: URL, reply: Reply): string {
  const said = reply.headers.location ?? textOf(reply)?.trim().slice(0, 200);
  return `${url.host} answered ${reply.status}${said ? ` ${JSON.stringify(said)}` : ''}`;
}
