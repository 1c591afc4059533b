// Code that names no config's type. It compiled against the first release, and must go on compiling.
import {
  defineConfig,
  defineRecipe,
  defineTool,
  type Config,
  type Json,
  type Recipe,
  type Tool,
  type ToolContext,
} from 'belayer';
import { connect, type Call, type Client, type Submission } from 'belayer/client';
import { email, type EmailOptions } from 'belayer/tools/email';
import { files, type FilesOptions } from 'belayer/tools/files';
import { git } from 'belayer/tools/git';
import { mcp, type McpOptions } from 'belayer/tools/mcp';
import { postgres, type PostgresOptions } from 'belayer/tools/postgres';
import { shell, type ShellOptions } from 'belayer/tools/shell';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

declare const options: {
  email: EmailOptions;
  files: FilesOptions;
  mcp: McpOptions;
  postgres: PostgresOptions;
  shell: ShellOptions;
};
declare const submission: Submission, call: Call, context: ToolContext;

const input = z.object({ id: z.string(), count: z.int().default(1) });
type Input = z.output<typeof input>;
const common = { description: 'a', effect: 'read', input } as const;
const one: Tool<Input, number> = defineTool({ ...common, name: 'one', apply: ({ count }) => count });
const two = defineTool<Input, string>({ ...common, name: 'two', apply: ({ id }) => id });
const three: Tool<Input> = { ...common, name: 'three', apply: () => null };
const recipe: Recipe<Input> = defineRecipe<Input>({ name: 'a', input, plan: () => ({ steps: [] }) });

const added = files(options.files);
added.push(one, ...git({ root: '.' }));
await added[0]?.apply({ any: 'thing' }, context);
await added.find(({ name }) => name === call.tool)?.apply({ any: 'thing' }, context);
const tools: Tool[] = added.concat(two, three).map((tool) => ({ ...tool, timeout: '1m' }));
const later: Promise<Tool[]> = mcp(options.mcp);
const packs: ((given: FilesOptions) => Tool[])[] = [files];

const base = defineConfig({
  tools: [
    tools,
    later,
    email(options.email),
    postgres(options.postgres),
    shell(options.shell),
    ...packs.map((pack) => pack(options.files)),
  ],
  recipes: [recipe],
});
base.policy = 'policy.yaml';
export const config: Config = defineConfig({ ...base, tools: [...(base.tools ?? []), one] });
export const again: Config = defineConfig(config);

const belayer = connect({ url: '', token: '' });
expectTypeOf(belayer).toEqualTypeOf<Client>();
expectTypeOf<ReturnType<typeof connect>>().toEqualTypeOf<Client>();
export const annotated: Client = connect({ url: '', token: '' });
await belayer.submit(submission);
await belayer.submit({ recipe: 'any', input: { at: 'all' } });
expectTypeOf((await belayer.call(call)).result).toEqualTypeOf<Json>();
