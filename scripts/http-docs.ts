// Writes docs/http.md from the OpenAPI document: `npm run docs:http`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'oxfmt';
import type { z } from 'zod';
import { openApiDocument } from '../server/http/openapi.ts';

type Schema = z.core.JSONSchema.BaseSchema;
type Content = Record<string, { schema: Schema }>;

interface Operation {
  operationId: string;
  summary: string;
  parameters: { name: string; in: string; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content: Content }>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export const FILE = fileURLToPath(new URL('../docs/http.md', import.meta.url));

const INTRODUCTION = `# The HTTP API

<!-- Made by "npm run docs:http". Edit scripts/http-docs.ts or the schemas, not this file. -->

\`\`\`sh
curl "$BELAYER_URL/v1/tasks" -H "Authorization: Bearer $BELAYER_TOKEN" --json '{
  "id": "T-9",
  "plan": { "steps": [{ "tool": "email.send", "parameters": { "to": ["sam@example.com"], "subject": "Hi", "body": "Hello" } }] }
}'
\`\`\`

The same from TypeScript, in Node or in a page of the server's own origin:

\`\`\`ts
import { connect } from 'belayer/client';

const belayer = connect({ url, token });
await belayer.submit({ id: 'T-9', plan });
const request = await belayer.waitForRequest('T-9');
if (request) await belayer.decide(request.id, { action: 'approve', digest: request.digest });
\`\`\`

The client has a method for each route, and throws a refusal as a \`BelayerError\` with its \`code\`, \`remedy\` and \`problems\`. It never repeats a POST. \`watch\`, \`waitForRequest\` and \`waitForEnd\` take \`{ timeout, signal }\`, and once they have read the task they ride out 30 seconds without a server.

## Conventions

| | |
|---|---|
| Authentication | \`Authorization: Bearer TOKEN\` on every \`/v1\` route. See [sign-in](sign-in.md) |
| Bodies | UTF-8 JSON, not compressed, within [the limits on input](input.md). No body is the same as \`{}\` |
| Refusals | RFC 9457: a [ProblemDocument](#problemdocument). What a caller may not see is \`not_found\` |
| Lists | \`{ items, next }\`. Pass \`next\` as \`cursor\` until it is null. A page of tasks or requests can be short, since it holds at most 8 MiB, or one item that is larger |
| Durations, times | \`500ms\`, \`5m\`, \`7d\`; ISO 8601 |
| A lost answer | Give each task an \`id\`, and repeat the request. A repeated decision gets \`already_decided\`, with who settled it and how |
| The stream | \`/v1/events\` does not replay: after connecting, list what you need. It ends when the server stops, or with an event named \`problem\`: connect again |

A whole task holds every step with its parameters and results. To list or follow many tasks, add \`view=summary\`, which gives a [TaskSummary](#tasksummary) or a [RequestSummary](#requestsummary) of a few hundred bytes, as in \`belayer.tasks({ status: 'running', view: 'summary' })\`.

GET never changes anything. Four routes need no token: \`/healthz\` answers while the process runs, \`/readyz\` answers 503 with the cause while the server cannot do its work, \`/metrics\` is [for Prometheus](monitoring.md), and \`/openapi.json\` is this page as OpenAPI 3.1.

## Approvals in your own product

\`GET /v1/requests?decidable=true\` lists what the caller can decide now. A service with the role \`delegate\` adds \`on_behalf_of\`, and gets that person's list, by the roles that [\`users\`](policy.md#users) gives them. Any other caller that sends \`on_behalf_of\` is refused as \`forbidden\`.

\`\`\`ts
import { connect } from 'belayer/client';

const belayer = connect({ url, token });
let cursor: string | undefined;
do {
  const page = await belayer.requests({ decidable: true, on_behalf_of: 'mia', view: 'summary', cursor });
  for (const request of page.items) console.log(request.id, request.summary);
  cursor = page.next ?? undefined;
} while (cursor);
\`\`\`

A request is listed if the person could take the first of its \`actions\`, which is the one that lets the task go on: \`approve\`, \`answer\`, \`retry\`, \`applied\`, or \`edit\` for a set with items that must be left out. The list makes the same checks as a decision.

| | |
|---|---|
| Listed | Also a request that needs a typed phrase or re-authentication, since the person can bring those |
| Not listed | One that they could only reject or edit, because they have approved it already, it is not their stage's turn, or \`not_requester\` bars them. One whose edit is being checked |
| Agents, services | An agent's list is empty. A service's own list holds only the reviews of its plans that need no person |
| Paging | A page looks at no more than 1,000 of the open requests that the person can see. It can be short or empty and still have a \`next\` |
| Without \`decidable\` | \`on_behalf_of\` lists every request that the person can see |`;

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n');
}

const link = (text: string, heading: string): string =>
  `[${text}](#${heading
    .toLowerCase()
    .replaceAll(/[^\w -]/g, '')
    .replaceAll(' ', '-')})`;

function typeOf(schema: Schema): string {
  const name = schema.$ref?.split('/').at(-1);
  if (name?.endsWith('Page')) return `a page of ${link(name.slice(0, -4), name.slice(0, -4))}`;
  if (name !== undefined) return link(name, name);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(typeOf).join(' or ');
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (schema.type === 'array') return `list of ${typeOf((schema.items ?? {}) as Schema)}`;
  return schema.format ?? [schema.type ?? 'any JSON'].flat().join(' or ');
}

/** A row for each field, and for each field of an object that has no name of its own. */
function rowsOf(schema: Schema, prefix = ''): string[][] {
  const inner = [...(schema.anyOf ?? schema.oneOf ?? []), ...(schema.items ? [schema.items as Schema] : [])];
  const own = Object.entries((schema.properties ?? {}) as Record<string, Schema>).flatMap(([name, field]) => {
    const fallback = field.default === undefined ? undefined : `Default: \`${JSON.stringify(field.default)}\``;
    const notes = [field.description, fallback].filter(Boolean).join('. ');
    const label = `\`${prefix}${name}${schema.required?.includes(name) ? '' : '?'}\``;
    return [[label, typeOf(field), notes], ...rowsOf(field, `${prefix}${name}.`)];
  });
  return [...own, ...inner.flatMap((each) => rowsOf(each, prefix))];
}

function fields(title: string, schema: Schema): string[] {
  const rows = rowsOf(schema);
  return rows.length === 0 ? [] : [table([title, 'Type', 'Notes'], rows)];
}

const schemaIn = (holder?: { content: Content }): Schema => Object.values(holder?.content ?? {})[0]?.schema ?? {};

function section(at: string, { summary, parameters, requestBody, responses }: Operation): string[] {
  const body = schemaIn(requestBody);
  const query = parameters.filter((each) => each.in === 'query').map(({ name, schema }) => [name, schema] as const);
  const refusals = Object.entries(responses)
    .filter(([status]) => Number(status) > 401)
    .map(([status, { description }]) => `${status} ${description}`);
  const sentences = [
    summary,
    body.$ref && `Takes ${typeOf(body)}`,
    `Gives ${typeOf(schemaIn(responses[200]))}`,
    refusals.length > 0 && `Refusals: ${refusals.join('; ')}`,
  ];
  return [
    `### ${at}`,
    `${sentences.filter(Boolean).join('. ')}.`,
    ...fields('Query', { properties: Object.fromEntries(query) }),
    ...fields('Body', body),
  ];
}

export async function httpDocs(): Promise<string> {
  const { paths, components } = openApiDocument() as Document;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation] as const),
  );
  const shapes = Object.entries(components.schemas).filter(([name]) => !name.endsWith('Page'));
  const blocks = [
    INTRODUCTION,
    '## Routes',
    'Any route can also refuse with 400 `bad_request`, 401 `unauthenticated`, 429 `too_many_attempts` or 503 `unavailable`. A field marked `?` is optional.',
    table(
      ['Route', "The client's method"],
      routes.map(([at, { operationId }]) => [link(at, at), `\`${operationId}\``]),
    ),
    ...routes.flatMap(([at, operation]) => section(at, operation)),
    '## Shapes',
    ...shapes.flatMap(([name, schema]) => [`### ${name}`, ...fields('Field', schema)]),
  ];
  return (await format(FILE, blocks.join('\n\n'), { printWidth: 120, singleQuote: true })).code;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(FILE, await httpDocs());
