import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseDocument } from '../../core/document/parse.ts';
import { planSchema } from '../../core/plan/schema.ts';
import { policySchema } from '../../core/policy/schema.ts';
import { BLOCKS, ROOT } from './markdown.ts';
import { projectWith } from './project.ts';

/** The names that a block may use without saying where they come from. */
const GIVEN = `
declare const defineConfig: typeof import('belayer').defineConfig;
declare const emailChannel: typeof import('belayer/channels/email').emailChannel;
declare const files: typeof import('belayer/tools/files').files;
declare const mcp: typeof import('belayer/tools/mcp').mcp;
declare const tools: import('belayer').Tool[];
declare const plan: import('belayer').Plan;
declare const stack: Awaited<ReturnType<typeof import('belayer/testing').startTestStack>>;
declare const model: import('ai').LanguageModel;
declare const url: string, token: string, from: string, secret: string, root: string, prompt: string, rawBody: string;
declare const issuer: string, client_id: string, headers: Record<string, string>, chat: { id: string };
declare function show(text: string | undefined): void;
declare function page(alert: { key: string; message: string; signal: AbortSignal }): Promise<void>;
declare function newNotebook(): Promise<{ list(): string[]; editLast(text: string): void }>;
declare function addNote(notebook: object): import('belayer').Tool;
`;

test('every ts block type-checks against the build', () => {
  const blocks = BLOCKS.filter(({ language }) => language === 'ts');
  const compilerOptions = {
    target: 'es2023',
    lib: ['es2023', 'esnext.disposable'],
    module: 'nodenext',
    types: ['node', 'vitest/globals'],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  };
  const cwd = projectWith({
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'given.d.ts': GIVEN,
    // The blocks of that page import the config that it begins with.
    'docs/belayer.config.ts': blocks.find(({ place }) => place.startsWith('docs/typed-plans.md'))!.code,
    ...Object.fromEntries(blocks.map(({ place, code }) => [`${place.replace(':', '-')}.ts`, code])),
  });
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc], { cwd, encoding: 'utf8' });
  expect(blocks).not.toEqual([]);
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

test.each(BLOCKS.filter(({ language }) => ['yaml', 'json'].includes(language)))(
  '$place parses, and fits its schema if it is a plan or a policy',
  ({ language, code }) => {
    const parsed = parseDocument(Buffer.from(code));
    if (!parsed.ok) throw new Error(JSON.stringify(parsed.problems));
    const { value } = parsed.document;
    const keys = language === 'yaml' ? Object.keys(value ?? {}) : [];
    const schema = [planSchema, policySchema].find(({ shape }) => keys.some((key) => key in shape));
    expect(schema?.safeParse(value).error?.issues).toBeUndefined();
  },
);
