import { z } from 'zod';
import { BUILT_IN_ROLES, RESERVED_IDS } from '../actor.ts';
import { channelSchema, chasingSchema, noticeProblems, type Chasing } from '../channel/schema.ts';
import type { Channel } from '../channel/types.ts';
import { check, problem, quote, strictObject, type Checked, type Problem } from '../errors/problem.ts';
import { BelayerError, invalid, orRefuse } from '../errors/refusal.ts';
import { plannerSchema, recipeSchema } from '../planner/define.ts';
import type { Planner, Recipe } from '../planner/types.ts';
import { demandsOfRule } from '../policy/approvers.ts';
import { checkPolicy } from '../policy/check.ts';
import type { Policy, PolicyInput } from '../policy/schema.ts';
import { userSchema, type User } from '../policy/user.ts';
import type { AbsentPack } from '../tool/absent.ts';
import type { Catalogue } from '../tool/catalogue.ts';
import { toolProblems } from '../tool/define.ts';
import type { Tool } from '../tool/types.ts';
import { sha256 } from '../values/hash.ts';
import { userIdSchema } from '../values/ids.ts';
import { isObject } from '../values/json.ts';
import { oidcProblems, oidcSchema, type Oidc, type OidcInput } from './oidc.ts';
import { temporalSchema, type TemporalConfig } from './temporal.ts';

const principalSchema = strictObject({
  id: userIdSchema.refine((id) => !RESERVED_IDS.includes(id), 'This id is reserved.\nChoose another.'),
  kind: z.enum(['person', 'service', 'agent']),
  roles: z.array(z.string()).default([]),
  token: z.string().min(1, 'The token is empty.\nSet the environment variable that it comes from.').optional(),
  token_hash: z
    .string()
    .regex(/^(sha256:)?[0-9a-f]{64}$/i, "This is not a token's hash.\nGive its SHA-256, in hex.")
    .optional(),
  totp_secret: z
    .string()
    .regex(/^[A-Z2-7 ]{16,}=*$/i, 'This is not a one-time-code secret.\nGive 16 or more base32 characters.')
    .optional(),
});

type UserInput = z.input<typeof userSchema>;

export interface Config {
  /** Tools and packs. A pack may be a list, or a promise of one. */
  tools?: readonly (Tool | readonly Tool[] | Promise<readonly Tool[]>)[];
  /** Named plans that take typed input. */
  recipes?: readonly Recipe[];
  /** Turns a `goal` into a plan. */
  planner?: Planner | undefined;
  /** Where people are told of requests, cancel windows and trouble. */
  channels?: readonly Channel[];
  /** When an unanswered request is reminded of, and escalated. */
  notices?: z.input<typeof chasingSchema>;
  principals?: readonly z.input<typeof principalSchema>[];
  /** An identity provider, for sign-in and for JWT bearer tokens. */
  oidc?: OidcInput;
  users?: Record<string, UserInput> | ((id: string) => UserInput | undefined | Promise<UserInput | undefined>);
  /** The policy, or the path of a YAML or JSON file that holds it. */
  policy?: PolicyInput | string;
  /** For a team that already runs Temporal: its codec, interceptors and plugins. */
  temporal?: TemporalConfig;
}

export interface Principal {
  id: string;
  kind: 'person' | 'service' | 'agent';
  roles: string[];
  /** Null for one who can only act within the process. */
  tokenHash: string | null;
  totpSecret: string | null;
}

/** A config that has been checked. */
export interface Settings {
  catalogue: Catalogue;
  /** Adds the tools of a pack that was absent. It throws, and adds none, if the config would not load with them. */
  admit(pack: AbsentPack, tools: readonly Tool[]): void;
  recipes: ReadonlyMap<string, Recipe>;
  planner: Planner | null;
  channels: readonly Channel[];
  chasing: Chasing;
  policy: Policy;
  principals: Principal[];
  oidc: Oidc | null;
  temporal: TemporalConfig;
  /** The built-in roles, and those that rules name. Any other role means nothing. */
  roles: string[];
  /** Those, and any that the config gives someone. A plan can put a question to each. */
  heldRoles: string[];
  /** Null if a function looks them up. */
  users: ReadonlyMap<string, User> | null;
  user(id: string): Promise<User>;
}

const configSchema = strictObject({
  tools: z.array(z.unknown()).default([]),
  recipes: z.array(recipeSchema).default([]),
  planner: plannerSchema.optional(),
  channels: z.array(channelSchema).default([]),
  notices: chasingSchema.prefault({}),
  principals: z.array(principalSchema).default([]),
  oidc: oidcSchema.optional(),
  users: z.unknown().optional(),
  policy: z.unknown().optional(),
  temporal: temporalSchema.optional(),
});

/** Takes a config whose packs have been awaited and whose policy file has been read. Throws every problem at once. */
export function checkConfig(config: unknown, absent: readonly AbsentPack[] = []): Settings {
  const raw = isObject(config) ? config : {};
  const tools: unknown[] = Array.isArray(raw.tools) ? raw.tools.flat() : [];
  const sound = tools.filter((tool): tool is Tool => toolProblems(tool).length === 0);
  const catalogue = Object.assign(new Map(sound.map((tool) => [tool.name, tool])), { absent });
  const recipes = Array.isArray(raw.recipes) ? (raw.recipes as Recipe[]) : [];
  const channels = Array.isArray(raw.channels) ? (raw.channels as Channel[]) : [];
  const lookUp = typeof raw.users === 'function' ? (raw.users as (id: string) => unknown) : undefined;

  const form = check(configSchema, config);
  const users = check(z.record(userIdSchema, userSchema), lookUp ? {} : (raw.users ?? {}), ['users']);
  const policy = checkPolicy(raw.policy ?? {}, catalogue, ['policy']);
  const named = policy.ok
    ? [
        ...policy.value.rules.flatMap((rule) => demandsOfRule(rule)).flatMap(({ role }) => role ?? []),
        ...(policy.value.roles ?? []),
      ]
    : [];
  const knownRoles = [...new Set([...BUILT_IN_ROLES, ...named])];
  const holders = [...(form.ok ? form.value.principals : []), ...(users.ok ? Object.values(users.value) : [])];
  const heldRoles = [...new Set([...knownRoles, ...holders.flatMap(({ roles }) => roles)])];
  const problems = [
    ...tools.flatMap((tool, index) => toolProblems(tool, ['tools', index])),
    ...repeats(tools, 'tools', 'name'),
    ...repeats(recipes, 'recipes', 'name'),
    ...repeats(channels, 'channels', 'name'),
    ...[form, users, policy].flatMap((checked: Checked<unknown>) => (checked.ok ? [] : checked.problems)),
    ...principalProblems(Array.isArray(raw.principals) ? raw.principals : []),
    ...(form.ok && policy.ok
      ? noticeProblems(channels, form.value.notices, { roles: heldRoles, expiryMs: policy.value.requests_expire })
      : []),
    ...(form.ok && policy.ok && form.value.oidc
      ? oidcProblems(form.value.oidc, knownRoles, form.value.principals)
      : []),
  ];
  if (!form.ok || !users.ok || !policy.ok || problems.length > 0) {
    throw new BelayerError(invalid('invalid_config', 'The config', problems));
  }

  const listed = new Map(Object.entries(users.value));
  return {
    catalogue,
    admit(pack, arrived) {
      const others = catalogue.absent.filter((each) => each !== pack);
      checkConfig({ ...raw, tools: [...catalogue.values(), ...arrived] }, others);
      for (const tool of arrived) catalogue.set(tool.name, tool);
      catalogue.absent = others;
    },
    recipes: new Map(recipes.map((recipe) => [recipe.name, recipe])),
    planner: (raw.planner as Planner | undefined) ?? null,
    channels,
    chasing: form.value.notices,
    policy: policy.value,
    roles: knownRoles,
    heldRoles,
    oidc: form.value.oidc ?? null,
    temporal: (raw.temporal as TemporalConfig | undefined) ?? {},
    principals: form.value.principals.map(({ id, kind, roles, token, token_hash, totp_secret }) => ({
      id,
      kind,
      roles,
      tokenHash: token === undefined ? (token_hash?.slice(-64).toLowerCase() ?? null) : sha256(token),
      totpSecret: totp_secret ?? null,
    })),
    users: lookUp ? null : listed,
    user: async (id) =>
      listed.get(id) ?? orRefuse(check(userSchema, (await lookUp?.(id)) ?? {}), 'invalid_config', `The user ${id}`),
  };
}

function repeats(list: unknown[], listName: string, key: string): Problem[] {
  const values = list.map((entry) => (isObject(entry) ? entry[key] : undefined));
  return values.flatMap((value, index) => {
    if (typeof value !== 'string' || values.indexOf(value) === index) return [];
    const what = key === 'token' ? 'This token' : `The ${key} ${quote(value)}`;
    return [problem([listName, index, key], `${what} is used twice.`, 'Give each its own.')];
  });
}

function principalProblems(principals: unknown[]): Problem[] {
  const unset = principals.flatMap((principal, index) => {
    if (!isObject(principal) || !('token' in principal)) return [];
    if (principal.token !== undefined || principal.token_hash !== undefined) return [];
    const remedy = 'Set the environment variable that it comes from.';
    return [problem(['principals', index, 'token'], 'The token is undefined.', remedy)];
  });
  return [...unset, ...repeats(principals, 'principals', 'id'), ...repeats(principals, 'principals', 'token')];
}

/** No person may go by such an id, or the audit could not tell them apart. */
export function isProgram({ principals, policy }: Settings, id: string): boolean {
  const isListed = principals.some((each) => each.id === id && each.kind !== 'person');
  return isListed || RESERVED_IDS.includes(id) || Object.hasOwn(policy.agents, id);
}
