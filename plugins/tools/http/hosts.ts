import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';

export interface AllowedHost {
  /** The scheme, name and port, where the name may begin with `*.`. */
  pattern: URL;
  headers: Record<string, string>;
}

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, 'This is not a header name.\nWrite one such as Accept, with no colon or space.')
  .toLowerCase();

const headerValue = z
  .string()
  .regex(/^[\t\x20-\x7e]*$/, 'A header is one line of ASCII text.\nRemove line breaks, and encode other characters.');

// These would make the request another one than was approved, or carry credentials, which belong in the config.
const RESERVED =
  /^(host|connection|upgrade|expect|te|trailer|(transfer|accept|content)-encoding|content-length|authorization|cookie|idempotency-key|forwarded|proxy-.*|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-url)$/;

export const planHeadersSchema = z.record(
  headerName.refine(
    (name) => !RESERVED.test(name),
    "A plan cannot set this header.\nRemove it. Credentials go in the host's `headers` in the config.",
  ),
  headerValue,
);

function parsePattern(text: string): URL | undefined {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/`) return undefined;
  return /^(\*\.(?=.+\..))?[^*]+$/.test(url.hostname) ? url : undefined;
}

const patternSchema = z.string().transform((text, context) => {
  const pattern = parsePattern(text);
  if (pattern) return pattern;
  context.addIssue('This is not a host.\nWrite api.example.com, *.example.com or http://localhost:8080, with no path.');
  return z.NEVER;
});

export const allowedHostSchema: z.ZodType<AllowedHost> = z
  .preprocess(
    (entry) => (typeof entry === 'string' ? { host: entry } : entry),
    strictObject({ host: patternSchema, headers: z.record(headerName, headerValue).default({}) }),
  )
  .transform(({ host, headers }) => ({ pattern: host, headers }));

/** The entry that allows `url`. An exact name wins over a wildcard. */
export function hostFor(hosts: AllowedHost[], url: URL): AllowedHost | undefined {
  if (url.username !== '' || url.password !== '') return undefined;
  const candidates = hosts.filter(({ pattern }) => pattern.protocol === url.protocol && pattern.port === url.port);
  return (
    candidates.find(({ pattern }) => pattern.hostname === url.hostname) ??
    candidates.find(
      ({ pattern: { hostname } }) => hostname.startsWith('*.') && url.hostname.endsWith(hostname.slice(1)),
    )
  );
}

export function allowedList(hosts: AllowedHost[]): string {
  return hosts.map(({ pattern }) => pattern.origin).join(', ');
}

export function urlSchema(hosts: AllowedHost[]): z.ZodString {
  return z
    .string()
    .max(8192)
    .superRefine((text, context) => {
      const url = URL.parse(text);
      if (!url) context.addIssue('This is not a URL.\nWrite one such as https://api.example.com/orders.');
      else if (url.username || url.password) {
        context.addIssue("This URL holds credentials.\nMove them to the host's `headers` in the config.");
      } else if (!hostFor(hosts, url)) {
        context.addIssue(`This host is not allowed.\nThe allowed ones are ${allowedList(hosts)}.`);
      }
    })
    .describe(`On one of: ${allowedList(hosts)}`);
}
