import { orRefuse } from '../../../core/errors/refusal.ts';
import type { Level } from '../../../core/policy/user.ts';
import { shapeOf } from '../../../core/tool/catalogue.ts';
import { asText } from '../../../core/values/json.ts';
import { visibleLine } from '../../../core/values/visible.ts';
import { explainCall } from '../../../core/view/explanation.ts';
import { offlineSettings } from '../../connect/offline.ts';
import type { Globals } from '../../options/command.ts';
import { readDataFile, type DataFile } from '../../options/data-file.ts';
import { objectOption, parametersFrom } from '../../options/patch.ts';
import { EXIT } from '../../process/exit.ts';
import { show } from '../../process/output.ts';
import { explanationLines } from '../../render/explanation.ts';
import { blocks, para, type Line } from '../../render/layout.ts';
import { bold, dim, green, red } from '../../render/paint.ts';
import { runPolicyTests, type TestResult } from './tests.ts';

interface ExplainOptions extends Globals {
  parameters?: string;
  user?: string;
  agent?: string;
  confirmationLevel?: Level;
  flag?: string[];
}

export async function explainPolicy(options: ExplainOptions, tool: string, values: string[]): Promise<void> {
  const settings = await offlineSettings(options);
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
}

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

export async function testPolicy(options: Globals, path: string): Promise<number> {
  const subject = 'The test file';
  const file = await readDataFile(path, { subject, root: '', code: 'bad_request' });
  const settings = await offlineSettings(options);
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
}
