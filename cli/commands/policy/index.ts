import { Option } from 'commander';
import { orRefuse } from '../../../core/errors/refusal.ts';
import { levelSchema, type Level } from '../../../core/policy/user.ts';
import { asText } from '../../../core/values/json.ts';
import { visibleLine } from '../../../core/values/visible.ts';
import { offlineSettings } from '../../connect/offline.ts';
import { act, command, repeated, type Globals } from '../../options/command.ts';
import { readDataFile, type DataFile } from '../../options/data-file.ts';
import { objectOption, parametersFrom } from '../../options/patch.ts';
import { EXIT } from '../../process/exit.ts';
import { show } from '../../process/output.ts';
import { explanationLines } from '../../render/explanation.ts';
import { blocks, para, type Line } from '../../render/layout.ts';
import { bold, dim, green, red } from '../../render/paint.ts';
import type { TestResult } from './tests.ts';

interface ExplainOptions extends Globals {
  parameters?: string;
  user?: string;
  agent?: string;
  confirmationLevel?: Level;
  flag?: string[];
}

const explain = command('explain', {
  summary: 'Show the verdict on one call, and the rules behind it',
  more: "Only the tool's preview runs.",
  examples: ['policy explain orders.refund order=O1 cents=48000 --agent support-bot'],
})
  .argument('<tool>', "the tool's name")
  .argument('[values...]', 'NAME=VALUE: text where the tool takes text, and otherwise JSON')
  .option('--parameters <json>', 'the parameters as one JSON object')
  .option('--user <user>', 'whom the call is for')
  .option('--agent <agent>', 'the agent that makes it')
  .addOption(new Option('--confirmation-level <level>', "instead of the user's own").choices(levelSchema.options))
  .option('--flag <code>', 'suppose a flag, such as repeat; may be repeated', repeated)
  .action(
    act(async (options: ExplainOptions, tool: string, values: string[]) => {
      const settings = await offlineSettings(options);
      const [{ explainCall }, { shapeOf }] = await Promise.all([
        import('../../../core/view/explanation.ts'),
        import('../../../core/tool/catalogue.ts'),
      ]);
      const known = settings.catalogue.get(tool);
      const given = objectOption('--parameters', options.parameters);
      const checked = await explainCall(settings, {
        tool,
        parameters: parametersFrom(values, known ? shapeOf(known.input, 'input') : {}, given),
        user: options.user,
        agent: options.agent,
        confirmation_level: options.confirmationLevel,
        flags: options.flag?.map((code) => ({ code, message: 'Supposed with --flag.' })),
      });
      const verdict = orRefuse(checked, 'invalid_parameters', 'The call');
      show(options, verdict, () => explanationLines(tool, verdict));
    }),
  );

function resultLines({ name, mismatches, verdict }: TestResult, file: DataFile): Line[] {
  if (mismatches.length === 0) return [para(visibleLine(name), `${green('✓')} `)];
  return [
    para(bold(visibleLine(name)), `${red('✗')} `),
    ...mismatches.map(({ path, field, expected, actual }) =>
      para(
        visibleLine(`${file.addressOf(path)}: Expected ${field} ${asText(expected)}, but got ${asText(actual)}.`),
        '  ',
      ),
    ),
    ...verdict.why.map((why) => para(dim(visibleLine(why)), '    ')),
  ];
}

const test = command('test', {
  summary: 'Check a file of calls against the verdicts that they should get',
  more: 'Each entry of its list "tests" has a name, a call { tool, parameters, user, agent } and expect { outcome, tier, rules, flags }. Exits 5 if any differs.',
  examples: ['policy test policy.test.yaml'],
})
  .argument('<file>', 'YAML or JSON, or - for standard input')
  .action(
    act(async (options: Globals, path: string) => {
      const subject = 'The test file';
      const file = await readDataFile(path, { subject, root: '', code: 'bad_request' });
      const settings = await offlineSettings(options);
      const { runPolicyTests } = await import('./tests.ts');
      const results = await file.use(async (data) =>
        orRefuse(await runPolicyTests(settings, data), 'bad_request', subject),
      );
      const failed = results.filter(({ mismatches }) => mismatches.length > 0).length;
      const passed = results.length - failed;
      const tests = results.map((result) => ({
        ...result,
        mismatches: result.mismatches.map((each) => ({ ...each, place: file.addressOf(each.path) })),
      }));
      show(options, { passed, failed, tests }, () =>
        blocks(
          results.flatMap((result) => resultLines(result, file)),
          [para((failed > 0 ? red : green)(`${passed} passed, ${failed} failed.`))],
        ),
      );
      return failed > 0 ? EXIT.failed : EXIT.done;
    }),
  );

export const policy = command('policy', {
  summary: "Try the config's policy, offline",
  examples: [
    'policy explain email.send to=\'["sam@example.com"]\' subject=Hi body=Hello',
    'policy test policy.test.yaml',
  ],
})
  .addCommand(explain)
  .addCommand(test);
