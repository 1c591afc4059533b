// No container engine is needed: the file's commands, environment and health checks run as plain processes on loopback.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../client/index.ts';
import { requirePort } from '../../runtime/process/ports.ts';
import { findTemporal } from '../../runtime/temporal/binary.ts';
import { belayer, launch } from '../cli/process.ts';
import { folderWith } from '../support/folder.ts';
import { sql, startPostgres } from '../support/postgres.ts';
import { KEY } from '../support/principals.ts';
import { program } from '../support/programs.ts';

interface Service {
  image?: string;
  command?: string[];
  environment: Record<string, string>;
  healthcheck: { test: string[] };
  ports?: { host_ip: string }[];
  volumes?: { source: string; target: string }[];
}
type Services = Record<'server' | 'worker' | 'postgres' | 'temporal' | 'retention' | 'mailpit', Service>;

const inRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const run = promisify(execFile);
const SECRETS = { BELAYER_KEY: KEY, BELAYER_TOKEN: 'token-of-admin', POSTGRES_PASSWORD: 'secret' };

async function composed(): Promise<Services> {
  const args = ['-f', inRoot('docker-compose.yml'), 'config', '--format', 'json'];
  const { stdout } = await run(await program('docker-compose'), args, { env: { ...process.env, ...SECRETS } });
  return JSON.parse(stdout).services;
}

/** Each container's address becomes loopback, each port a free one, and the volume a folder. */
async function onLoopback(services: Services, postgresPort: string): Promise<Services> {
  const ports = new Map([['5432', postgresPort]]);
  for (const port of ['7233', '8233', '7411', '7412', '1025', '8025'])
    ports.set(port, String(await requirePort(0, port)));
  const local = (text: string) =>
    text
      .replaceAll(/\b(postgres|temporal|mailpit)(?=:\d)|0\.0\.0\.0/g, '127.0.0.1')
      .replaceAll(/\b\d{4}\b/g, (port) => ports.get(port) ?? port)
      .replace('/home/temporal', () => folderWith());
  const moved = Object.entries(services).map(([name, { command, environment, healthcheck, volumes }]) => {
    const parts = JSON.stringify({ command, environment, healthcheck });
    return [
      name,
      { volumes, ...JSON.parse(parts, (_, value: unknown) => (typeof value === 'string' ? local(value) : value)) },
    ];
  });
  return Object.fromEntries(moved);
}

test('every image is pinned, every port is on loopback, and the image does not run as root', async () => {
  for (const { image, ports = [] } of Object.values(await composed())) {
    expect(image ?? 'built:0.0').toMatch(/:v?\d+\.\d+/);
    for (const { host_ip } of ports) expect(host_ip).toBe('127.0.0.1');
  }
  expect(readFileSync(inRoot('Dockerfile'), 'utf8')).toMatch(/^USER 1000:1000$/m);
});

test(
  'its services become healthy, send an approved mail, and answer doctor, rekey and Prometheus',
  { timeout: 300_000 },
  async () => {
    const database = await startPostgres();
    onTestFinished(() => database.stop());
    const services = await onLoopback(await composed(), new URL(database.url).port);
    const { POSTGRES_USER: user, POSTGRES_DB: name } = services.postgres.environment;
    await sql(database.url, `create role ${user} login`);
    await sql(database.url, `create database ${name} owner ${user}`);
    const programs: Record<string, string> = {
      node: process.execPath,
      temporal: await findTemporal(),
      '/mailpit': await program('mailpit'),
      pg_isready: await program('pg_isready'),
    };
    const base = { PATH: process.env.PATH, HOME: folderWith() };
    const healthOf = ({
      healthcheck: {
        test: [, file = '', ...args],
      },
      environment: env,
    }: Service) =>
      run(programs[file] ?? file, args, { env: { ...base, ...env } }).then(
        () => 'healthy',
        (error: Error) => error.message,
      );
    const becomeHealthy = (...all: Service[]) =>
      Promise.all(
        all.map((each) => expect.poll(() => healthOf(each), { timeout: 120_000, interval: 1000 }).toBe('healthy')),
      );

    for (const [file, { command = [], environment: env }] of [
      ['temporal', services.temporal],
      ['/mailpit', services.mailpit],
    ] as const) {
      const child = spawn(programs[file] ?? '', command, { env: { ...base, ...env }, cwd: base.HOME, stdio: 'ignore' });
      onTestFinished(async () => {
        if (child.kill()) await once(child, 'exit');
      });
    }
    await becomeHealthy(services.postgres, services.temporal, services.mailpit);
    await run(await findTemporal(), services.retention.command ?? [], { env: base });
    const inside = { cwd: services.worker.volumes?.[0]?.source ?? '', env: services.worker.environment };
    const [server, worker] = [services.server, services.worker].map(({ command = [], environment: env }) => {
      const running = launch(command, { ...inside, env });
      onTestFinished(async () => {
        await running.stop('SIGKILL');
      });
      return running;
    });
    const died = [server, worker].map((each) => each?.exit.then(() => Promise.reject(new Error(each.stderr))));
    await Promise.race([becomeHealthy(services.server, services.worker), ...died]);

    const urlOf = ({ command }: Service) => `http://127.0.0.1:${command?.at(-1)}`;
    const scrape = async (service: Service) => (await fetch(`${urlOf(service)}/metrics`)).text();
    const admin = connect({ url: urlOf(services.server), token: SECRETS.BELAYER_TOKEN });
    const parameters = { to: ['sam@example.com'], subject: 'From the cluster', body: 'Hello' };
    await admin.submit({ id: 'T', apply: true, plan: { steps: [{ id: 'mail', tool: 'email.send', parameters }] } });
    const request = await admin.waitForRequest('T');
    expect(await scrape(services.server)).toContain('belayer_requests_open{kind="confirm"} 1');
    const mailed = async () => {
      const found = await fetch(`http://${services.mailpit.environment.MP_UI_BIND_ADDR}/api/v1/messages`);
      return ((await found.json()) as { messages: { To: { Address: string }[] }[] }).messages.map(
        ({ To }) => To[0]?.Address,
      );
    };
    await expect.poll(mailed).toEqual(['approvers@example.com']);
    await admin.decide(request?.id ?? '', { action: 'approve' });
    await expect.poll(async () => (await admin.task('T')).status).toBe('staged');
    await admin.release('T', { step: 'mail' });
    expect((await admin.waitForEnd('T')).status).toBe('completed');
    expect((await mailed()).filter((to) => to === 'sam@example.com')).toHaveLength(1);

    const metrics = await scrape(services.worker);
    expect(metrics).toContain('belayer_calls_total{tool="email.send",outcome="success"} 1');
    expect(metrics).not.toContain('sam@');
    for (const [used] of readFileSync(inRoot('deploy/alerts.yml'), 'utf8').matchAll(/belayer_\w+/g)) {
      expect(metrics).toMatch(new RegExp(`^${used}[ {]`, 'm'));
    }

    const doctor = await belayer(['doctor', '--json'], inside);
    const checks: { check: string; status: string }[] = doctor.json().checks;
    const passed = checks.filter(({ status }) => status === 'ok').map(({ check }) => check);
    expect([doctor.code, passed]).toEqual([
      0,
      ['Temporal', 'Namespace', 'Workers', 'Ledger', 'Key', 'Config', 'Channels', 'Signals'],
    ]);
    expect(doctor.stdout).toContain('default keeps histories for 30');
    expect(doctor.stdout).toContain('Temporal is trusted, because the policy sets direct_signals to true');

    const env = { ...inside.env, BELAYER_KEY: `${KEY}-but-newer,${KEY}` };
    expect((await belayer(['ledger', 'rekey'], { ...inside, env })).stdout).toContain('now needs only the first key');
    // They were not given the new key.
    expect(await Promise.all([services.server, services.worker].map(healthOf))).not.toContain('healthy');
    expect(await Promise.all([server?.stop(), worker?.stop()])).toEqual([0, 0]);
  },
);
