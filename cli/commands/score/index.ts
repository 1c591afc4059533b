import { orRefuse, refuse } from '../../../core/errors/refusal.ts';
import { count } from '../../../core/values/prose.ts';
import { visibleLine } from '../../../core/values/visible.ts';
import { offlineSettings } from '../../connect/offline.ts';
import type { Globals } from '../../options/command.ts';
import { readDataFile } from '../../options/data-file.ts';
import { EXIT } from '../../process/exit.ts';
import { print, show } from '../../process/output.ts';
import { para, type Line } from '../../render/layout.ts';
import { dim, green, red } from '../../render/paint.ts';
import { checkGoals, scoreGoal, type Score } from './grade.ts';
import { GOALS, SHOP } from './shop.ts';

interface Options extends Globals {
  runs: number;
}

function scoreLines({ goal, fault, repairs, ms }: Score): Line[] {
  const cost = [`${(ms / 1000).toFixed(1)} s`, ...(repairs > 0 ? [count(repairs, 'repair')] : [])].join(', ');
  const head = para(`${visibleLine(goal)} ${dim(`(${cost})`)}`, `${fault === null ? green('✓') : red('✗')} `);
  return fault === null ? [head] : [head, para(dim(visibleLine(fault)), '  ')];
}

export async function score(options: Options, path: string | undefined): Promise<number> {
  const subject = 'The goals file';
  const file = path === undefined ? null : await readDataFile(path, { subject, root: '', code: 'bad_request' });
  const settings = await offlineSettings(options);
  const planner =
    settings.planner ??
    refuse('invalid_config', 'The config has no planner.', 'Add planner: modelPlanner({ url, model }) to it.');
  const catalogue = file ? settings.catalogue : SHOP;
  const goals = (await file?.use((data) => orRefuse(checkGoals(data, catalogue), 'bad_request', subject))) ?? GOALS;

  const scores: Score[] = [];
  for (const goal of goals.flatMap((each) => Array.from({ length: options.runs }, () => each))) {
    const scored = await scoreGoal(planner, catalogue, goal);
    scores.push(scored);
    if (!options.json) print(scoreLines(scored));
  }
  const right = scores.filter(({ passed }) => passed);
  const atOnce = right.filter(({ repairs }) => repairs === 0).length;
  show(options, { total: scores.length, passed: right.length, passed_without_repair: atOnce, scores }, () => [
    '',
    para(`${right.length} of ${scores.length} right, ${atOnce} of them with no repair.`),
  ]);
  return right.length < scores.length ? EXIT.failed : EXIT.done;
}
