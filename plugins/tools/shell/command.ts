import { basename } from 'node:path';
import { z } from 'zod';
import { quote, strictObject, suggest } from '../../../core/errors/problem.ts';
import { tierSchema } from '../../../core/tool/define.ts';
import { EFFECTS, type Effect, type Tier } from '../../../core/tool/types.ts';
import { durationTextSchema } from '../../../core/values/duration.ts';
import { isObject } from '../../../core/values/json.ts';
import { pathSchema, type Root } from '../root.ts';

export interface ShellCommand {
  description: string;
  effect: Effect;
  /** The program and its arguments. `{{name}}` stands for a parameter, and never becomes a second argument. */
  run: string[];
  /** A zod schema for each parameter, or `'path'` for a path inside the root. */
  parameters?: Record<string, z.ZodType | 'path'>;
  /** Takes it back. Required for a `write`. */
  undo?: string[];
  /** Prints what `run` changes, and changes nothing. It makes the precondition, and guards the undo. */
  state?: string[];
  /** Default `[0]`. */
  successCodes?: number[];
  /** Exit codes by which the program promises that it changed nothing. */
  notAppliedCodes?: number[];
  /** Added to `PATH`, `HOME`, `LANG` and `TMPDIR`. Nothing else is inherited. */
  env?: Record<string, string | undefined>;
  /** A floor. */
  tier?: Tier;
  /** Default `30s`. */
  timeout?: string;
}

type Shape<Parameters> = {
  -readonly [Name in keyof Parameters]: Parameters[Name] extends z.ZodType ? Parameters[Name] : z.ZodString;
};

/** The type of what `inputOf` gives, from that of a command's `parameters`. */
export type InputOf<Parameters> = string extends keyof Parameters ? z.ZodType : z.ZodObject<Shape<Parameters>>;

export type Values = Record<string, unknown>;

const SLOT = /\{\{(\w+)\}\}/g;
const SHELL = /^(ba|da|z|k|c|tc|fi|a)?sh$/;

const slotsOf = (word: string): string[] => [...word.matchAll(SLOT)].map(([, name = '']) => name);
const templatesOf = ({ run, undo = [], state = [] }: ShellCommand): [string, string[]][] =>
  Object.entries({ run, undo, state });

const words = z
  .array(z.string(), { error: 'A list is needed here, since no shell splits it.\nWrite one such as ["npm", "test"].' })
  .min(1, 'There is no program.\nWrite a list such as ["npm", "test"].');
const parameter = z.custom<z.ZodType | 'path'>((value) => value === 'path' || (isObject(value) && '_zod' in value), {
  error: 'This is not a type.\nGive a zod schema, or "path".',
});

export const commandSchema: z.ZodType<ShellCommand> = strictObject({
  description: z.string().min(1),
  effect: z.enum(EFFECTS),
  run: words,
  parameters: z.record(z.string(), parameter).optional(),
  undo: words.optional(),
  state: words.optional(),
  successCodes: z.array(z.int()).min(1).optional(),
  notAppliedCodes: z.array(z.int()).optional(),
  env: z.record(z.string(), z.string().optional()).optional(),
  tier: tierSchema.optional(),
  timeout: durationTextSchema.optional(),
}).superRefine((command, context) => {
  const known = Object.keys(command.parameters ?? {});
  for (const field of ['undo', 'state'] as const) {
    if (command.effect !== 'read' || !command[field]) continue;
    context.addIssue({ code: 'custom', path: [field], message: 'A read changes nothing.\nRemove this field.' });
  }
  for (const [field, template] of templatesOf(command)) {
    for (const [i, word] of template.entries()) {
      const fault = (message: string): void => context.addIssue({ code: 'custom', path: [field, i], message });
      const isScript = /^-\w*c$/.test(template[i - 1] ?? '') && template.some((each) => SHELL.test(basename(each)));
      for (const name of slotsOf(word)) {
        if (!known.includes(name))
          fault(`There is no parameter ${quote(name)}.\n${suggest(name, known, 'parameters')}`);
        else if (i === 0) fault('A parameter cannot choose the program.\nDeclare a command for each program.');
        else if (isScript) fault('A shell would run this parameter as code.\nPass it after the script, and use "$1".');
      }
    }
  }
});

/** Whether the parameter starts an argument that the program may still read as an option. */
function couldBeOption(command: ShellCommand, name: string): boolean {
  return templatesOf(command).some(([, template]) =>
    template
      .slice(0, template.includes('--') ? template.indexOf('--') : undefined)
      // An earlier parameter in the same word may be empty.
      .some((word) => slotsOf(/^-*(\{\{\w+\}\})*/.exec(word)?.[0] ?? '').includes(name)),
  );
}

export function inputOf(command: ShellCommand): z.ZodType<Values> {
  const types = Object.entries(command.parameters ?? {});
  const shape = Object.fromEntries(types.map(([name, type]) => [name, type === 'path' ? pathSchema : type]));
  return strictObject(shape).superRefine((values, context) => {
    for (const [name, type] of types) {
      const fault = (message: string): void => context.addIssue({ code: 'custom', path: [name], message });
      for (const value of [values[name] ?? []].flat()) {
        if (typeof value === 'object' || textOf(value).includes('\0')) {
          fault('This cannot be an argument.\nGive text with no NUL, a number, true or false.');
        } else if (type !== 'path' && textOf(value).startsWith('-') && couldBeOption(command, name)) {
          fault('The program would take this for an option.\nGive a value that does not start with "-".');
        }
      }
    }
  });
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export function pathsOf({ parameters = {} }: ShellCommand, values: Values, root: Root): string[] {
  return Object.keys(parameters).flatMap((name) =>
    parameters[name] === 'path' ? root.locate(textOf(values[name])).path : [],
  );
}

/** A word is left out if its parameter is, and repeated for each item of a list. */
export function fill(template: string[], command: ShellCommand, values: Values, root: Root): string[] {
  const textsOf = (name: string): string[] =>
    command.parameters?.[name] === 'path'
      ? [`./${root.locate(textOf(values[name])).path}`]
      : [values[name] ?? []].flat().map(textOf);
  return template.flatMap((word) =>
    word
      .split(SLOT)
      .reduce(
        (starts, piece, i) => starts.flatMap((start) => (i % 2 ? textsOf(piece) : [piece]).map((text) => start + text)),
        [''],
      ),
  );
}

/** For people to read: quoted so that it is plain where each argument ends. */
export function show(argv: string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
