import { BelayerError, refusal } from '../errors/refusal.ts';
import type { Tool } from './types.ts';

/** A pack whose tools are not known yet, because the service that describes them does not answer. */
export interface AbsentPack {
  /** How a message names it, such as `The MCP server fs`. */
  subject: string;
  /** What its tools' names begin with, such as `fs.`. */
  prefix: string;
  /** What the config says of some of its tools. Their limits and masks hold while the pack is absent. */
  declared: readonly Pick<Tool, 'name' | 'rateLimit' | 'sensitive'>[];
  /** The longest that a call of any of its tools may take. */
  timeoutMs: number;
  /** Tries again. It rejects with `PackAbsent` while the service still does not answer. */
  load(): Promise<readonly Tool[]>;
  /** Ends a try that is under way. */
  close(): Promise<void>;
}

/** A pack's promise rejects with this to let Belayer start without the pack. */
export class PackAbsent extends BelayerError {
  readonly absentPack: AbsentPack;

  constructor(pack: AbsentPack, cause: string, remedy: string) {
    super(refusal('unavailable', `${pack.subject} ${cause}`, remedy));
    this.absentPack = pack;
  }
}

/** By shape, since the config may have a copy of the class of its own. */
export function isPackAbsent(error: unknown): error is PackAbsent {
  return error instanceof Error && 'absentPack' in error;
}
