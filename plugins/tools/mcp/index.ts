import type { Tool as Definition } from '@modelcontextprotocol/client';
import { check, problem, quote, suggest, type Problem } from '../../../core/errors/problem.ts';
import { BelayerError, invalid, orRefuse } from '../../../core/errors/refusal.ts';
import { PackAbsent, type AbsentPack } from '../../../core/tool/absent.ts';
import { traitsOf } from '../../../core/tool/catalogue.ts';
import { toolProblems } from '../../../core/tool/define.ts';
import type { Pack, Tool } from '../../../core/tool/types.ts';
import { reasonOf } from '../reason.ts';
import { linkTo, type Link } from './link.ts';
import { optionsSchema, type McpClassification, type McpOptions, type McpResult, type Settings } from './options.ts';
import { importTool, isCallable } from './tool.ts';

export type { McpClassification, McpContext, McpOptions, McpResult } from './options.ts';

const LIST_TIMEOUT_MS = 60_000;
/** How long Belayer's start waits for a server. A host that starts `belayer mcp` does not wait for ever either. */
const PATIENCE_S = 20;

/** Only the server knows its tools, so any name under the prefix compiles, with any parameters. */
type McpTool<Name extends string> = Tool<unknown, McpResult, `${Name}.${string}`>;

/**
 * Another MCP server's tools, named `<name>.<tool>`. Put the promise itself in the config's `tools`: if the server does
 * not answer, Belayer then starts without it, and adds its tools when it does.
 */
export function mcp<Name extends string>(options: McpOptions<Name>): Promise<Pack<McpTool<Name>>> {
  const settings = orRefuse(check(optionsSchema, options), 'invalid_config', 'The MCP pack');
  const link = linkTo(settings);
  let loading: Promise<Tool[]> | undefined;
  const load = (): Promise<Tool[]> =>
    (loading ??= link
      .list(AbortSignal.timeout(LIST_TIMEOUT_MS))
      .catch((error: unknown) => Promise.reject(error instanceof BelayerError ? error : absence(reasonOf(error))))
      // Closed again at once: a process that only checks plans or serves HTTP has no use for the server.
      .finally(() => link.close())
      .then((definitions) => importAll(definitions, settings, link))
      .finally(() => (loading = undefined)));
  const absence = (reason: string): BelayerError => absenceOf(settings, link, load, reason);

  const pack = new Promise<Tool[]>((resolve, reject) => {
    const late = setTimeout(() => reject(absence(`It gave no answer in ${PATIENCE_S} seconds`)), PATIENCE_S * 1000);
    void load()
      .then(resolve, reject)
      .finally(() => clearTimeout(late));
  });
  // The config is awaited later. Until then a failure must not count as unhandled.
  pack.catch(() => {});
  return pack as Promise<Pack<McpTool<Name>>>;
}

/** By the server's own names. Null leaves a tool out. */
function classificationsOf({ tools }: Settings): Map<string, McpClassification | null> {
  return new Map(Object.entries(tools as Record<string, McpClassification | null>));
}

function importAll(definitions: Definition[], settings: Settings, link: Link): Tool[] {
  const names = definitions.map(({ name }) => name);
  const classified = classificationsOf(settings);
  const problems = [...classified.keys()]
    .filter((name) => !names.includes(name))
    .map((name) => problem(['tools', name], `The server has no tool ${quote(name)}.`, suggest(name, names, 'tools')));
  const tools = definitions.flatMap((definition) => {
    const classification = classified.get(definition.name);
    if (classification === null || !isCallable(definition)) return [];
    const tool = importTool(definition, classification ?? {}, settings, link);
    problems.push(...toolProblems(tool, ['tools', definition.name]));
    return [tool];
  });
  if (problems.length > 0) throw mistakes(settings, problems);
  return tools;
}

function mistakes({ name }: Settings, problems: Problem[]): BelayerError {
  return new BelayerError(invalid('invalid_config', `The MCP pack ${name}`, problems));
}

/** Why the pack did not load. A mistake that can be seen without the server comes first, and stops the start. */
function absenceOf(settings: Settings, link: Link, load: AbsentPack['load'], reason: string): BelayerError {
  const outline = (name: string, classification: McpClassification): Tool =>
    importTool({ name, inputSchema: { type: 'object' } }, classification, settings, link);
  const named = [...classificationsOf(settings)].flatMap(([name, classification]) =>
    classification ? [{ name, tool: outline(name, classification) }] : [],
  );
  const problems = named.flatMap(({ name, tool }) => toolProblems(tool, ['tools', name]));
  if (problems.length > 0) return mistakes(settings, problems);

  const declared = named.map(({ tool }) => tool);
  const pack: AbsentPack = {
    subject: `The MCP server ${settings.name}`,
    prefix: `${settings.name}.`,
    declared,
    timeoutMs: Math.max(...[...declared, outline('unclassified', {})].map((tool) => traitsOf(tool).timeoutMs)),
    load,
    close: () => link.close(),
  };
  const [what, remedy] =
    settings.url === undefined
      ? ['did not start', 'Check `command` and `args` by running them yourself.']
      : ['could not be reached', 'Check `url` and `headers`, and that the server is running.'];
  return new PackAbsent(pack, `${what}: ${reason.replace(/\.?$/, '.')}`, remedy);
}
