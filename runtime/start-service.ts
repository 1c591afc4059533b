// Starts `belayer serve` or `belayer worker` from a config file.
import { resolve } from 'node:path';
import { findConfig } from './config/find.ts';
import { configFor, enter, pathOf, rememberConfig, rememberedConfig } from './config/folder.ts';
import { loadConfig } from './config/load.ts';
import { joinDev } from './dev/config.ts';
import type { DevAddresses } from './dev/file.ts';
import { start, type Belayer, type StartOptions } from './start.ts';
import { databaseUrl } from './storage/location.ts';

type Options = StartOptions & { data: string };

/** The working folder's config comes before the remembered one, since a deploy may put each release in a new folder. */
export async function startService(given: string | undefined, options: Options): Promise<Belayer> {
  if (databaseUrl(options) !== undefined) return start(await loadConfig(given), options);
  const data = resolve(options.data);
  const place = configFor(data, given ?? findConfig());
  enter(place);
  const started = await start(await loadConfig(pathOf(place)), { ...options, data });
  rememberConfig(data, place);
  return started;
}

export async function startBesideDev(dev: DevAddresses, given: string | undefined, options: Options): Promise<Belayer> {
  const [data, file] = [resolve(options.data), given && resolve(given)];
  const place = rememberedConfig(data);
  if (place && (file === undefined || file === place.file)) enter(place);
  return start(await joinDev(dev, file), { ...options, data, database: false });
}
