import { check, problem, quote, suggest } from '../../../core/problem.ts';
import { BelayerError, invalid, orRefuse, refuse } from '../../../core/refusal.ts';
import { toolProblems } from '../../../core/tool/define.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { reasonOf } from '../reason.ts';
import { linkTo } from './link.ts';
import { optionsSchema, type McpClassification, type McpOptions, type Settings } from './options.ts';
import { importTool } from './tool.ts';

export type { McpClassification, McpContext, McpOptions, McpResult } from './options.ts';

const LIST_TIMEOUT_MS = 60_000;

/** Another MCP server's tools, named `<name>.<tool>`. Put the promise itself in the config's `tools`. */
export function mcp(options: McpOptions): Promise<Tool[]> {
  const pack = importAll(orRefuse(check(optionsSchema, options), 'invalid_config', 'The MCP pack'));
  // The config is awaited later. Until then a failure must not count as unhandled.
  pack.catch(() => {});
  return pack;
}

async function importAll(settings: Settings): Promise<Tool[]> {
  const link = linkTo(settings);
  // Closed again at once: a process that only checks plans or serves HTTP has no use for the server.
  const definitions = await link
    .list(AbortSignal.timeout(LIST_TIMEOUT_MS))
    .catch((error: unknown) => unreachable(settings, error))
    .finally(() => link.close());
  const names = definitions.map(({ name }) => name);
  const classified = new Map(Object.entries(settings.tools as Record<string, McpClassification | null>));
  const problems = [...classified.keys()]
    .filter((name) => !names.includes(name))
    .map((name) => problem(['tools', name], `The server has no tool ${quote(name)}.`, suggest(name, names, 'tools')));
  const tools = definitions.flatMap((definition) => {
    const classification = classified.get(definition.name);
    if (classification === null) return [];
    const tool = importTool(definition, classification ?? {}, settings, link);
    problems.push(...toolProblems(tool, ['tools', definition.name]));
    return [tool];
  });
  if (problems.length > 0) throw new BelayerError(invalid('invalid_config', `The MCP pack ${settings.name}`, problems));
  return tools;
}

function unreachable({ name, url }: Settings, error: unknown): never {
  if (error instanceof BelayerError) throw error;
  const [what, remedy] =
    url === undefined
      ? ['did not start', 'Check `command` and `args` by running them yourself.']
      : ['could not be reached', 'Check `url` and `headers`, and that the server is running.'];
  return refuse('invalid_config', `The MCP server ${name} ${what}: ${reasonOf(error).replace(/\.?$/, '.')}`, remedy);
}
