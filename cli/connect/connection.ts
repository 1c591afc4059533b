// Which Belayer a client command talks to.
import type { Client } from '../../client/client.ts';
import { connect } from '../../client/index.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { findDev, type DevAddresses } from '../../runtime/dev/file.ts';
import type { ClientOptions } from '../options/command.ts';
import { hintFor } from '../render/hint.ts';

export interface Server {
  url: string;
  token: string;
}

const clientOf = (server: Server): Client => connect({ ...server, via: 'cli' });

const GIVE_TOKEN = "Set BELAYER_TOKEN, or pass --token, to the token of one of the config's principals.";

export function serverOfDev({ url, token: local }: DevAddresses, options: ClientOptions): Server {
  const token = options.token?.trim() || local;
  return token ? { url, token } : refuse('unauthenticated', `${url} needs a token.`, GIVE_TOKEN);
}

/** The server that was named, or else the dev that owns the data folder; undefined if there is neither. */
export async function findServer(options: ClientOptions): Promise<Server | undefined> {
  const dev = await findDev(options.data);
  const url = options.url?.trim().replace(/\/+$/, '');
  // The local person's token goes to its own dev, and to no other server.
  if (!url || url === dev?.url) return dev && serverOfDev(dev, options);
  const token = options.token?.trim();
  return token ? { url, token } : refuse('unauthenticated', 'The server needs a token.', GIVE_TOKEN);
}

export function clientOfDev(dev: DevAddresses, options: ClientOptions): Client {
  return clientOf(serverOfDev(dev, options));
}

export async function findClient(options: ClientOptions): Promise<Client | undefined> {
  const server = await findServer(options);
  return server && clientOf(server);
}

export async function clientFor(options: ClientOptions): Promise<Client> {
  return (
    (await findClient(options)) ??
    refuse(
      'unavailable',
      `No belayer dev is running with the data folder ${options.data}.`,
      `Start one with "${hintFor(options)('dev')}", or name a server with --url.`,
    )
  );
}
