import { expect, test } from 'vitest';
import type { Security } from '../../runtime/temporal/tls.ts';
import { trustIn } from '../../runtime/temporal/trust.ts';

const clientCertPair = { crt: Buffer.from('certificate'), key: Buffer.from('key') };

test.each<[string, Security, boolean]>([
  ['localhost:7233', { tls: false }, true],
  ['localhost', { tls: false }, true],
  ['127.0.0.1:7233', { tls: false }, true],
  ['[::1]:7233', { tls: false }, true],
  ['temporal:7233', { tls: false }, false],
  ['192.0.2.1:7233', { tls: false }, false],
  ['127.0.0.1.example.com:7233', { tls: false }, false],
  ['temporal.example.com:7233', { tls: true }, false],
  ['temporal.example.com:7233', { tls: { serverNameOverride: 'localhost' } }, false],
  ['temporal.example.com:7233', { tls: true, apiKey: 'key' }, true],
  ['temporal.example.com:7233', { tls: { clientCertPair } }, true],
])('%s with %j is trusted: %s, unless the policy says', (address, security, isTrusted) => {
  const under = (direct_signals?: boolean) => trustIn({ address, ...security }, { direct_signals }).isTrusted;
  expect([under(), under(true), under(false)]).toEqual([isTrusted, true, false]);
});
