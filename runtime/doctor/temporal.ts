import { optionalTsToMs } from '@temporalio/common';
import type { Policy } from '../../core/policy/schema.ts';
import { SEARCH_ATTRIBUTES } from '../../core/protocol.ts';
import { formatDuration } from '../../core/values/duration.ts';
import { count } from '../../core/values/prose.ts';
import { hasSearchAttributes } from '../../worker/search-attributes.ts';
import { presentTemporal } from '../temporal/binary.ts';
import { connectTemporal, routeTo, type Temporal, type TemporalLocation } from '../temporal/connect.ts';
import { trustIn } from '../temporal/trust.ts';
import { attempt, ok, warning, type Finding } from './finding.ts';

const DEADLINE_MS = 10_000;
/** A worker polls again within a minute, and Temporal remembers one for five. */
const HEARD_WITHIN_MS = 90_000;

export async function checkEmbeddedTemporal(): Promise<Finding[]> {
  const binary = presentTemporal();
  if (binary !== undefined) return [ok('Temporal', `No address is set, and "belayer dev" would run ${binary}.`)];
  const remedy = '"belayer dev" fetches it. Offline, set BELAYER_TEMPORAL_CLI.';
  return [warning('Temporal', 'No address is set, and the Temporal CLI is not here yet.', remedy)];
}

export async function checkTemporal(place: TemporalLocation): Promise<Finding[]> {
  const temporal = await connectTemporal(place);
  const { connection, options } = temporal;
  try {
    return await connection.withDeadline(Date.now() + DEADLINE_MS, async () => [
      ok('Temporal', `${options.address} answers${options.tls === false ? '' : ', over TLS'}.`),
      ...(await attempt('Namespace', () => checkNamespace(temporal))),
      ...(await attempt('Workers', () => checkWorkers(temporal))),
    ]);
  } finally {
    await connection.close();
  }
}

export async function checkSignals(place: TemporalLocation, policy: Policy): Promise<Finding[]> {
  const { isTrusted, because } = trustIn(routeTo(place), policy);
  const said = isTrusted
    ? `Temporal is trusted, because ${because}. Whoever reaches it can approve, and can start a task as any user.`
    : `Temporal is not trusted, because ${because}. Signals only cancel and reject, and a task started there gets no benefit from its user's grants or rules. If only approvers can reach it, you may set direct_signals: true.`;
  return [ok('Signals', said)];
}

async function checkNamespace({ connection, client, namespace }: Temporal): Promise<Finding[]> {
  const { config } = await connection.workflowService.describeNamespace({ namespace });
  const kept = formatDuration(optionalTsToMs(config?.workflowExecutionRetentionTtl) ?? 0);
  const found = ok('Namespace', `${namespace} keeps histories for ${kept}.`);
  if (await hasSearchAttributes(client)) return [found];
  const names = Object.entries(SEARCH_ATTRIBUTES).map(([name, type]) => `${name} (${type.toLowerCase()})`);
  const message = 'It lacks the search attributes, so the Temporal UI cannot filter tasks by them.';
  return [found, warning('Namespace', message, `A worker adds them where it may. Otherwise add ${names.join(', ')}.`)];
}

async function checkWorkers({ connection, namespace, taskQueue: name }: Temporal): Promise<Finding[]> {
  const { pollers } = await connection.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name },
    taskQueueType: 1,
  });
  const live = pollers.filter(
    ({ lastAccessTime }) => Date.now() - (optionalTsToMs(lastAccessTime) ?? 0) < HEARD_WITHIN_MS,
  );
  if (live.length > 0) return [ok('Workers', `${count(live.length, 'worker')} lately polled the task queue ${name}.`)];
  return [warning('Workers', `No worker polls the task queue ${name}, so no task moves.`, 'Run "belayer worker".')];
}
