import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import type { Logger } from 'pino';
import type { Config } from '../../core/config/settings.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { configFor, enter, pathOf, rememberConfig, rememberedConfig } from '../config/folder.ts';
import { loadSettings } from '../config/settings.ts';
import { lockFolder } from '../process/folder-lock.ts';
import { LOOPBACK, preferPort, requirePort } from '../process/ports.ts';
import { readState, writeState } from '../process/state-file.ts';
import { startAll, type Defer } from '../process/unwind.ts';
import { start } from '../start.ts';
import { startTemporal, TEMPORAL_PORT, TEMPORAL_UI_PORT, type Wish } from '../temporal/embedded.ts';
import { endOrphan } from '../temporal/process.ts';
import { loadDevConfig, withLocalPerson } from './config.ts';
import { announceDev, findDev, MEMORY_FILE, type DevAddresses } from './file.ts';
import { startMailCatcher } from './mail-catcher.ts';

export interface DevOptions {
  /** A file, or a function of the mail catcher's address. Default: the data folder's own, as `configFor` finds it. */
  config?: string | ((mail: { smtpUrl: string }) => Config | Promise<Config>) | undefined;
  /** Default `.belayer`. */
  data?: string | undefined;
  /** The API's port. 0 picks free ports for all parts. Default 7411. */
  port?: number | undefined;
  /** False leaves the work to `belayer worker`. Default true. */
  worker?: boolean | undefined;
  /** Default: JSON lines on stderr. */
  log?: Logger | undefined;
}

export interface Dev extends DevAddresses {
  stop(this: void): Promise<void>;
}

/** What the next start takes over, so that workers, scripts and browser tabs find everything where it was. */
interface Memory {
  token: string;
  ports?: Partial<Record<'api' | 'temporal' | 'ui' | 'smtp' | 'mail', number>>;
}

const API_PORT = 7411;

/** Temporal and its UI, the ledger, a worker, the API and a mail catcher, on loopback and in one data folder. */
export function startDev(options: DevOptions = {}): Promise<Dev> {
  return startAll((defer) => startParts(options, defer));
}

async function startParts(options: DevOptions, defer: Defer): Promise<DevAddresses> {
  const data = resolve(options.data ?? '.belayer');
  defer(lockFolder(data, 'dev') ?? (await refuseSecond(data)));
  const memoryFile = join(data, MEMORY_FILE);
  const { token = randomBytes(24).toString('base64url'), ports = {} } = readState<Memory>(memoryFile) ?? {};

  const mail = await startMailCatcher({
    data,
    smtpPort: await preferPort(ports.smtp),
    webPort: await preferPort(ports.mail),
  });
  defer(() => mail.stop());
  if (!process.env.SMTP_URL) {
    process.env.SMTP_URL = mail.smtpUrl;
    defer(() => delete process.env.SMTP_URL);
  }

  const source = options.config;
  const place = typeof source === 'function' ? { file: null, folder: process.cwd() } : configFor(data, source);
  defer(enter(place));
  const config = await (typeof source === 'function' ? source(mail) : loadDevConfig(pathOf(place)));
  const isLocal = (await loadSettings(config)).principals.length === 0;

  // An orphan would be holding the very ports that are about to be chosen.
  await endOrphan(data);
  const fixedPort = options.port === 0 ? undefined : await requirePort(options.port ?? API_PORT, 'the API');
  const wish = (usual: number, earlier: number | undefined): Wish =>
    options.port === undefined ? usual : [earlier, options.port === 0 ? undefined : usual];
  const temporal = await startTemporal({
    data,
    port: wish(TEMPORAL_PORT, ports.temporal),
    uiPort: wish(TEMPORAL_UI_PORT, ports.ui),
  });
  defer(() => temporal.stop());

  const belayer = await start(isLocal ? await withLocalPerson(config, token) : config, {
    data,
    // On a developer's machine DATABASE_URL is usually the application's.
    database: false,
    worker: options.worker ?? true,
    // A free port is left to the server to pick: one found earlier could be taken while Temporal starts.
    server: { host: LOOPBACK, port: fixedPort ?? (await preferPort(ports.api)) },
    temporal: { address: temporal.address, namespace: 'default', security: { tls: false } },
    temporalUi: temporal.ui ?? undefined,
    log: options.log,
  });
  defer(() => belayer.stop());
  if (place.file !== null || !rememberedConfig(data)) rememberConfig(data, place);

  const { smtpUrl, mailUrl } = mail;
  const places = {
    api: belayer.url ?? '',
    temporal: temporal.address,
    ui: temporal.ui ?? '',
    smtp: smtpUrl,
    mail: mailUrl,
  };
  const taken = Object.entries(places).map(([part, address]) => [part, Number(address.split(':').at(-1))] as const);
  writeState(memoryFile, { token, ports: Object.fromEntries(taken) } satisfies Memory);
  const addresses = {
    url: places.api,
    token: isLocal ? token : null,
    temporalAddress: temporal.address,
    temporalUi: places.ui,
    smtpUrl,
    mailUrl,
    configFile: place.file,
  };
  defer(announceDev(data, addresses));
  return addresses;
}

async function refuseSecond(data: string): Promise<never> {
  const first = await findDev(data);
  return refuse(
    'cannot_start',
    `Another belayer dev is ${first ? `running at ${first.url}` : 'starting or stopping'} with the data folder ${data}.`,
    'Use that one, stop it, or name another folder with --data.',
  );
}
