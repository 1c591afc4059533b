import { readdirSync } from 'node:fs';
import { DefaultLogger, Worker } from '@temporalio/worker';
import { describe, expect, test } from 'vitest';
import type { Directive } from '../../core/protocol.ts';
import { workflowBundle } from '../../worker/bundle.ts';
import { installRuntime } from '../../worker/sdk-log.ts';
import { fixture, FORMATS, isLatest } from './formats.ts';

const DIRECTIVES: Record<Directive['kind'], 1> = {
  plan: 1,
  prepare: 1,
  apply: 1,
  settle: 1,
  undo: 1,
  await: 1,
  stage: 1,
  finish: 1,
};

const logger = new DefaultLogger('ERROR');
installRuntime(logger);

async function failuresOf(histories: Record<string, string>) {
  const runs = Object.entries(histories).map(([name, text]) => ({
    workflowId: name.replace(/\..*/, ''),
    history: {
      events: text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    },
  }));
  const failures: string[] = [];
  for await (const run of Worker.runReplayHistories({ workflowBundle: await workflowBundle(logger) }, runs)) {
    if (run.error) failures.push(`${run.workflowId}: ${run.error.name}: ${run.error.message}`);
  }
  return failures;
}

describe.each(FORMATS)('the histories of %s', (format) => {
  const names = readdirSync(new URL(`${format}/histories`, import.meta.url));
  const histories = Object.fromEntries(names.map((name) => [name, fixture(`${format}/histories/${name}`)]));
  const text = Object.values(histories).join('');
  const payloads = [...text.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data!)).join('\n');

  test('hold every directive and every way to end, and nothing of the machine that made them', () => {
    const kinds = [...payloads.matchAll(/"directive":\{"kind":"(\w+)"/g)].map(([, kind]) => kind);
    expect(Object.keys(DIRECTIVES).filter((kind) => isLatest(format) && !kinds.includes(kind))).toEqual([]);
    for (const end of ['Completed', 'Failed', 'Canceled', 'ContinuedAsNew']) {
      expect(text).toContain(`"workflowExecution${end}EventAttributes"`);
    }
    expect((text + payloads).match(/\d+@[\w.-]+|\/(tmp|home|root|Users)\/|node_modules/g)).toBeNull();
  });

  test("replay under today's workflow, as one that it would not have made does not", async () => {
    const altered = histories['confirm.0.jsonl']!.replace(
      '"activityType":{"name":"apply"}',
      '"activityType":{"name":"undo"}',
    );
    expect(await failuresOf({ ...histories, altered })).toEqual([
      expect.stringMatching(/^altered: DeterminismViolation/),
    ]);
  });
});
