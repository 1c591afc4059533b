import type { Settings } from '../../core/config/settings.ts';
import { findConfig } from '../../runtime/config/find.ts';
import { rememberedConfig } from '../../runtime/config/folder.ts';
import { loadSettings } from '../../runtime/config/settings.ts';
import { loadDevConfig } from '../../runtime/dev/config.ts';
import type { Globals } from '../options/command.ts';

/** The checked config, as `dev` would see it, with no server or Temporal. */
export async function offlineSettings({ config, data }: Globals): Promise<Settings> {
  return loadSettings(await loadDevConfig(config ?? rememberedConfig(data)?.file ?? findConfig()));
}
