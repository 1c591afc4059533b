import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { requirePort } from '../../runtime/process/ports.ts';
import { program } from './programs.ts';

/** A calendar as another program sees it. */
export interface TestCalendar {
  /** With the user and the password in it. */
  url: string;
  /** Each event's text, by id. */
  events(): Promise<Record<string, string>>;
  put(id: string, text: string): Promise<void>;
  /** Replaces text in the calendar's one event. */
  edit(from: string | RegExp, to: string): Promise<void>;
  remove(id: string): Promise<void>;
}

export interface TestRadicale {
  newCalendar(): Promise<TestCalendar>;
  stop(): Promise<void>;
}

export async function startRadicale(): Promise<TestRadicale> {
  const radicale = await program('radicale');
  const folder = mkdtempSync(join(tmpdir(), 'belayer-radicale-'));
  writeFileSync(join(folder, 'users'), 'ann:p@ss/word\n');
  const host = `127.0.0.1:${await requirePort(0, 'Radicale')}`;
  const flags = Object.entries({
    config: '',
    'server-hosts': host,
    'storage-filesystem-folder': join(folder, 'data'),
    'auth-type': 'htpasswd',
    'auth-htpasswd-filename': join(folder, 'users'),
    'auth-htpasswd-encryption': 'plain',
    'auth-delay': '0',
  }).flatMap(([name, value]) => [`--${name}`, value]);
  const server = spawn(radicale, flags, { stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  server.stderr.on('data', (chunk) => (log = `${log}${chunk}`.slice(-2000)));

  async function call(method: string, path: string, body?: string): Promise<string> {
    const headers = { authorization: `Basic ${btoa('ann:p@ss/word')}`, depth: '1' };
    const reply = await fetch(`http://${host}${path}`, { method, headers, body });
    if (!reply.ok) throw new Error(`Radicale answered ${reply.status} to ${method} ${path}: ${log}`);
    return reply.text();
  }
  while (!(await call('PROPFIND', '/ann/').catch(() => false))) {
    if (server.exitCode !== null) throw new Error(`Radicale did not start: ${log}`);
    await sleep(50);
  }

  return {
    async newCalendar() {
      const path = `/ann/${randomUUID()}/`;
      await call('MKCALENDAR', path);
      const calendar: TestCalendar = {
        url: `http://ann:p%40ss%2Fword@${host}${path}`,
        async events() {
          const names = [...(await call('PROPFIND', path)).matchAll(/([^/<>]+\.ics)</g)].map(([, name = '']) => name);
          const read = async (name: string) => [decodeURIComponent(name), await call('GET', path + name)];
          return Object.fromEntries(await Promise.all(names.map(read)));
        },
        async put(id, text) {
          await call('PUT', path + encodeURIComponent(id), text);
        },
        async edit(from, to) {
          for (const [id, text] of Object.entries(await calendar.events()))
            await calendar.put(id, text.replace(from, to));
        },
        async remove(id) {
          await call('DELETE', path + encodeURIComponent(id));
        },
      };
      return calendar;
    },
    async stop() {
      if (server.kill('SIGKILL')) await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
