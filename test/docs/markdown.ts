import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const FENCE = /^( *)```(\w*) *(.*)\n([^]*?)^\1```$/gm;

const under = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));

export const PAGES = [...readdirSync(ROOT), ...under('docs'), ...under('examples')].filter(
  (name) => name.endsWith('.md') && !name.includes('node_modules'),
);

const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

export const proseOf = (page: string) => textOf(page).replaceAll(FENCE, '');

/** `file` is what the fence names after the language. */
export const BLOCKS = PAGES.flatMap((page) => {
  const text = textOf(page);
  return [...text.matchAll(FENCE)].map(({ index, 2: language, 3: file, 4: code }) => ({
    page,
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    language: language!,
    file: file!,
    code: code!,
  }));
});
