// Installs the package outside the checkout, from a tarball and from a git URL, and uses it as a new user would.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { root } from './run.mjs';

const folder = mkdtempSync(join(tmpdir(), 'belayer-package-'));
const OWN = /^(npm_(package|lifecycle|config_(local_)?prefix)|BELAYER_(URL|TOKEN|KEY)$|SMTP_URL$)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN.test(name)));
const bin = (name) => join(root, 'node_modules/.bin', name);

function run(cwd, [program, ...args], expected = 0) {
  console.error(`$ ${[program, ...args].join(' ')}`);
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8', timeout: 900_000 });
  assert.equal(status, expected, `${stdout}\n${stderr}`);
  return stdout;
}

const NOTE = JSON.stringify({ steps: [{ tool: 'notes.save', parameters: { text: 'Installed.' } }] });
const ENTRIES = [
  '',
  '/client',
  '/runtime',
  '/testing',
  '/workflow',
  '/tools/temporal',
  '/tools/email',
  '/tools/files',
  '/channels/webhook',
];

function install(name, packages) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ name, private: true, type: 'module' }));
  run(project, ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', '@types/node@20', ...packages]);
  return project;
}

function use(name, source) {
  const project = install(name, [source]);
  const belayer = (args, expected) => run(project, ['node_modules/.bin/belayer', ...args], expected);
  belayer(['init']);
  belayer(['doctor']);
  // With no terminal, it goes as far as the first gate, and exits 3.
  assert.equal(JSON.parse(belayer(['run', 'plan.yaml', '--apply', '--json'], 3)).request.items[0].tool, 'email.send');
  writeFileSync(join(project, 'note.json'), NOTE);
  assert.equal(JSON.parse(belayer(['run', 'note.json', '--apply', '--json'])).status, 'completed');
  const notes = readdirSync(join(project, 'notes')).map((file) => readFileSync(join(project, 'notes', file), 'utf8'));
  assert.deepEqual(notes.toSorted(), ['Installed.', 'Lunch is on Friday at noon.']);

  const imports = ENTRIES.map((entry, index) => `export * as entry${index} from 'belayer${entry}';\n`).join('');
  writeFileSync(join(project, 'entries.mjs'), imports);
  run(project, [process.execPath, 'entries.mjs']);
  // The error is there only if the types are not `any`.
  const misuse = "import { defineConfig } from 'belayer';\n// @ts-expect-error\ndefineConfig({ tools: 1 });\n";
  writeFileSync(join(project, 'entries.ts'), imports + misuse);
  for (const module of ['nodenext', 'preserve']) {
    const flags = [
      '--noEmit',
      '--strict',
      '--skipLibCheck',
      '--types',
      'node',
      '--target',
      'es2023',
      '--module',
      module,
    ];
    run(project, [bin('tsc'), ...flags, 'entries.ts', 'belayer.config.ts']);
  }
}

/** Runs examples/existing-temporal as a team would whose SDK has this version. */
async function useFromTemporal(tarball, version) {
  const sdk = ['worker', 'workflow', 'activity', 'client', 'common'].map((name) => `@temporalio/${name}@${version}`);
  const cwd = install(`sdk-${version}`, [tarball, 'zod', 'tsx', ...sdk]);
  cpSync(join(root, 'examples/existing-temporal'), cwd, { recursive: true });
  const flags = '--noEmit --strict --skipLibCheck --types node --module nodenext --allowImportingTsExtensions';
  run(cwd, [bin('tsc'), ...flags.split(' '), 'worker.ts', 'start.ts']);
  // With any plugin, Belayer bundles its workflows as it starts, and must not take the team's SDK for that.
  const config = "import config from './belayer.config.ts';\n";
  const plugged = `export default { ...config, temporal: { ...config.temporal, plugins: [{ name: 'any' }] } };\n`;
  writeFileSync(join(cwd, 'plugged.config.ts'), config + plugged);

  const started = [];
  const begin = (args, more) => {
    const child = spawn(process.execPath, args, { cwd, env: { ...env, ...more } });
    const running = { child, closed: once(child, 'close'), output: '' };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (running.output += text));
    started.push(running);
    return running;
  };
  const until = async (find) => {
    for (const end = Date.now() + 120_000; Date.now() < end; await sleep(200)) if (find()) return find();
    assert.fail(started.map(({ output }) => output).join('\n'));
  };
  const stopAll = () => Promise.all(started.splice(0).map(({ child, closed }) => (child.kill(), closed)));
  const belayer = (...args) => JSON.parse(run(cwd, ['node_modules/.bin/belayer', ...args, '--json']));
  try {
    for (const name of ['belayer', 'plugged']) {
      const dev = begin(['node_modules/.bin/belayer', 'dev', '--config', `${name}.config.ts`, '--json']);
      const ready = JSON.parse((await until(() => /^\{.*"temporal.*\n/m.exec(dev.output)))[0]);
      const place = { TEMPORAL_ADDRESS: ready.temporal_address };
      const worker = begin(['--import', 'tsx', 'worker.ts'], place);
      const caller = begin(['--import', 'tsx', 'start.ts', name, 'sam'], place);
      belayer('approve', (await until(() => belayer('inbox').items[0])).id);
      await until(() => /freeze-of-sam-current.*freeze-of-sam-savings/s.test(caller.output));
      assert.deepEqual(worker.output.match(/Frozen: .*/g), ['Frozen: sam-current', 'Frozen: sam-savings']);
      await stopAll();
    }
  } finally {
    await stopAll();
  }
}

try {
  run(root, ['npm', 'pack', '--pack-destination', folder]);
  const tarball = join(folder, readdirSync(folder)[0]);
  run(root, [bin('publint'), 'run', '--strict', tarball]);
  use('from-tarball', tarball);
  use('from-git', `git+${pathToFileURL(root).href.replace(/\/$/, '')}`);
  for (const version of ['1.28', '1.24', '1.13']) await useFromTemporal(tarball, version);
  console.error('Every install works.');
} finally {
  rmSync(folder, { recursive: true, force: true });
}
