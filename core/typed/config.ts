// What a config's type says of its tools and recipes.
import type { z } from 'zod';
import type { Recipe } from '../planner/types.ts';
import type { Accepted } from '../tool/accepted.ts';
import type { Tool } from '../tool/types.ts';
import type { AsJson } from './json.ts';

/** All that a caller needs of a `Config`. That type's file loads Node's modules, which a browser's program lacks. */
export interface AnyConfig {
  tools?: readonly (Tool | readonly Tool[] | Promise<readonly Tool[]>)[];
  recipes?: readonly Recipe[];
}

type Unpacked<Entry> = Entry extends readonly unknown[] ? Entry[number] : Entry;
type Listed<C, Field extends keyof C> = Unpacked<Awaited<Unpacked<NonNullable<C[Field]>>>>;

/**
 * A name that is only known in part, such as `fs.${string}`, becomes an index signature. A name that is written out
 * takes precedence over those, so tools that are known only at run time leave the others checked.
 */
type ByName<Named> = { [Each in Named as Each extends { name: infer Name extends string } ? Name : never]: Each };

type Tools<C extends AnyConfig> = ByName<Listed<C, 'tools'>>;
type Recipes<C extends AnyConfig> = ByName<Listed<C, 'recipes'>>;

/** Distributing over the names has the compiler's messages list them. */
type NamesIn<Table> = keyof Table extends infer Name ? (Name extends string ? Name : never) : never;
type At<Table, Name> = Table[Name & keyof Table];

type TakenBy<Taker> = Taker extends { input: infer Schema }
  ? unknown extends z.input<Schema>
    ? Record<string, unknown>
    : z.input<Schema>
  : never;

/** An entry of a `Pack` is its own type and a plain `Tool` at once. This takes the plain one away. */
type Own<Each> = Each extends (infer Rest) & Tool ? Rest : never;

/** References are checked against `output` when a plan is submitted, so it comes before what `apply` returns. */
type GivenBy<Each> =
  Own<Each> extends Tool<unknown, infer Result, string, unknown, infer Output>
    ? unknown extends Output
      ? [Result] extends [Accepted]
        ? unknown
        : Exclude<Result, Accepted>
      : Output
    : unknown;

export type ToolName<C extends AnyConfig> = NamesIn<Tools<C>>;

/** What a caller gives a tool. A field with a default is optional. */
export type ToolParameters<C extends AnyConfig, Name extends ToolName<C>> = TakenBy<At<Tools<C>, Name>>;

/** A tool's result, as it arrives in JSON. */
export type ToolResult<C extends AnyConfig, Name extends ToolName<C>> = AsJson<GivenBy<At<Tools<C>, Name>>>;

export type RecipeName<C extends AnyConfig> = NamesIn<Recipes<C>>;

export type RecipeInput<C extends AnyConfig, Name extends RecipeName<C>> = TakenBy<At<Recipes<C>, Name>>;
