import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

for (const name of readdirSync('deploy')) {
  await test(`${name} times out before its gateway does`, () => {
    const manifest = readFileSync(`deploy/${name}`, 'utf8');
    const request = Number(/REQUEST_TIMEOUT_SECONDS, value: '(\d+)'/.exec(manifest)?.[1]);
    const gateway = Number(/gateway-timeout-seconds: '(\d+)'/.exec(manifest)?.[1]);
    assert.ok(request < gateway, `Requests may take ${request} s, but the gateway gives up after ${gateway} s`);
  });
}
