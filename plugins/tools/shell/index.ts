import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Pack, ToolOf } from '../../../core/tool/types.ts';
import { rootOf, rootShape, type RootOptions } from '../root.ts';
import { commandSchema, type InputOf, type ShellCommand } from './command.ts';
import { sandboxOf } from './sandbox.ts';
import { commandTool, type Result } from './tool.ts';

export type { ShellCommand };

/** Each command's `parameters`, by its name. */
type AnyParameters = Record<string, ShellCommand['parameters']>;

export interface ShellOptions<Name extends string = string, Declared = AnyParameters> extends RootOptions {
  /** Each becomes a tool: `lint` becomes `shell.lint`. */
  commands: { [Key in keyof Declared]: ShellCommand & { parameters?: Declared[Key] } };
  /** The path of bubblewrap, or false for no sandbox. Default: `bwrap` on PATH. */
  sandbox?: string | false;
  /** What a sandboxed command may read besides the root and the system's programs, such as a toolchain in /opt. */
  readable?: string[];
  /** What the tools' names begin with. Default `shell`. */
  name?: Name;
}

const optionsSchema = strictObject({
  ...rootShape,
  commands: z.record(z.string(), commandSchema),
  sandbox: z.union([z.string().min(1), z.literal(false)]).default('bwrap'),
  readable: z.array(z.string().min(1)).default([]),
  name: z.string().default('shell'),
});

type ShellTool<Name extends string, Declared> = {
  [Key in keyof Declared & string]: ToolOf<`${Name}.${Key}`, InputOf<NonNullable<Declared[Key]>>, Result>;
}[keyof Declared & string];

/** A tool for each declared command. They run in the root, and never through a shell. */
export function shell<Name extends string = 'shell', Declared = AnyParameters>(
  options: ShellOptions<Name, Declared>,
): Pack<ShellTool<Name, Declared>> {
  const checked = orRefuse(check(optionsSchema, options), 'invalid_config', 'The shell pack');
  const root = rootOf(checked);
  const sandbox = sandboxOf(root, checked.sandbox, checked.readable);
  return Object.entries(checked.commands).map(([name, command]) =>
    commandTool(`${checked.name}.${name}`, command, root, sandbox),
  ) as Pack<ShellTool<Name, Declared>>;
}
