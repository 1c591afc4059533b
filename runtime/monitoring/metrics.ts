// Prometheus metrics. Labels hold names from the config and fixed words, never content, users or task ids.
import { Counter, Gauge, Registry } from 'prom-client';
import { requestKindSchema } from '../../core/api/requests.ts';
import { reportSchema } from '../../core/api/views.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import type { Entry } from '../../core/stored/audit.ts';
import { LIVE_STATUSES, readGauges, type Gauges } from '../../ledger/administration/gauges.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { logFailures } from './log-guard.ts';

/** Gives the function that answers a scrape. It answers while the ledger or Temporal is away, and says so. */
export function createMetrics(ledger: Ledger, checkTemporal: () => Promise<void>): () => Promise<Response> {
  const counters = countEvents(ledger);
  let underWay: Promise<string> | undefined;

  async function scrape(): Promise<string> {
    const [gauges, temporal] = await Promise.allSettled([readGauges(ledger), checkTemporal()]);
    const registry = new Registry();
    const gauge: MakeGauge = (name, help, ...labelNames) =>
      new Gauge({ name: `belayer_${name}`, help, labelNames, registers: [registry] });
    gauge('ledger_up', 'Whether this process can read the ledger').set(Number(gauges.status === 'fulfilled'));
    gauge('temporal_up', 'Whether this process reaches its namespace').set(Number(temporal.status === 'fulfilled'));
    const help = "Times that this process's log failed to take or write a line";
    new Counter({ name: 'belayer_log_failures_total', help, registers: [registry] }).inc(logFailures());
    if (gauges.status === 'fulfilled') showLedger(ledger, gauges.value, gauge);
    return Registry.merge([registry, counters]).metrics();
  }

  return async () => {
    // The route needs no token, so scrapes that overlap share one look at the ledger.
    const text = await (underWay ??= scrape().finally(() => (underWay = undefined)));
    return new Response(text, { headers: { 'content-type': counters.contentType } });
  };
}

type MakeGauge = (name: string, help: string, ...labelNames: string[]) => Gauge;

function showLedger({ settings }: Ledger, found: Gauges, gauge: MakeGauge): void {
  const tasks = gauge('tasks', 'Tasks that have not ended', 'status');
  for (const status of LIVE_STATUSES)
    tasks.set({ status }, found.tasks.find((row) => row.status === status)?.count ?? 0);
  const open = gauge('requests_open', 'Requests that wait for a person', 'kind');
  const age = gauge('request_oldest_age_seconds', 'The age of the oldest open request', 'kind');
  for (const kind of requestKindSchema.options) {
    const { count = 0, oldestMs = 0 } = found.requests.find((row) => row.kind === kind) ?? {};
    open.set({ kind }, count);
    age.set({ kind }, oldestMs / 1000);
  }
  const tripped = gauge('breaker_tripped', 'Whether the breaker halts its tools', 'breaker');
  for (const { id } of [...settings.policy.breakers, RESTORE_BREAKER])
    tripped.set({ breaker: id }, Number(found.tripped.includes(id)));
  const unsent = gauge('notices_unsent', 'Notices that were tried and are not yet sent', 'channel');
  for (const { name } of settings.channels) unsent.set({ channel: name }, 0);
  for (const { channel, count } of found.notices) unsent.set({ channel }, count);
  const backlog = gauge('notice_oldest_age_seconds', 'How long the oldest unsent notice has been due', 'channel');
  for (const { name } of settings.channels) backlog.set({ channel: name }, 0);
  for (const { channel, oldestMs } of found.backlogs) backlog.set({ channel }, oldestMs / 1000);
  gauge('sweep_lag_seconds', 'The longest that any task has gone without the progress that was due').set(
    found.sweepLagMs / 1000,
  );
  gauge('erasure_lag_seconds', 'How long content has outlived its undo or history period').set(
    found.erasureLagMs / 1000,
  );
}

/** Counts the audit records that this process writes. */
function countEvents(ledger: Ledger): Registry {
  const registry = new Registry();
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `belayer_${name}_total`, help, labelNames, registers: [registry] });
  const submitted = counter('tasks_submitted', 'Tasks that were stored');
  const ended = counter('tasks_ended', 'Tasks that ended', 'reason');
  const calls = counter(
    'calls',
    'Outcomes of calls. One that is unknown is counted again once settled',
    'tool',
    'outcome',
  );
  const undos = counter('undos', 'Outcomes of undos', 'tool', 'outcome');
  const denials = counter('denials', 'Calls that policy denied', 'tool');
  const decisions = counter('decisions', 'Requests that were decided or expired', 'action');
  // A series that begins at 1 shows no increase.
  for (const reason of reportSchema.shape.reason.options) ended.inc({ reason }, 0);
  for (const tool of ledger.settings.catalogue.keys()) {
    denials.inc({ tool }, 0);
    for (const outcome of ['success', 'failure', 'unknown']) calls.inc({ tool, outcome }, 0);
  }

  ledger.observers.add((entries: readonly Entry[]) => {
    // A batch has a record for each of its steps.
    const settled = new Set<string | null>();
    for (const { event, tool_name, execution_result, action, request_id } of entries) {
      const [tool, outcome] = [tool_name ?? '', execution_result ?? ''];
      if (event === 'task_submitted') submitted.inc();
      else if (event === 'task_ended') ended.inc({ reason: action ?? '' });
      else if (event === 'call_ended') calls.inc({ tool, outcome });
      else if (event === 'undo_ended') undos.inc({ tool, outcome });
      else if (event === 'call_denied') denials.inc({ tool });
      else if ((event === 'request_decided' || event === 'request_expired') && !settled.has(request_id)) {
        settled.add(request_id);
        decisions.inc({ action: action ?? 'expired' });
      }
    }
  });
  return registry;
}
