// Composes the ledger, the worker and the server in one process.
import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import type { Client } from '../client/client.ts';
import { createWorkflows, type Workflows } from '../client/temporal.ts';
import { withWaits } from '../client/waits.ts';
import { LOCAL, SYSTEM, type Actor } from '../core/actor.ts';
import type { Config, Settings } from '../core/config/settings.ts';
import { quote, suggest } from '../core/errors/problem.ts';
import { refuse } from '../core/errors/refusal.ts';
import type { Database } from '../ledger/drivers/database.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { openLedger } from '../ledger/open.ts';
import { run } from '../ledger/run.ts';
import { identityOf } from '../server/auth/identity.ts';
import { callbackHandler } from '../server/handlers/callbacks.ts';
import { handlersFor } from '../server/handlers/index.ts';
import type { ServedRoutes } from '../server/http/options.ts';
import type { RunningWorker } from '../worker/index.ts';
import { watchSearchAttributes } from '../worker/search-attributes.ts';
import { awaitAbsentPacks } from './config/absent-packs.ts';
import { loadSettings } from './config/settings.ts';
import { guardLog } from './monitoring/log-guard.ts';
import { createLog } from './monitoring/log.ts';
import { createMetrics } from './monitoring/metrics.ts';
import { startAll, type Defer } from './process/unwind.ts';
import { keysFor, openDatabase, type LedgerLocation } from './storage/location.ts';
import { connectTemporal, type TemporalLocation } from './temporal/connect.ts';
import { trustIn } from './temporal/trust.ts';

export interface StartOptions extends LedgerLocation {
  /** Default true. */
  worker?: boolean | undefined;
  /** How many calls the worker makes at once, of all tools together. Default: `BELAYER_SLOTS`, or 200. */
  slots?: number | undefined;
  /** The HTTP API and the inbox; `true` is 127.0.0.1:7411. Default false. */
  server?: boolean | { host?: string | undefined; port?: number | undefined } | undefined;
  /** Serves `/healthz`, `/readyz` and `/metrics` alone, for a process with no server. The host's default is 127.0.0.1. */
  probes?: { host?: string | undefined; port: number } | undefined;
  temporal?: TemporalLocation | undefined;
  /** Where people reach the server, for links. Default: `BELAYER_PUBLIC_URL`, or this process's server. */
  publicUrl?: string | undefined;
  /** The Temporal UI's address, for links. Default: `BELAYER_TEMPORAL_UI`. */
  temporalUi?: string | undefined;
  /** Default: JSON lines on stderr. If it fails, lines are lost and the work goes on. */
  log?: Logger | undefined;
}

export interface Belayer {
  /** Null without a server. */
  url: string | null;
  /** Null unless `probes` was given. */
  probesUrl: string | null;
  temporalAddress: string;
  /** Resolves if the worker stops by itself, as when Temporal no longer lets it in. Stop, and start anew. */
  broken: Promise<void>;
  /** Acts as one of the config's principals. With no id, as the person `local`, who has every role. */
  client(principal?: string): Client;
  /** Lets the calls under way end and be recorded. */
  stop(): Promise<void>;
}

/** What the test stack needs, and no other caller gets. */
export interface Internals {
  ledger: Ledger;
  workflows: Workflows;
  /** Acts as a principal who proved who they are at that time. */
  authenticated(principal: string, at: number): Client;
}

type Wrap = (database: Database) => Database;

const MOST_SLOTS = 10_000;

export async function start(config: Config, options: StartOptions = {}): Promise<Belayer> {
  const { internals: _, ...belayer } = await startWithInternals(config, options, (database) => database);
  return belayer;
}

/** The ledger is opened on what `wrap` makes of the database, and so reads its clock. */
export function startWithInternals(
  config: Config,
  options: StartOptions,
  wrap: Wrap,
): Promise<Belayer & { internals: Internals }> {
  return startAll((defer) => startParts(config, options, wrap, defer));
}

async function startParts(
  config: Config,
  options: StartOptions,
  wrap: Wrap,
  defer: Defer,
): Promise<Omit<Belayer, 'stop'> & { internals: Internals }> {
  const log = guardLog(options.log ?? createLog());
  const settings = await loadSettings(config);
  defer(() => Promise.allSettled([...settings.catalogue.values()].map(async (tool) => tool.close?.())));
  defer(awaitAbsentPacks(settings, log));
  if (options.server && !settings.oidc && settings.principals.every(({ tokenHash }) => tokenHash === null)) {
    refuse(
      'cannot_start',
      'The server would have no authentication.',
      'Add principals with tokens, or oidc, to the config.',
    );
  }
  const slots = slotsOf(options);
  const keys = keysFor(options);
  const temporal = await connectTemporal(options.temporal, settings.temporal);
  defer(() => temporal.connection.close());
  const database = await openDatabase(options);
  defer(() => database.close());
  const policy = { ...settings.policy, direct_signals: trustIn(temporal.options, settings.policy).isTrusted };
  const ledger = await openLedger(wrap(database), { ...settings, policy }, log, keys);
  const workflows = createWorkflows({
    ...temporal,
    log,
    keyed: ledger.keyed,
    tell: (id, command, seen) => run(ledger, id, command, SYSTEM, { seen }),
  });
  defer(() => workflows.settled());

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const routesFor = (actor: Actor): ServedRoutes =>
    handlersFor({ ledger, workflows, actor, stopping: stopping.signal });
  const publicUrl = options.publicUrl ?? (process.env.BELAYER_PUBLIC_URL || undefined);
  let worker: RunningWorker | undefined;
  let url: string | null = null;
  let probesUrl: string | null = null;
  const probes = {
    async ready(): Promise<void> {
      if (options.worker !== false && !worker?.isRunning())
        refuse('unavailable', 'The worker is not running.', 'Unless it is starting or stopping, see the log.');
      await Promise.all([temporal.check(), ledger.database.write(async () => {})]);
    },
    metrics: createMetrics(ledger, () => temporal.check()),
    log,
  };

  if (options.probes) {
    const { listenForProbes } = await import('../server/http/index.ts');
    const server = await listenForProbes(probes, options.probes.host ?? '127.0.0.1', options.probes.port);
    defer(() => server.stop());
    probesUrl = server.url;
  }
  if (options.server) {
    const { host = '127.0.0.1', port = 7411 } = options.server === true ? {} : options.server;
    const ui = (options.temporalUi ?? process.env.BELAYER_TEMPORAL_UI)?.replace(/\/+$/, '');
    const { listen } = await import('../server/http/index.ts');
    const server = await listen({
      settings,
      database: ledger.database,
      routesFor,
      takeCallback: callbackHandler({ ledger, workflows, stopping: stopping.signal }),
      ...probes,
      secret: ledger.codec.secretFor('cookies'),
      host,
      port,
      publicUrl,
      temporalUi: ui ? `${ui}/namespaces/${encodeURIComponent(temporal.namespace)}/workflows` : undefined,
    });
    defer(() => server.stop());
    url = server.url;
  }
  defer(() => stopping.abort());

  if (options.worker !== false) {
    const { startWorker } = await import('../worker/index.ts');
    const attributes = await watchSearchAttributes(temporal, log);
    defer(() => attributes.stop());
    worker = await startWorker({
      ...temporal,
      connection: temporal.options,
      ledger,
      workflows,
      searchable: attributes.searchable,
      slots,
      publicUrl: publicUrl ?? url ?? undefined,
      log,
    });
    defer(() => worker?.stop());
  }
  return {
    url,
    probesUrl,
    broken: worker?.broken ?? new Promise(() => {}),
    temporalAddress: temporal.options.address,
    client: (principal) => withWaits(routesFor(directActor(settings, principal))),
    internals: {
      ledger,
      workflows,
      authenticated: (principal, authenticatedAt) =>
        withWaits(routesFor({ ...directActor(settings, principal), authenticatedAt })),
    },
  };
}

function slotsOf(options: StartOptions): number | undefined {
  const given = options.slots ?? (process.env.BELAYER_SLOTS?.trim() || undefined);
  if (given === undefined) return undefined;
  if (Number.isInteger(Number(given)) && Number(given) >= 1 && Number(given) <= MOST_SLOTS) return Number(given);
  const remedy = `Set slots or BELAYER_SLOTS to a whole number from 1 to ${MOST_SLOTS}.`;
  return refuse('cannot_start', `A worker cannot have ${quote(String(given))} slots.`, remedy);
}

function directActor(settings: Settings, id: string | undefined): Actor {
  const { principals, heldRoles: known } = settings;
  const principal =
    id === undefined
      ? ({ id: LOCAL, kind: 'person', roles: known } as const)
      : principals.find((each) => each.id === id);
  if (!principal) {
    const remedy = suggest(
      id ?? '',
      principals.map((each) => each.id),
      'principals',
    );
    refuse('unauthenticated', `The config has no principal ${quote(id ?? '')}.`, remedy);
  }
  const { kind, roles } = identityOf(principal, 'token', settings);
  return { id: principal.id, kind, roles, via: 'direct', verified: true };
}
