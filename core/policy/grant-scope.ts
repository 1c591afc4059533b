// Finds a scope that no call could ever meet. Where there is room for doubt, nothing is wrong.
import { problem, type Path, type Problem } from '../errors/problem.ts';
import { shapeOf, traitsOf } from '../tool/catalogue.ts';
import { follow } from '../tool/shape.ts';
import type { Facts, Tool } from '../tool/types.ts';
import { isJsonObject, type Json, type JsonObject } from '../values/json.ts';
import { fitsSubject, mildestFacts, rulesForAll, type Reach } from './grant-reach.ts';
import type { Match, Policy } from './schema.ts';
import { userSchema } from './user.ts';
import { judge, BLANK_STATE } from './verdict.ts';

const SUBJECT_KEYS = ['tools', 'effects', 'categories', 'users'] as const;

/** The keys of a scope that a call meets only by having a fact, and that fact. */
const NEEDED_FACTS = [
  ['paths', 'paths'],
  ['recipients', 'recipients'],
  ['amount_over', 'amount'],
  ['amount_up_to', 'amount'],
] as const;
const BOOLEAN_KEYS = ['external', 'shared', 'bulk', 'permanent', 'contractual', 'discloses_pii'] as const;

/** `example` holds the facts of the call with whose approval the grant is made, if it is. */
export async function whyNeverMet(
  policy: Policy,
  tool: Tool,
  { user, scope, example }: { user: string; scope: Match; example: Facts | undefined },
): Promise<Problem[]> {
  const reach = { tool: traitsOf(tool), user, scope };
  const problems = [
    ...SUBJECT_KEYS.filter((key) => !fitsSubject({ [key]: scope[key] }, reach)).map((key) =>
      problem(['scope', key], `This rules out every call of ${tool.name} for ${user}.`, 'Take it out of the scope.'),
    ),
    ...factProblems(tool, scope, example),
    ...(await parameterProblems(tool, scope.parameters ?? {}, [], ['scope', 'parameters'])),
  ];
  return problems.length > 0 ? problems : verdictProblems(policy, reach);
}

function factProblems(tool: Tool, scope: Match, example: Facts | undefined): Problem[] {
  const remedy = 'Take it out of the scope, and narrow by parameters.';
  const hasFacts = tool.facts !== undefined || tool.preview !== undefined;
  const problems = NEEDED_FACTS.flatMap(([key, fact]) => {
    if (scope[key] === undefined || (example ? example[fact] !== undefined : hasFacts)) return [];
    const whose = example ? `Such a call of ${tool.name}` : tool.name;
    return [problem(['scope', key], `${whose} tells policy of no ${fact}, so this would never match.`, remedy)];
  });
  for (const key of BOOLEAN_KEYS.filter((each) => scope[each] === true && !hasFacts)) {
    problems.push(problem(['scope', key], `${tool.name} gives policy no facts, so this would never match.`, remedy));
  }
  if (scope.paths?.every((glob) => /^\.\.(\/|$)/.test(glob))) {
    const message = "A grant never covers a path outside the pack's root.";
    problems.push(problem(['scope', 'paths'], message, 'Give globs relative to that root.'));
  }
  if (mildestFacts(scope).length === 0) {
    const message = 'No amount is both over amount_over and within amount_up_to.';
    problems.push(problem(['scope', 'amount_over'], message, 'Lower it, and give both in one currency.'));
  }
  return problems;
}

/** `within` is the place in the tool's input whose fields `wanted` names. */
async function parameterProblems(tool: Tool, wanted: JsonObject, within: string[], at: Path): Promise<Problem[]> {
  const shape = shapeOf(tool.input, 'input');
  const problems: Problem[] = [];
  for (const [name, value] of Object.entries(wanted)) {
    // A name with dots is a path, unless a field has that very name.
    const path = [...within, ...('type' in follow(shape, [...within, name]) ? [name] : name.split('.'))];
    const found = follow(shape, path);
    if ('message' in found) {
      problems.push(problem([...at, name], `The input of ${tool.name} ${found.message}.`, found.remedy));
    } else if (isJsonObject(value) && (found.type === 'object' || found.type === 'array')) {
      const inner = found.type === 'array' ? [...path, '0'] : path;
      problems.push(...(await parameterProblems(tool, value, inner, [...at, name])));
    } else if (found.type !== undefined) {
      // A list in a scope is also a choice of values, and a list in a call matches if each of its items does.
      const values = [value, ...(Array.isArray(value) ? value : [])].flatMap((each) => [each, [each]]);
      const objections = await Promise.all(values.map((each) => objectionAt(tool, path, each)));
      if (objections.includes(undefined)) continue;
      const message = `No call of ${tool.name} can have this value. ${objections[0]}.`;
      problems.push(problem([...at, name], message, 'Give a value that the tool takes, of the same type.'));
    }
  }
  return problems;
}

/** What the tool's input has against one value, whatever the other parameters are. */
async function objectionAt(tool: Tool, path: readonly string[], value: Json): Promise<string | undefined> {
  const input = path.reduceRight<Json>((inner, key) => (key === '0' ? [inner] : { [key]: inner }), value);
  const parsed = await tool.input.safeParseAsync(input).catch(() => undefined);
  // A tool's own refinement may answer otherwise tomorrow, and a scope does not fix the length of a list.
  return parsed?.error?.issues.find(
    (issue) =>
      issue.code !== 'custom' &&
      !('origin' in issue && issue.origin === 'array') &&
      path.every((key, depth) => String(issue.path[depth]) === key),
  )?.message;
}

function verdictProblems(policy: Policy, reach: Reach): Problem[] {
  const { tool, user, scope } = reach;
  const sure = { ...policy, rules: rulesForAll(policy, reach).map((rule) => ({ ...rule, match: {} })) };
  const ids = { task: 'any', session: 'any', user, requestedBy: user };
  const call = { ...ids, tool, parameters: {}, flags: [], agent: null, profile: userSchema.parse({}) };
  const verdicts = mildestFacts(scope).map((facts) =>
    judge(sure, { ...call, facts, floor: 1, level: 'default' }, BLANK_STATE),
  );
  const [first] = verdicts;
  if (!first || verdicts.some(({ outcome, tier }) => outcome !== 'deny' && tier < 4)) return [];
  const [fate, remedy] =
    first.outcome === 'deny'
      ? ['denied, which no grant overrides', 'Have the policy changed, or give another scope.']
      : ['tier 4, which no grant covers', 'Approve such calls one by one.'];
  return [problem(['scope'], `Every call of ${tool.name} in this scope is ${fate}. ${first.why.join(' ')}`, remedy)];
}
