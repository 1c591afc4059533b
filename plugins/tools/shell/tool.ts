import { z } from 'zod';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Tool, ToolContext } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { beforeEffect, requireUnchanged } from '../precondition.ts';
import type { Root } from '../root.ts';
import { runProgram, type Ran } from '../run-program.ts';
import { fill, inputOf, pathsOf, show, type ShellCommand, type Values } from './command.ts';
import type { Sandbox } from './sandbox.ts';

const MAX_OUTPUT_BYTES = 64 * 1024;
const MAX_STATE_BYTES = 16 * 1024 * 1024;

const output = z.object({ exit_code: z.int(), stdout: z.string(), stderr: z.string(), truncated: z.boolean() });
export type Result = z.output<typeof output>;

/** Empty once the command may have started. `state` is as the command left it. */
type Saved = { result?: Result; state?: string | null };

function failure(argv: string[], { code, stdout, stderr }: Ran): string {
  const said = [stdout, stderr].map((text) => text.trim().slice(-2000)).filter(Boolean);
  return [`${show(argv)} ${code === null ? 'was killed' : `exited with code ${code}`}.`, ...said].join('\n');
}

export function commandTool(name: string, command: ShellCommand, root: Root, sandbox: Sandbox): Tool {
  const { description, effect, timeout, undo, successCodes = [0], notAppliedCodes = [] } = command;
  const argvOf = (template: string[], values: Values): string[] => fill(template, command, values, root);

  function run(argv: string[], { signal }: ToolContext, maxBytes = MAX_OUTPUT_BYTES): Promise<Ran> {
    const { PATH, HOME, LANG, TMPDIR } = process.env;
    return runProgram(argv, {
      cwd: root.folder(),
      env: { PATH, HOME, LANG, TMPDIR, ...command.env },
      signal,
      maxBytes,
    });
  }

  const resultOf = ({ code, ...streams }: Ran): Result | undefined =>
    code !== null && successCodes.includes(code) ? { exit_code: code, ...streams } : undefined;

  /** The exit code is part of the state, since "no such thing" is often said that way. */
  async function stateOf(values: Values, context: ToolContext): Promise<string | null> {
    if (!command.state) return null;
    const argv = argvOf(command.state, values);
    const { code, stdout, truncated } = await run(argv, context, MAX_STATE_BYTES);
    if (truncated || code === null) throw new Error(`${show(argv)} was killed, or printed over 16 MiB.`);
    return hashJson([code, stdout]);
  }

  const common = {
    name,
    description,
    effect,
    timeout,
    input: inputOf(command),
    output,
    facts: (values: Values) => ({ paths: pathsOf(command, values, root) }),
  };
  const summaryOf = (values: Values): string => `${description}: ${show(argvOf(command.run, values))}`;

  const reading = (): Tool =>
    defineTool({
      ...common,
      check() {
        if (sandbox.works()) return;
        throw new Error(
          'The sandbox is off or does not work, so each call needs a confirmation. Install bubblewrap, and allow user namespaces.',
        );
      },
      tier: () => (sandbox.works() || command.tier === 4 ? (command.tier ?? 1) : 3),
      preview: (values) => ({
        summary: summaryOf(values),
        ...(!sandbox.works() && { consequence: 'There is no sandbox, so it can change files and use the network' }),
        precondition: { sandboxed: sandbox.works() },
      }),
      async apply(values, context) {
        // The tier may have been worked out on another worker.
        requireUnchanged(context, { sandboxed: sandbox.works() }, 'The sandbox');
        const argv = argvOf(command.run, values);
        const ran = await run(sandbox.works() ? await sandbox.wrap(argv) : argv, context);
        // Bubblewrap's own failures exit with 1, which for a program such as grep is a success.
        if (ran.code === 1 && ran.stderr.startsWith('bwrap: ')) {
          const remedy = 'Install it, or add its folder to `readable`.';
          throw new NotApplied(`${argv[0]} did not start in the sandbox (${ran.stderr.trim()}). ${remedy}`);
        }
        const result = resultOf(ran);
        if (!result) throw new NotApplied(failure(argv, ran));
        return result;
      },
    });

  /** An exit code alone does not prove that a command which failed half-way left nothing behind. */
  async function change(
    template: string[],
    values: Values,
    context: ToolContext,
    before: string | null,
  ): Promise<Result> {
    const argv = argvOf(template, values);
    const ran = await run(argv, context);
    const result = resultOf(ran);
    if (result) return result;
    const promised = ran.code !== null && notAppliedCodes.includes(ran.code);
    if (promised || (before !== null && before === (await stateOf(values, context).catch(() => null)))) {
      throw new NotApplied(failure(argv, ran));
    }
    throw new Error(`${failure(argv, ran)}\nIt may have done part of its work.`);
  }

  const changing = (): Tool =>
    defineTool({
      ...common,
      tier: command.tier,
      preview: async (values, context) => ({
        summary: summaryOf(values),
        consequence: `It runs in ${root.folder()}, with no sandbox`,
        ...(undo && { undo: `Runs ${show(argvOf(undo, values))}` }),
        precondition: await stateOf(values, context),
      }),
      async apply(values, context) {
        const before = await beforeEffect(() => stateOf(values, context));
        requireUnchanged(context, before, 'The state');
        await context.save({});
        const result = await change(command.run, values, context, before);
        await context.save({ result, state: await stateOf(values, context).catch(() => null) });
        return result;
      },
      ...(undo && {
        async undo(values: Values, _result: unknown, context: ToolContext) {
          const { state = null } = (context.saved ?? {}) as Saved;
          const now = await beforeEffect(() => stateOf(values, context));
          if (now !== state) {
            const why = state === null ? 'was not recorded after the command' : 'has changed since the command ran';
            throw new NotApplied(`The state ${why}, so nothing was undone. Check it, and take it back by hand.`);
          }
          await change(undo, values, context, now);
        },
      }),
      reconcile(_values, { saved }) {
        if (!saved) return { outcome: 'absent' };
        const { result } = saved as Saved;
        return result ? { outcome: 'applied', result } : { outcome: 'unsure' };
      },
    });

  return effect === 'read' ? reading() : changing();
}
