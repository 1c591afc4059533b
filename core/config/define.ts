import type { Config } from './settings.ts';

/** Types a config. It is checked when it loads. */
export function defineConfig(config: Config): Config {
  return config;
}
