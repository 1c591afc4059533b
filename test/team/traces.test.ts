import { fileURLToPath } from 'node:url';
import { Resource } from '@opentelemetry/resources';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { OpenTelemetryPlugin } from '@temporalio/interceptors-opentelemetry';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { defineTool, NotApplied } from '../../index.ts';
import { activityTool } from '../../plugins/tools/temporal/index.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { dataConverter as encrypting } from './codec.ts';
import { startTeam, textIn, workflowsPath } from './team.ts';

const MARKER = 'marker-90ce';
const exporter = new InMemorySpanExporter();
const spanProcessor = new SimpleSpanProcessor(exporter);
new NodeTracerProvider({ spanProcessors: [spanProcessor] }).register();
const plugins = [new OpenTelemetryPlugin({ resource: new Resource({}), spanProcessor })];
const payloadConverterPath = fileURLToPath(new URL('wrapping-converter.cjs', import.meta.url));
const dataConverter = { ...encrypting, payloadConverterPath };

const input = z.object({ note: z.string() });
const tools = [
  activityTool({
    name: 'close',
    description: 'Close',
    effect: 'irreversible',
    input,
    taskQueue: 'team',
    activity: 'close',
  }),
  defineTool({
    name: 'broken',
    description: 'Break',
    effect: 'draft',
    input,
    apply({ note }) {
      throw new NotApplied(note);
    },
  }),
];

let stack: Stack;
let team: Awaited<ReturnType<typeof startTeam>>;
beforeAll(async () => {
  stack = await startStack({ tools, temporal: { dataConverter, plugins, results: true } });
  const activities = { close: async (given: unknown) => given };
  team = await startTeam(stack.temporalAddress, dataConverter, { workflowsPath, plugins, activities });
});
afterAll(async () => {
  await team.stop();
  await stack.stop();
});

const plan = {
  steps: ['close', 'broken'].map((tool) => ({ id: tool, tool, parameters: { note: MARKER }, optional: true })),
};
const spans = () => exporter.getFinishedSpans();

async function approve(id: string) {
  await expect
    .poll(() =>
      stack
        .direct()
        .task(id)
        .then(
          ({ request }) => request,
          () => null,
        ),
    )
    .not.toBeNull();
  await stack.direct().decide((await stack.direct().task(id)).request!.id, { action: 'approve' });
  await team.client.workflow.getHandle(id).result();
}

/** The names from a span up to the first whose parent is not among those exported. */
function ancestry(name: string): { names: string[]; top: string | undefined } {
  const names = [];
  let top: string | undefined;
  for (
    let span = spans().findLast((each) => each.name === name);
    span;
    span = spans().find((each) => each.spanContext().spanId === top)
  ) {
    names.push(span.name);
    top = span.parentSpanId;
  }
  return { names, top };
}

test('one trace runs from an HTTP caller to the team’s activity, with no content', async () => {
  const [trace, caller] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
  const response = await fetch(`${stack.url}/v1/tasks`, {
    method: 'POST',
    headers: {
      authorization: 'Bearer token-of-ann',
      'content-type': 'application/json',
      traceparent: `00-${trace}-${caller}-01`,
      baggage: `customer=${MARKER}`,
    },
    body: JSON.stringify({ id: 'over-http', apply: true, plan }),
  });
  expect(response.status).toBe(201);
  await approve('over-http');
  await expect
    .poll(() => ancestry('RunActivity:close'))
    .toEqual({
      names: [
        'RunActivity:close',
        'apply close',
        'RunActivity:apply',
        'StartActivity:apply',
        'RunWorkflow:task',
        'StartWorkflow:task',
      ],
      top: caller,
    });
  const broken = spans().find(({ name }) => name === 'apply broken')!;
  expect([broken.spanContext().traceId, broken.attributes]).toEqual([
    trace,
    { 'belayer.task': 'over-http', 'belayer.step': 'broken', 'belayer.tier': 2, 'belayer.outcome': 'not_applied' },
  ]);
  expect(textIn(await team.events('over-http'), true)).not.toContain(MARKER);
});

test('and from a parent workflow, through the team’s own payload converter', async () => {
  const handle = await team.begin('plain', 'parent', [
    { id: 'as-child', user: 'ann', apply: true, results: true, plan },
  ]);
  await approve('as-child');
  expect((await handle.result()).results).toEqual({ close: { note: MARKER } });
  await expect
    .poll(() => ancestry('apply close').names)
    .toEqual(expect.arrayContaining(['RunWorkflow:runTask', 'RunWorkflow:plain']));
  const refused = await team.begin('plain', 'mistaken', [
    { id: 'bad', user: 'ann', plan: { steps: [{ tool: MARKER }] } },
  ]);
  await expect(refused.result()).rejects.toMatchObject({ cause: { type: 'invalid_plan' } });
});

test('no span holds content, and looking around makes none', () => {
  const told = spans().map(({ name, attributes, status, events }) => ({ name, attributes, status, events }));
  expect(told.length).toBeGreaterThan(20);
  expect(JSON.stringify(told)).not.toContain(MARKER);
  expect(told.filter(({ name }) => /List|Describe/.test(name))).toEqual([]);
});
