import { z } from 'zod';
import { problem, quote, suggest, type Path, type Problem } from '../errors/problem.ts';
import type { Traits } from '../stored/call.ts';
import { parseDuration } from '../values/duration.ts';
import { hashJson } from '../values/hash.ts';
import { isJsonObject, toJson, type JsonObject } from '../values/json.ts';
import { hostOf } from '../values/links.ts';
import type { AbsentPack } from './absent.ts';
import { ASK, askTool } from './ask.ts';
import type { Effect, Tier, Tool } from './types.ts';

export interface Catalogue extends ReadonlyMap<string, Tool> {
  /** The packs whose tools are still to come. When one arrives, its tools are added to this same catalogue. */
  absent?: readonly AbsentPack[];
}

const LOWEST_TIER: Record<Effect, Tier> = { read: 1, draft: 2, write: 2, irreversible: 3 };

/** What a step may name: a tool, or the built-in question. */
export function toolOf(catalogue: Catalogue, name: string): Tool | undefined {
  return name === ASK ? askTool : catalogue.get(name);
}

/** The tools of the catalogue, and those that the config declares for absent packs. */
export function declaredTools(catalogue: Catalogue): AbsentPack['declared'] {
  return [...catalogue.values(), ...(catalogue.absent ?? []).flatMap(({ declared }) => declared)];
}

/** Why a tool is not in the catalogue, if an absent pack may have it. */
export function whyAbsent(catalogue: Catalogue, name: string): string | undefined {
  const pack = catalogue.absent?.find(({ prefix }) => name.startsWith(prefix));
  return pack && `${pack.subject} is not available.`;
}

/** `builtIn` are further names to suggest. */
export function unknownTool(at: Path, name: string, catalogue: Catalogue, builtIn: string[] = []): Problem {
  const why = whyAbsent(catalogue, name);
  if (why) return problem(at, why, 'Try again once it is back. "belayer doctor" gives the cause.');
  return problem(at, `Unknown tool ${quote(name)}.`, suggest(name, [...catalogue.keys(), ...builtIn], 'tools'));
}

export function highestTier(...tiers: (Tier | null | undefined)[]): Tier {
  return tiers.reduce<Tier>((highest, tier) => (tier && tier > highest ? tier : highest), 1);
}

const knownTraits = new WeakMap<Tool, Traits>();

export function traitsOf(tool: Tool): Traits {
  const traits = knownTraits.get(tool) ?? {
    name: tool.name,
    description: tool.description,
    effect: tool.effect,
    tier: highestTier(LOWEST_TIER[tool.effect], typeof tool.tier === 'number' ? tool.tier : null),
    category: tool.category ?? null,
    service: tool.service ?? null,
    undoable: tool.undo !== undefined,
    previews: tool.preview !== undefined,
    reconciles: tool.reconcile !== undefined,
    idempotent: tool.idempotent ?? false,
    untrusted: tool.untrusted ?? false,
    ...(tool.hosts && { hosts: tool.hosts.flatMap((host) => hostOf(host) ?? []) }),
    sensitive: tool.sensitive ?? [],
    timeoutMs: parseDuration(tool.timeout ?? '') ?? (tool.category === 'booking' ? 60_000 : 30_000),
    settleMs: parseDuration(tool.settleAfter ?? '') ?? 60_000,
    cancelWindowMs: parseDuration(tool.cancelWindow ?? '') ?? null,
    ...(tool.pollEvery !== undefined && { pollMs: parseDuration(tool.pollEvery) }),
    ...(tool.finishWithin !== undefined && { finishMs: parseDuration(tool.finishWithin) }),
    // Not the whole schema: a default such as today's date would make it differ between processes.
    definition: hashJson([
      tool.description,
      tool.effect,
      Object.keys(shapeOf(tool.input, 'input').properties ?? {}),
      tool.version,
    ]),
  };
  knownTraits.set(tool, traits);
  return traits;
}

const knownShapes = { input: new WeakMap<z.ZodType, JsonObject>(), output: new WeakMap<z.ZodType, JsonObject>() };

/** The JSON Schema. What JSON Schema cannot express is left open. */
export function shapeOf(schema: z.ZodType, io: 'input' | 'output'): JsonObject {
  let shape = knownShapes[io].get(schema);
  if (shape === undefined) {
    const converted = toJson(z.toJSONSchema(schema, { io, unrepresentable: 'any' }));
    shape = isJsonObject(converted) ? converted : {};
    knownShapes[io].set(schema, shape);
  }
  return shape;
}
