import type { Command } from 'commander';
import type { Globals } from '../../options/command.ts';
import { runDemo } from './run.ts';

export function demo(this: Command, { json, data }: Globals): Promise<number> {
  return runDemo({ json, data: this.getOptionValueSourceWithGlobals('data') === 'cli' ? data : undefined });
}
