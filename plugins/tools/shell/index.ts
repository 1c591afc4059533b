import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { rootOf, rootShape, type RootOptions } from '../root.ts';
import { commandSchema, type ShellCommand } from './command.ts';
import { sandboxOf } from './sandbox.ts';
import { commandTool } from './tool.ts';

export type { ShellCommand };

export interface ShellOptions extends RootOptions {
  /** Each becomes a tool: `lint` becomes `shell.lint`. */
  commands: Record<string, ShellCommand>;
  /** The path of bubblewrap, or false for no sandbox. Default: `bwrap` on PATH. */
  sandbox?: string | false;
  /** What a sandboxed command may read besides the root and the system's programs, such as a toolchain in /opt. */
  readable?: string[];
  /** What the tools' names begin with. Default `shell`. */
  name?: string;
}

const optionsSchema = strictObject({
  ...rootShape,
  commands: z.record(z.string(), commandSchema),
  sandbox: z.union([z.string().min(1), z.literal(false)]).default('bwrap'),
  readable: z.array(z.string().min(1)).default([]),
  name: z.string().default('shell'),
});

/** A tool for each declared command. They run in the root, and never through a shell. */
export function shell(options: ShellOptions): Tool[] {
  const checked = orRefuse(check(optionsSchema, options), 'invalid_config', 'The shell pack');
  const root = rootOf(checked);
  const sandbox = sandboxOf(root, checked.sandbox, checked.readable);
  return Object.entries(checked.commands).map(([name, command]) =>
    commandTool(`${checked.name}.${name}`, command, root, sandbox),
  );
}
