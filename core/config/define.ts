import type { Config } from './settings.ts';

type AnyTools = NonNullable<Config['tools']>;
type AnyRecipes = NonNullable<Config['recipes']>;

/** A config whose type says which tools and recipes it has. */
export interface TypedConfig<Tools extends AnyTools, Recipes extends AnyRecipes> extends Config {
  tools?: Tools;
  recipes?: Recipes;
}

/** Types a config, and keeps the types of its tools and recipes for `connect` and `definePlan`. It is checked when it loads. */
export function defineConfig<
  const Tools extends AnyTools = readonly never[],
  const Recipes extends AnyRecipes = readonly never[],
>(config: TypedConfig<Tools, Recipes>): TypedConfig<Tools, Recipes> {
  return config;
}
