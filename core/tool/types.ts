import type { z } from 'zod';
import type { Json } from '../values/json.ts';
import type { Money } from '../values/money.ts';
import type { Accepted } from './accepted.ts';

export const EFFECTS = ['read', 'draft', 'write', 'irreversible'] as const;
/** What remains if the call was a mistake. */
export type Effect = (typeof EFFECTS)[number];

/** Who must agree: 1 nobody, 2 silence, 3 a yes, 4 a typed phrase. */
export type Tier = 1 | 2 | 3 | 4;

type Awaitable<T> = T | Promise<T>;

/** What policy may know about one call. */
export interface Facts {
  amount?: Money;
  /** What such a call normally costs. */
  usualAmount?: Money;
  /** Whom or what the call is about, such as a customer. */
  subject?: string;
  recipients?: string[];
  paths?: string[];
  /** The people whose approval a rule with `owners: true` needs. Only a preview may give them, from a look-up. */
  owners?: string[];
  /** It reaches another person or is published, or calls such a thing off. */
  external?: boolean;
  shared?: boolean;
  /** It goes to a list address. */
  bulk?: boolean;
  permanent?: boolean;
  contractual?: boolean;
  disclosesPii?: boolean;
}

/** A reason for the approver to look twice. */
export interface Flag {
  code: string;
  message: string;
}

/** A dry run, as the approver will see it. */
export interface Preview {
  /** The action in one line of plain words. */
  summary: string;
  consequence?: string;
  /** The exact content, as lines, as labelled values, or as an object of labels. */
  details?: (string | { label: string; value: Json })[] | Record<string, Json | undefined>;
  /** A unified diff. */
  diff?: string;
  /** How it would be taken back. */
  undo?: string;
  flags?: (Flag | string)[];
  /** A hash, an ETag or a price. If it differs just before the call, a person is asked again. */
  precondition?: Json;
  /** What the approver of a tier-4 call with no amount types, such as whom it deletes. Default: the tool's name. */
  phrase?: string;
  /** Facts that needed a look-up. */
  facts?: Facts;
}

/** A task that starts later, such as revoking a permission that was given for an hour. */
export interface FollowUp {
  /** A duration, counted from the call. */
  after: string;
  tool: string;
  parameters: Record<string, unknown>;
}

type LogMethod = (fieldsOrMessage: object | string, message?: string) => void;
export type Log = Record<'debug' | 'info' | 'warn' | 'error', LogMethod>;

export interface ToolContext {
  task: string;
  step: string;
  user: string;
  session: string;
  /** The same through every crash and automatic retry. It differs for the undo, and after a person's retry. */
  idempotencyKey: string;
  /** Aborts at the tool's timeout. */
  signal: AbortSignal;
  /** From the preview that was approved. */
  precondition: Json | undefined;
  /** Carries the task and step ids. Keep parameters and results out of it. */
  log: Log;
  /** Durably stores what `undo` or `reconcile` will need. Await it in `apply`, before making the effect. */
  save(data: Json): Promise<void>;
  saved: Json | undefined;
  /** Whether this is about the call or its undo. `reconcile` is asked about an undo only if that was accepted. */
  phase?: 'apply' | 'undo';
  /** For `reconcile`: what the call gave to `accepted`. Undefined if its worker died before it returned. */
  handle?: Json | undefined;
  /** A POST to this address has `reconcile` asked at once. It belongs to this attempt. Undefined in a preview, and if the worker has no public URL. */
  callbackUrl?: string | undefined;
  /** For `reconcile`: that POST, with header names in lower case. Anyone who has the address can send one. */
  callback?: { headers: Record<string, string>; body: string } | undefined;
}

export type Reconciled<Result> =
  | { outcome: 'applied'; result?: Result }
  | { outcome: 'absent' | 'unsure' }
  /** The provider has the call, and has not finished it. `askAgainIn` is a duration, in place of the tool's usual pause. */
  | { outcome: 'pending'; askAgainIn?: string }
  /** It has ended with no effect. */
  | { outcome: 'failed'; message: string }
  /** It is over, and the provider will never say with what effect. A person is asked without more polling. */
  | { outcome: 'unknown'; message: string };

/**
 * `Input` is what its functions get, and `Result` is what `apply` returns. The rest are for typed callers: `Given` is
 * what the `input` schema takes, before defaults and transforms, and `Output` is what the `output` schema describes.
 *
 * Functions are declared as methods so that a tool with any input fits in a `Tool[]`.
 */
export interface Tool<
  Input = unknown,
  Result = unknown,
  Name extends string = string,
  Given = unknown,
  Output = unknown,
> {
  /** Such as `orders.refund`. */
  name: Name;
  description: string;
  effect: Effect;
  input: z.ZodType<Input, Given>;
  /** Lets references to the result be checked before anything runs. */
  output?: z.ZodType<Output>;
  /** A floor. Default: the lowest tier of the effect. */
  tier?: Tier | { of(parameters: Input): Tier }['of'];
  facts?(parameters: Input): Facts;
  /** Must change nothing. Default: the description and the parameters. */
  preview?(parameters: Input, context: ToolContext): Awaitable<Preview>;
  /** Returns JSON, or `accepted(handle)`. Throw `NotApplied` only when certainly nothing happened. */
  apply(parameters: Input, context: ToolContext): Awaitable<Result | Accepted>;
  /** Required for a `write`. `result` is null if the step was settled as done without one. */
  undo?(parameters: Input, result: NoInfer<Result>, context: ToolContext): unknown;
  /** Asks the provider what came of a call that was accepted, or whose outcome is unknown. */
  reconcile?(parameters: Input, context: ToolContext): Awaitable<Reconciled<NoInfer<Result>>>;
  /** Shown in the preview, scheduled once the step is done, and cancelled by its undo. */
  followUp?(parameters: Input): FollowUp | undefined;
  /** Default `30s`, or `60s` in the category `booking`. */
  timeout?: string;
  /** How long after its deadline a call could still land. Default `1m`. */
  settleAfter?: string;
  /** How often `reconcile` is asked about an accepted call. Default: backing off from `1s` to `1m`. */
  pollEvery?: string;
  /** After this an accepted call's outcome is unknown, and a person is asked. Default `1h`. */
  finishWithin?: string;
  /** How many of its calls one worker makes at once. Default: a quarter of the worker's slots. */
  concurrency?: number;
  /** Default: the policy's `cancel_window`. */
  cancelWindow?: string;
  /** A repeat under the same idempotency key is harmless. Default false. */
  idempotent?: boolean;
  /** Outsiders can write its output. Default false. */
  untrusted?: boolean;
  /** The hosts that it is meant to reach, such as `api.example.com` or `*.example.com`. A link to one is never flagged. */
  hosts?: string[];
  /** Names of fields to mask. */
  sensitive?: string[];
  /** A typical cost for the catalogue, such as `0.01 USD`. */
  costEstimate?: string;
  category?: string;
  /** A connection that the user must have. */
  service?: string;
  /** For each user. */
  rateLimit?: { max: number; per: string };
  /** Change it when what the tool does changes: approvals given under another version are asked for again. */
  version?: string;
  /** For `belayer doctor`. Throws if something that the tool needs is missing, saying what. Must change nothing. */
  check?(): unknown;
  /** Called when Belayer stops, to end the connections and processes that the tool holds. */
  close?(): unknown;
}

/**
 * A tool as its callers know it: by its name, the type of its `input` schema, and its result. Being conditional, it
 * shows in messages and declaration files as a `Tool`, without the schema's long type.
 */
export type ToolOf<Name extends string, Schema extends z.ZodType, Result> = Schema extends unknown
  ? Tool<unknown, Result, Name, z.input<Schema>>
  : never;

/** A list of tools whose types are known. It is a `Tool[]` as well, so that any other tool can be added to it. */
export type Pack<Tools extends Tool> = Tools[] & Tool[];
