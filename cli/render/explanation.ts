import { visibleLine } from '../../core/values/visible.ts';
import type { Explanation } from '../../core/view/explanation.ts';
import { CONFIRMATIONS, describeApprovers } from '../../core/view/words.ts';
import { blocks, each, fields, indent, para, prose, type Line } from './layout.ts';
import { bold, dim, green, red, yellow } from './paint.ts';
import { flagFields } from './sections.ts';

export function explanationLines(tool: string, verdict: Explanation): Line[] {
  const { outcome, tier, confirmation } = verdict;
  const gate = {
    allow: `${green('allow')}, at tier ${tier}: ${tier === 2 ? CONFIRMATIONS[confirmation] : 'nobody is asked'}`,
    confirm: `${yellow('confirm')}, at tier ${tier}: ${CONFIRMATIONS[confirmation]}`,
    deny: red('deny'),
  }[outcome];
  const span = (text: string): string | null => (outcome === 'deny' || text === '0s' ? null : text);
  const facts = fields([
    ...each('Why', verdict.why),
    ['Rules', visibleLine(verdict.rules.join(', '))],
    ...flagFields(verdict.flags),
    ...(outcome === 'confirm' ? each('Approval by', describeApprovers(verdict)) : []),
    ['Window', span(verdict.cancel_window)],
    ['Cooling-off', span(verdict.cooling_off)],
    ...each('Limits', verdict.limits),
    ['Instead', verdict.instead && prose(verdict.instead)],
  ]);
  return blocks(
    [para(`${bold(visibleLine(tool))}  ${gate}`), ...indent('  ', facts)],
    verdict.notes.map((note) => para(dim(prose(note)))),
  );
}
