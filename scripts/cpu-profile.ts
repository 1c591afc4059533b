// Where a thread's time went, from one of V8's CPU profiles.
import { readFileSync } from 'node:fs';

interface Profile {
  nodes: { id: number; callFrame: { url: string; functionName: string }; children?: number[] }[];
  samples: number[];
  timeDeltas: number[];
}

/** The first that fits a frame's file. A frame that fits none belongs to its caller. */
const PARTS: [string, RegExp][] = [
  ['SQLite, commits included', /node_modules\/libsql\//],
  ["Temporal's SDK", /node_modules\/(@temporalio|rxjs|protobufjs|@grpc)\//],
  ['Encryption and hashes', /^node:internal\/crypto/],
  ['Tracking promises for the SDK', /^node:(internal\/)?async_hooks/],
  ['Logging', /node_modules\/(pino|sonic-boom)\//],
  ['Core, with zod', /\/dist\/core\/|node_modules\/zod\//],
  ['The ledger, with Kysely', /\/dist\/ledger\/|node_modules\/kysely\//],
  ['Activities, routes and client', /\/dist\/(activities|server|client|worker)\//],
];
const REST = 'Garbage collection and the rest';

/** Percent of the time in which the thread was not idle, largest first. The first half is taken as warming up. */
export function sharesOf(file: string): [string, number][] {
  const { nodes, samples, timeDeltas } = JSON.parse(readFileSync(file, 'utf8')) as Profile;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parts = new Map<number, string>();
  const assign = (id: number, inherited: string): void => {
    const { callFrame, children = [] } = byId.get(id) as Profile['nodes'][number];
    const part = PARTS.find(([, pattern]) => pattern.test(callFrame.url))?.[0] ?? inherited;
    if (callFrame.functionName !== '(idle)') parts.set(id, part);
    for (const child of children) assign(child, part);
  };
  assign(nodes[0]?.id ?? 1, REST);

  const times = new Map<string, number>();
  for (const [at, id] of samples.entries()) {
    const part = parts.get(id);
    if (part && at > samples.length / 2) times.set(part, (times.get(part) ?? 0) + (timeDeltas[at + 1] ?? 0));
  }
  const busy = [...times.values()].reduce((a, b) => a + b, 0);
  return [...times]
    .map(([part, time]): [string, number] => [part, (100 * time) / busy])
    .toSorted((a, b) => b[1] - a[1]);
}
