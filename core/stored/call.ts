// What a step keeps of its tool and of its call.
import type { Json, JsonObject } from '../values/json.ts';

/** Who must agree: 1 nobody, 2 silence, 3 a yes, 4 a typed phrase. */
export type StoredTier = 1 | 2 | 3 | 4;

export interface StoredFlag {
  code: string;
  message: string;
}

export interface StoredMoney {
  minor: number;
  currency: string;
}

/** `Facts` in core/tool/types.ts says what each of these means. */
export interface StoredFacts {
  amount?: StoredMoney;
  usualAmount?: StoredMoney;
  subject?: string;
  recipients?: string[];
  owners?: string[];
  paths?: string[];
  external?: boolean;
  shared?: boolean;
  bulk?: boolean;
  permanent?: boolean;
  contractual?: boolean;
  disclosesPii?: boolean;
}

/** A tool's definition as data, which a step keeps so that a transition never needs the tool's code. */
export interface Traits {
  name: string;
  description: string;
  effect: 'read' | 'draft' | 'write' | 'irreversible';
  /** The lowest tier that a call can have. */
  tier: StoredTier;
  category: string | null;
  service: string | null;
  undoable: boolean;
  previews: boolean;
  reconciles: boolean;
  idempotent: boolean;
  untrusted: boolean;
  hosts?: string[] | undefined;
  sensitive: string[];
  timeoutMs: number;
  settleMs: number;
  cancelWindowMs: number | null;
  /** For a call that is accepted and finishes later. A tool that leaves them to their defaults has neither. */
  pollMs?: number | undefined;
  finishMs?: number | undefined;
  /** Changes when the description, the effect, the input's fields or the version does. */
  definition: string;
}

/** A call with its real values, as the tool describes it. */
export interface Described {
  parameters: JsonObject;
  facts: StoredFacts;
  floor: StoredTier;
  summary: string;
  consequence: string | null;
  details: { label: string; value: string }[];
  diff: string | null;
  undo: string | null;
  flags: StoredFlag[];
  precondition?: Json;
  phrase?: string | undefined;
  followUp: { after: number; tool: string; parameters: JsonObject } | null;
}

/** A described call, with where its values came from. */
export interface StepCall extends Described {
  /** For the audit and the digest. Sensitive values went into it as keyed hashes. */
  hash: string;
  /** Sensitive values, its own and those that references brought in, to be masked wherever they turn up. */
  secrets: string[];
  /** Values that a person chose or typed. */
  picked: string[];
  /** Values that references brought in from an untrusted tool. */
  tainted: { tool: string; value: string }[];
  followUp: { after: number; tool: string; parameters: JsonObject; traits: Traits } | null;
}
