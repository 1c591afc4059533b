// A proxy in front of a real Temporal demands what Temporal Cloud does: TLS, and a client certificate or an API key.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect, createSecureServer, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { start } from '../../runtime/start.ts';
import { startTemporal, type EmbeddedTemporal } from '../../runtime/temporal/embedded.ts';
import { folderWith } from '../support/folder.ts';
import { program } from '../support/programs.ts';
import { createWorld } from '../support/world.ts';

const folder = mkdtempSync(join(tmpdir(), 'belayer-'));
const file = (name: string) => join(folder, name);
const TRUST = { TEMPORAL_TLS_SERVER_CA_CERT_PATH: file('ca.crt'), TEMPORAL_TLS_SERVER_NAME: 'temporal.test' };
let temporal: EmbeddedTemporal;

beforeAll(async () => {
  const openssl = await program('openssl');
  for (const name of ['ca', 'server', 'client']) {
    const own = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`;
    const signed =
      ' -CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:temporal.test -addext basicConstraints=CA:FALSE';
    execFileSync(openssl, (name === 'ca' ? own : own + signed).split(' '), { cwd: folder, stdio: 'ignore' });
  }
  temporal = await startTemporal({ data: folder, port: 0, uiPort: false });
});
afterAll(async () => {
  await temporal.stop();
  rmSync(folder, { recursive: true, force: true });
});

async function startProxy(): Promise<string> {
  const upstream = connect(`http://${temporal.address}`).on('error', () => {});
  const [key, cert, ca] = ['server.key', 'server.crt', 'ca.crt'].map((name) => readFileSync(file(name)));
  const server = createSecureServer({ key, cert, ca, requestCert: true, rejectUnauthorized: false });
  const sockets: Socket[] = [];
  server.on('connection', (socket: Socket) => sockets.push(socket));
  server.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
    stream.on('error', () => {});
    const { authorization, 'temporal-namespace': namespace } = headers;
    const hasKey = authorization === 'Bearer the-key' && namespace === 'default';
    if (!hasKey && !(stream.session?.socket as TLSSocket | undefined)?.authorized) {
      return stream.respond({ 'content-type': 'application/grpc', 'grpc-status': 16 }, { endStream: true });
    }
    const call = upstream.request({ ...headers, ':scheme': 'http', authorization: undefined });
    let trailers = {};
    call.on('error', () => stream.close()).on('trailers', (given) => (trailers = given));
    call.on('response', (answer) => {
      if (stream.closed || stream.destroyed) return;
      const isAll = 'grpc-status' in answer;
      stream.respond(answer, { endStream: isAll, waitForTrailers: !isAll });
      if (!isAll) call.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.on('close', () => call.close(8)).pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const each of [upstream, ...sockets]) each.destroy();
    server.close();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function callWith(env: Record<string, string>): Promise<string[]> {
  for (const [name, value] of Object.entries({ ...env, TEMPORAL_ADDRESS: await startProxy() })) vi.stubEnv(name, value);
  const world = createWorld();
  const belayer = await start(
    { tools: world.tools },
    { data: folderWith(), database: false, log: pino({ level: 'silent' }) },
  );
  try {
    await belayer.client().call({ tool: 'read', parameters: { name: 'a' }, wait: '90s' });
    return world.effects();
  } finally {
    await belayer.stop();
  }
}

test('an API key lets a task run', async () => {
  expect(await callWith({ ...TRUST, TEMPORAL_API_KEY: 'the-key' })).toEqual(['read a']);
});

test('a client certificate lets a task run, from a file or from the variable', async () => {
  const pair = {
    TEMPORAL_TLS_CLIENT_CERT_PATH: file('client.crt'),
    TEMPORAL_TLS_CLIENT_KEY_DATA: readFileSync(file('client.key'), 'utf8'),
  };
  expect(await callWith({ ...TRUST, ...pair })).toEqual(['read a']);
});

test.for([
  ['refuses access to the namespace default', { ...TRUST, TEMPORAL_API_KEY: 'a-wrong-key' }],
  [
    'unable to verify the first certificate|self.signed',
    { TEMPORAL_API_KEY: 'the-key', TEMPORAL_TLS_SERVER_NAME: 'temporal.test' },
  ],
  ['over TLS.*other.test', { ...TRUST, TEMPORAL_API_KEY: 'the-key', TEMPORAL_TLS_SERVER_NAME: 'other.test' }],
  ['client key for Temporal is missing', { TEMPORAL_TLS_CLIENT_CERT_PATH: file('client.crt') }],
  [
    'cannot be used',
    { TEMPORAL_TLS_CLIENT_CERT_PATH: file('client.crt'), TEMPORAL_TLS_CLIENT_KEY_PATH: file('ca.key') },
  ],
  ['Correct TEMPORAL_TLS_SERVER_CA_CERT_PATH', { TEMPORAL_TLS_SERVER_CA_CERT_PATH: file('none.crt') }],
] as const)('the start fails with: %s', async ([cause, env]) => {
  await expect(callWith(env)).rejects.toThrow(new RegExp(cause));
});
