import { LOCAL } from '../../core/actor.ts';
import type { Config } from '../../core/config/settings.ts';
import { email } from '../../plugins/tools/email/index.ts';
import { loadConfig } from '../config/load.ts';
import { loadSettings } from '../config/settings.ts';
import type { DevAddresses } from './file.ts';

/** The config as `dev` and its workers see it. With no file at all, there is at least e-mail to try. */
export async function loadDevConfig(file: string | undefined): Promise<Config> {
  return file === undefined ? { tools: email({ from: 'Belayer <belayer@example.com>' }) } : loadConfig(file);
}

/** The config for a worker of a running dev: the dev's file unless another is named, its catcher and its person. */
export async function joinDev(dev: DevAddresses, file?: string): Promise<Config> {
  process.env.SMTP_URL ||= dev.smtpUrl;
  const config = await loadDevConfig(file ?? dev.configFile ?? undefined);
  return dev.token === null ? config : withLocalPerson(config, dev.token);
}

/** Adds the person `local`, who has every role: the built-in ones, and any that the policy's rules name. */
export async function withLocalPerson(config: Config, token: string): Promise<Config> {
  const { roles } = await loadSettings(config);
  return { ...config, principals: [...(config.principals ?? []), { id: LOCAL, kind: 'person', roles, token }] };
}
