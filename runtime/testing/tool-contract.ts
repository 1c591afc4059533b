import { AssertionError } from 'node:assert';
import { inspect } from 'node:util';
import { CHECKS, type ToolCase } from './tool-checks.ts';

function explain(error: unknown): string {
  if (!(error instanceof AssertionError)) return String(error);
  const [message = ''] = error.message.split('\n');
  if (error.operator !== 'deepStrictEqual') return message;
  const show = (value: unknown): string => inspect(value, { depth: 6 }).replaceAll('\n', '\n    ');
  return `${message}\n    expected ${show(error.expected)}\n    found ${show(error.actual)}`;
}

/**
 * Runs every check that suits the tool, each on a fresh case from `setUp`. Gives their names,
 * or throws one error that lists all that failed.
 */
export async function checkTool(setUp: () => ToolCase | Promise<ToolCase>): Promise<string[]> {
  const first = await setUp();
  const checks = CHECKS.filter((each) => each.suits(first));
  const failures = new Map<string, unknown>();
  for (const each of checks) {
    const subject = each === checks[0] ? first : await setUp();
    // A copy, since `observe` may hand over the very object that the tool goes on to change.
    const look = async (): Promise<unknown> => structuredClone(await subject.observe());
    await each.run(subject, look, await look()).catch((error: unknown) => failures.set(each.name, error));
  }
  if (failures.size === 0) return checks.map((each) => each.name);
  const lines = [...failures].map(([name, error]) => `  ${name}: ${explain(error)}`);
  throw new Error([`${first.tool.name} breaks the tool contract.`, ...lines].join('\n'), {
    cause: [...failures.values()][0],
  });
}
