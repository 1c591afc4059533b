import type { Position } from '../../core/document/parse.ts';
import type { Problem } from '../../core/errors/problem.ts';
import type { Refusal } from '../../core/errors/refusal.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { blocks, para, prose, type Line } from './layout.ts';
import { bold, dim, red } from './paint.ts';

export interface FileProblem extends Problem, Position {
  file: string;
}

function problemLines(problem: Problem | FileProblem): Line[] {
  const path = visibleLine(problem.path);
  if (!('file' in problem)) {
    return [...(path ? [bold(path)] : []), para(prose(problem.message), '  '), para(prose(problem.remedy), '  ')];
  }
  // One line that starts with the place, which is the form that editors and CI logs turn into links.
  const place = bold(`${visibleLine(problem.file)}:${problem.line}:${problem.column}:`);
  const where = path.replace(/^plan\.?/, '');
  return [
    para(`${place} ${visibleLine(problem.message)}`, '', '  '),
    para(`${prose(problem.remedy)} ${dim(where && `(${where})`)}`, '  '),
  ];
}

export function refusalLines({ message, remedy, problems = [] }: Refusal): Line[] {
  return blocks(
    problems.flatMap((problem, i) => [...(i === 0 ? [] : ['']), ...problemLines(problem)]),
    [para(`${bold(red('Error:'))} ${prose(message)}`), para(prose(remedy))],
  );
}
