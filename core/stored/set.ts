// What the ledger stores about a set, beside its steps.
import type { Json } from '../values/json.ts';
import type { StoredMoney } from './call.ts';

/** What a set's list gave for one item. The item's first step holds it. */
export interface ListEntry {
  key: string;
  value: Json;
  /** The untrusted tool from whose result it came. */
  taintedBy: string | null;
  isLeftOut: boolean;
  leftOutBy?: string | undefined;
}

/** What a set keeps of its latest review. In a task's history, any step that had a call keeps its amount in this way. */
export interface Reviewed {
  /** What its calls come to, in each currency. */
  amounts: StoredMoney[];
  /** The items that had passed before. The set widens with those that pass after. */
  passedBefore: number;
  /** The breakers that have counted its approval as a call. */
  countedBy: string[];
}
