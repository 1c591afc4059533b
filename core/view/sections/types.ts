// A request as a list of sections. They settle what is shown, in which order and under which label, and a renderer only
// how each looks. Every renderer has a case for every kind, so a new kind does not compile until all of them show it.
//
// Text in a section is anybody's, and is not yet made safe for any medium. Whatever takes reading a large value is
// behind a function, so that a notice can walk the list inside a transaction.
import type { Difference, RequestItem } from '../../api/requests.ts';
import type { SetReview } from '../../api/sets.ts';
import type { StepView } from '../../api/steps.ts';
import type { Form } from '../../tool/form.ts';
import type { JsonObject } from '../../values/json.ts';

export interface FactLine {
  text: string;
  /** A time that goes before the text, which each medium writes in its own way. */
  at?: string;
  /** The id of the task that the text names. */
  task?: string;
  isGrave?: boolean;
}

export interface Fact {
  label: string;
  /** Never empty. */
  entries: FactLine[];
}

/** Something that a yes puts at stake. */
export interface Stake {
  about: 'amount' | 'consequence' | 'undo' | 'window';
  label: string;
  text: string;
  isGrave?: boolean;
}

export interface Option {
  label: string;
  /** What the option holds apart from its label. All of it is passed on to later steps. */
  rest: string;
  isDefault: boolean;
}

export interface PlanStep extends Pick<RequestItem, 'step' | 'position' | 'tool' | 'tier' | 'summary' | 'amount'> {
  /** Null where the review has no terms, as once it is erased. */
  effect: StepView['effect'] | 'question' | 'wait' | null;
  /** Set for a step that has run already, under a plan that this one replaces. */
  status: StepView['status'] | null;
  /** Who must agree to it, if it is still to come. */
  gate: Gate | null;
  /** It has run, changes nothing or is asked about at its turn, so `details` may be folded away or cut short. */
  isBrief: boolean;
  /** Never folded away. */
  notes: Section[];
  details: () => Section[];
}

export interface Gate {
  /** The tier can still rise, once the step's values are known. */
  isFloor: boolean;
  words: string;
}

export interface PlanInFull {
  steps: PlanStep[];
  totals: Fact[];
}

export type Details = RequestItem['details'];

/** The exact content of a call. */
export type Content =
  | { kind: 'message'; label: string; headers: Details; body: string; rest: Details }
  /** With `isAside` they are not part of the call, so even a medium with no captions must give their label. */
  | { kind: 'details'; label: string; details: Details; isAside?: true }
  | { kind: 'diff'; label: string; diff: string }
  | {
      kind: 'parameters';
      label: string;
      parameters: JsonObject;
      /** Says when these steps' results will be known. Where it is null, `$ref` and `$text` are data like any other. */
      knownAfter: ((steps: string[]) => string) | null;
    };

export type Section =
  | Content
  /** `place` is set for a request about one step. */
  | { kind: 'heading'; id: string; title: string; summary: string; owners: string; place: string | null }
  /** Alarms, or else flags that only give context. */
  | { kind: 'flags'; label: string; flags: StepView['flags']; isAlarm: boolean }
  /** News that must be read before the rest. */
  | { kind: 'alert'; label: string; lines: string[]; isTrouble: boolean }
  | { kind: 'note'; label: string; text: string; isGrave: boolean }
  | { kind: 'options'; label: string; options: () => Option[] }
  /** The fields that an answer has. */
  | { kind: 'form'; label: string; form: () => Form }
  | { kind: 'difference'; label: string; difference: Difference }
  | { kind: 'plan'; plan: () => PlanInFull }
  | { kind: 'stakes'; stakes: Stake[] }
  /** `caption` tells the calls of a batch apart. */
  | { kind: 'call'; caption: { summary: string; place: string } | null; sections: () => Section[] }
  /** A set's items. `odd` names the first few that stand out, of which there are `more`. All are paged, by `request`. */
  | {
      kind: 'items';
      request: string;
      label: string;
      odd: SetReview['odd'];
      more: number;
      example: { label: string; sections: () => Section[] } | null;
    }
  | { kind: 'facts'; facts: Fact[] }
  /** What the user asked for. */
  | { kind: 'instruction'; label: string; text: string }
  /** The requester's own words, which nobody has checked. */
  | { kind: 'reason'; label: string; text: string }
  /** The facts of the request itself, which a wide page sets beside the rest. */
  | { kind: 'about'; facts: Fact[] }
  /** The last section of an open request. */
  | { kind: 'prompt'; actions: string[]; phrase: string | null; advice: string | null }
  /** The last section of any other. */
  | { kind: 'outcome'; title: string; facts: Fact[] };
