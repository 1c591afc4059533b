// The browser application, as a page, a script, a style sheet and an icon in dist/inbox/.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from './run.mjs';

/** zod's messages in other languages are most of its size, and are never shown. */
const englishOnly = {
  name: 'english-only',
  setup: (bundler) => bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export {}' })),
};

function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...folders].map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(root, folder, file), 'utf8')}`;
  });
}

export async function buildInbox() {
  const outdir = join(root, 'dist/inbox');
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [
      { in: 'inbox/main.tsx', out: 'inbox' },
      { in: 'inbox/styles/index.css', out: 'inbox' },
    ],
    tsconfig: 'inbox/tsconfig.json',
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome120', 'firefox121', 'safari17.4'],
    legalComments: 'none',
    metafile: true,
    plugins: [englishOnly],
  });
  for (const file of ['index.html', 'icon.svg']) cpSync(join(root, 'inbox', file), join(outdir, file));
  writeFileSync(join(outdir, 'inbox.js.gz'), gzipSync(readFileSync(join(outdir, 'inbox.js'))));
  writeFileSync(join(outdir, 'licences.txt'), licencesOf(Object.keys(metafile.inputs)).join('\n\n'));
}
