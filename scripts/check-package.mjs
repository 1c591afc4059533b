// Installs the package outside the checkout, from a tarball and from a git URL, and uses it as a new user would.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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
const ENTRIES = ['', '/client', '/runtime', '/testing', '/tools/email', '/tools/files', '/channels/webhook'];

function use(name, source) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ name, private: true, type: 'module' }));
  run(project, ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source, '@types/node@20']);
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

try {
  run(root, ['npm', 'pack', '--pack-destination', folder]);
  const tarball = join(folder, readdirSync(folder)[0]);
  run(root, [bin('publint'), 'run', '--strict', tarball]);
  use('from-tarball', tarball);
  use('from-git', `git+${pathToFileURL(root).href.replace(/\/$/, '')}`);
  console.error('Both installs work.');
} finally {
  rmSync(folder, { recursive: true, force: true });
}
