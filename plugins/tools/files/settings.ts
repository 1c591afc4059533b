import type { Root } from '../root.ts';

export interface Settings<Name extends string = string> {
  /** What the tools' names begin with. */
  name: Name;
  root: Root;
  untrusted: boolean;
  encoding: string | undefined;
}
