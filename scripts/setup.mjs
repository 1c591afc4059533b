// Takes a fresh clone to one that can run. Nothing may be imported from a package before the install.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.mjs';

function packagesIn(lockFile) {
  const file = join(root, lockFile);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

/** npm writes its record of `node_modules` last, so an install that was cut short counts as none. */
function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional, devOptional }]) =>
      path === '' || (path in installed ? installed[path].version === version : optional || devOptional),
  );
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`This is Node ${process.versions.node}. Belayer needs 20.19 or later.`);
  process.exit(1);
}

if (!isInstalled()) {
  console.error('Installing dependencies');
  // No dependency needs its install script, and our own `prepare` would only build twice.
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
}

console.error('Building');
await import('./build.mjs');

const { findTemporal } = await import(new URL('../dist/runtime/temporal/binary.js', import.meta.url).href);
await findTemporal().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
