// The HTTP edge alone, for what it decides by itself: who the caller is.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { checkConfig, type Config } from '../../core/config/settings.ts';
import { migrate } from '../../ledger/administration/migrate.ts';
import type { Database } from '../../ledger/drivers/database.ts';
import { openDatabase } from '../../runtime/storage/location.ts';
import { listen, type ListenOptions, type ServedRoutes } from '../../server/http/index.ts';

let shared: Promise<Database> | undefined;

/** The edges of one test are servers of one ledger. */
async function openShared() {
  const data = mkdtempSync(join(tmpdir(), 'belayer-'));
  const database = await openDatabase({ data, database: false });
  onTestFinished(async () => {
    shared = undefined;
    await database.close();
    rmSync(data, { recursive: true, force: true });
  });
  await migrate(database);
  return database;
}

/** `GET /v1/tools` and `POST /v1/calls` answer with the actor that the edge handed on. */
export async function startEdge(config: Config, options: Partial<ListenOptions> = {}) {
  const database = await (shared ??= openShared());
  const edge = await listen({
    settings: checkConfig(config),
    database,
    routesFor: (actor) => ({ tools: async () => actor, call: async () => actor }) as unknown as ServedRoutes,
    ready: async () => {},
    secret: new Uint8Array(32).fill(1),
    host: '127.0.0.1',
    port: 0,
    log: pino({ level: 'silent' }),
    ...options,
  });
  onTestFinished(() => edge.stop());
  return { ...edge, database };
}

export async function answerOf(pending: Promise<Response>) {
  const response = await pending;
  return { status: response.status, body: (await response.json()) as Record<string, unknown> };
}

export function asBearer(url: string, token: string, headers: Record<string, string> = {}) {
  return answerOf(fetch(`${url}/v1/tools`, { headers: { authorization: `Bearer ${token}`, ...headers } }));
}

/** Keeps cookies as a browser does for one host: whatever the port. */
export function browser() {
  const cookies = new Map<string, string>();
  async function send(url: string, init: { method?: string; body?: string; headers?: Record<string, string> } = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { ...init, redirect: 'manual', headers: { cookie, ...init.headers } });
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value = ''] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value === '') cookies.delete(name);
      else cookies.set(name, value);
    }
    return response;
  }
  return {
    cookies,
    send,
    signIn: (url: string, token: string) =>
      send(`${url}/auth/token`, { method: 'POST', body: JSON.stringify({ token }) }),
    session: async (url: string) => (await answerOf(send(`${url}/auth/session`))).body,
    actor: async (url: string) => (await answerOf(send(`${url}/v1/tools`))).body,
  };
}
export type Browser = ReturnType<typeof browser>;

/** Another browser, with the cookies that this one has at present. */
export function copyOf(original: Browser) {
  const copy = browser();
  original.cookies.forEach((value, name) => copy.cookies.set(name, value));
  return copy;
}
