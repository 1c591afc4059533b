// Checks a set-up without changing it or telling anybody anything.
import type { Settings } from '../../core/config/settings.ts';
import { messageOf } from '../../core/tool/describe.ts';
import { count } from '../../core/values/prose.ts';
import { findConfig } from '../config/find.ts';
import { configFor, pathOf } from '../config/folder.ts';
import { loadConfig } from '../config/load.ts';
import { loadSettings } from '../config/settings.ts';
import { joinDev, loadDevConfig } from '../dev/config.ts';
import { findDev } from '../dev/file.ts';
import { databaseUrl } from '../storage/location.ts';
import type { TemporalLocation } from '../temporal/connect.ts';
import { attempt, ok, warning, type Finding } from './finding.ts';
import { checkLedger } from './ledger.ts';
import { checkEmbeddedTemporal, checkSignals, checkTemporal } from './temporal.ts';

export type { Finding };

const PATIENCE_MS = 10_000;

/** It looks at what `belayer worker` would join: a running dev, or else what the environment names, or a dev to come. */
export async function diagnose(options: {
  data: string;
  config?: string | undefined;
  temporal: TemporalLocation;
}): Promise<Finding[]> {
  const { data, temporal } = options;
  const dev = temporal.address === undefined ? await findDev(data) : undefined;
  const isDeployed = !dev && Boolean(temporal.address ?? (process.env.TEMPORAL_ADDRESS?.trim() || databaseUrl({})));
  const place = dev
    ? { ...temporal, address: dev.temporalAddress, namespace: 'default', security: { tls: false } }
    : temporal;
  // In turn, because loading a config blocks the process while another check's deadline would be running.
  const found = [
    await attempt('Temporal', () => (dev || isDeployed ? checkTemporal(place) : checkEmbeddedTemporal())),
    await attempt('Ledger', () => checkLedger({ data, database: dev ? false : undefined })),
    await attempt('Config', async () => {
      const file = options.config ?? (isDeployed || dev ? findConfig() : pathOf(configFor(data)));
      const config = dev ? joinDev(dev, options.config) : isDeployed ? loadConfig(file) : loadDevConfig(file);
      const settings = await loadSettings(await config);
      return [
        ...(await checkSettings(settings, isDeployed, !dev && !isDeployed)),
        ...(await attempt('Signals', () => checkSignals(place, settings.policy))),
      ];
    }),
  ];
  return found.flat();
}

async function checkSettings(settings: Settings, isDeployed: boolean, awaitsDev: boolean): Promise<Finding[]> {
  const { catalogue, principals, channels, policy, oidc } = settings;
  const found = [ok('Config', `${count(catalogue.size, 'tool')}, ${count(principals.length, 'principal')}.`)];
  if (isDeployed && !oidc && principals.every(({ tokenHash }) => tokenHash === null)) {
    const remedy = 'Add principals with tokens, or oidc.';
    found.push(warning('Config', 'Nobody can authenticate, so "belayer serve" will not start.', remedy));
  }
  for (const [id, { review_by }] of Object.entries(policy.agents)) {
    if (review_by === undefined || new Date().toISOString().slice(0, 10) <= review_by) continue;
    found.push(
      warning('Agents', `${id} was due for review by ${review_by}.`, 'Review its manifest, and set a new date.'),
    );
  }
  for (const pack of catalogue.absent ?? []) {
    const admit = async (): Promise<Finding[]> => {
      settings.admit(pack, await pack.load());
      return [warning('Tools', `${pack.subject} was slow to answer, or answered only at the second try.`)];
    };
    found.push(...(await attempt('Tools', admit)));
  }
  found.push(...(await checkTools(settings)));
  const results = await Promise.all(
    channels.map(async (channel): Promise<Finding> => {
      const { name } = channel;
      if (!channel.check) return ok('Channels', `${name} has no check, and was not tried.`);
      const cause = await causeOfFailure((signal) => channel.check?.({ signal }));
      if (cause === undefined) return ok('Channels', `${name} passes its check.`);
      // A dev brings a mail server of its own.
      return { ...warning('Channels', `${name}: ${cause}`), status: awaitsDev ? 'warning' : 'failed' };
    }),
  );
  if (isDeployed && channels.length === 0) {
    found.push(warning('Channels', 'There are none, so nobody is told of a request.', 'Add channels to the config.'));
  }
  return [...found, ...results];
}

async function checkTools({ catalogue }: Settings): Promise<Finding[]> {
  const tools = [...catalogue.values()];
  const byCause = new Map<string | undefined, string[]>();
  for (const tool of tools.filter((each) => 'check' in each)) {
    const cause = await causeOfFailure(() => tool.check?.());
    byCause.set(cause, [...(byCause.get(cause) ?? []), tool.name]);
  }
  await Promise.allSettled(tools.map(async (tool) => tool.close?.()));
  return [...byCause].map(([cause, names]) =>
    cause === undefined
      ? ok('Tools', `Checked: ${names.join(', ')}.`)
      : warning('Tools', `${names.join(', ')}: ${cause}`),
  );
}

async function causeOfFailure(check: (signal: AbortSignal) => unknown): Promise<string | undefined> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), PATIENCE_MS);
  try {
    return await Promise.race([
      new Promise<string>((resolve) =>
        late.signal.addEventListener('abort', () => resolve('It gave no answer in 10 s.')),
      ),
      Promise.resolve(check(late.signal)).then(() => undefined),
    ]);
  } catch (error) {
    return messageOf(error);
  } finally {
    clearTimeout(timer);
  }
}
