import { z } from 'zod';
import { parseDuration } from './duration.ts';
import { hashJson } from './hash.ts';
import { isJsonObject, toJson, type JsonObject } from './json.ts';
import { ASK, askTool } from './plan/ask.ts';
import { problem, quote, suggest, type Path, type Problem } from './problem.ts';
import type { Effect, Tier, Tool } from './tool/types.ts';

export type Catalogue = ReadonlyMap<string, Tool>;

/** A tool's definition as data, which a step keeps so that deciding never needs the tool's code. */
export interface Traits {
  name: string;
  description: string;
  effect: Effect;
  /** The lowest tier that a call can have. */
  tier: Tier;
  category: string | null;
  service: string | null;
  undoable: boolean;
  previews: boolean;
  reconciles: boolean;
  idempotent: boolean;
  untrusted: boolean;
  sensitive: string[];
  timeoutMs: number;
  settleMs: number;
  cancelWindowMs: number | null;
  /** Changes when the description, the effect, the input's fields or the version does. */
  definition: string;
}

const LOWEST_TIER: Record<Effect, Tier> = { read: 1, draft: 2, write: 2, irreversible: 3 };

/** What a step may name: a tool, or the built-in question. */
export function toolOf(catalogue: Catalogue, name: string): Tool | undefined {
  return name === ASK ? askTool : catalogue.get(name);
}

export function unknownTool(at: Path, name: string, known: Iterable<string>): Problem {
  return problem(at, `Unknown tool ${quote(name)}.`, suggest(name, [...known], 'tools'));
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
    sensitive: tool.sensitive ?? [],
    timeoutMs: parseDuration(tool.timeout ?? '') ?? (tool.category === 'booking' ? 60_000 : 30_000),
    settleMs: parseDuration(tool.settleAfter ?? '') ?? 60_000,
    cancelWindowMs: parseDuration(tool.cancelWindow ?? '') ?? null,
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
