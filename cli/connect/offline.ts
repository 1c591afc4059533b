import type { Settings } from '../../core/config/settings.ts';
import type { Globals } from '../options/command.ts';

/** The checked config, as `dev` would see it, with no server or Temporal. */
export async function offlineSettings({ config, data }: Globals): Promise<Settings> {
  const [{ loadDevConfig }, { findConfig }, { rememberedConfig }, { loadSettings }] = await Promise.all([
    import('../../runtime/dev/config.ts'),
    import('../../runtime/config/load.ts'),
    import('../../runtime/config/folder.ts'),
    import('../../runtime/config/settings.ts'),
  ]);
  return loadSettings(await loadDevConfig(config ?? rememberedConfig(data)?.file ?? findConfig()));
}
