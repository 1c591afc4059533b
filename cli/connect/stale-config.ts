// A dev reads its config once, so a tool or a rule that was written since is silently not in force.
import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { findConfig } from '../../runtime/config/find.ts';
import { devStartedAt, findDev } from '../../runtime/dev/file.ts';
import type { ClientOptions } from '../options/command.ts';
import { print } from '../process/output.ts';
import { para, prose } from '../render/layout.ts';
import { yellow } from '../render/paint.ts';

async function staleness({ data, url, config }: ClientOptions): Promise<string | undefined> {
  const dev = url ? undefined : await findDev(data);
  if (dev === undefined) return undefined;
  const loaded = dev.configFile;
  const meant = config ?? loaded ?? findConfig();
  if (meant === undefined) return undefined;
  const name = relative('', meant);
  if (resolve(meant) !== loaded) {
    return `The running dev has ${loaded === null ? 'no config' : relative('', loaded)}, not ${name}. Restart it with that one.`;
  }
  const changedAt = statSync(loaded, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return changedAt > devStartedAt(data) ? `${name} has changed since dev started. Restart dev to load it.` : undefined;
}

/** Says so if the dev that is about to be used runs on another config than the person would think. */
export async function warnOfStaleConfig(options: ClientOptions): Promise<void> {
  const warning = await staleness(options);
  if (warning !== undefined) print([para(`${yellow('Warning:')} ${prose(warning)}`), ''], process.stderr);
}
