import type { StepView, TaskView } from '../../core/api/views.ts';
import { ASK } from '../../core/tool/ask.ts';
import { count } from '../../core/values/prose.ts';
import { moment } from '../../core/values/time.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { gateOf, ON_FAILURE, ON_STOP } from '../../core/view/words.ts';
import { blocks, each, fields, heading, indent, para, prose, type Field, type Line } from './layout.ts';
import { bold, cyan, dim, green, red, yellow, type Paint } from './paint.ts';
import { detailLines, diffLines, parameterLines } from './values.ts';

type Kind = StepView['effect'] | 'question';

const KINDS: Record<Kind, { symbol: string; paint: Paint; meaning: string; total: string }> = {
  read: { symbol: '<', paint: cyan, meaning: 'changes nothing', total: 'to read' },
  question: { symbol: '?', paint: cyan, meaning: 'a person chooses', total: 'to ask' },
  draft: { symbol: '~', paint: green, meaning: 'makes something that nobody acts on yet', total: 'to draft' },
  write: { symbol: '+', paint: yellow, meaning: 'a real change that can be undone', total: 'to write' },
  irreversible: { symbol: '!', paint: red, meaning: 'cannot be undone', total: 'irreversible' },
};

function kindOf(step: StepView): Kind {
  return step.tool === ASK ? 'question' : step.effect;
}

export function flagFields(flags: StepView['flags']): Field[] {
  return flags.map(({ code, message }) => ['Flag', `${red(prose(message))} ${dim(`(${visibleLine(code)})`)}`]);
}

export function unverified(reason: string | null): string | null {
  return reason && `"${prose(reason)}" ${dim("(the requester's words, unverified)")}`;
}

function title(step: StepView, isReplan: boolean): string {
  const gate = gateOf(step);
  const name = `${bold(step.id)}  ${visibleLine(step.tool)}`;
  if (isReplan && step.status === 'done') return `${name}  ${green('done')}`;
  return kindOf(step) === 'question' ? name : `${name}  ${step.tier >= 3 ? yellow(gate) : dim(gate)}`;
}

function stepLines(step: StepView, numbered: (ids: string[]) => string, digits: number, isReplan: boolean): Line[] {
  const { symbol, paint } = KINDS[kindOf(step)];
  const { when, verdict } = step;
  const given = Object.entries(step.resolved_parameters ?? step.parameters);
  const isSaid = (name: string, value: unknown): boolean => name === 'question' && value === step.summary;
  const parameters = Object.fromEntries(given.filter(([name, value]) => step.tool !== ASK || !isSaid(name, value)));
  const knownAfter = (ids: string[]): string => `known after ${numbered(ids)}`;
  const style = { brief: true, ...(step.resolved_parameters === null && { knownAfter }) };
  const rules = visibleLine(verdict.rules.join(', '));
  const facts = fields([
    ...flagFields(step.flags),
    ['Denied', verdict.outcome === 'deny' ? red(prose(step.message ?? 'Policy does not allow this.')) : null],
    ['Amount', step.amount && bold(visibleLine(step.amount))],
    ['Consequence', step.consequence && prose(step.consequence)],
    ['Undo', step.undo === null ? (step.effect === 'irreversible' ? red('cannot be undone') : null) : prose(step.undo)],
    ['Window', step.cancel_window && `${visibleLine(step.cancel_window)} to cancel before it runs`],
    ['Only if', when && visibleLine(`${when.ref} is ${JSON.stringify(when.equals)}`)],
    ['Needs', step.needs.length > 0 ? numbered(step.needs) : null],
    ['Optional', step.optional ? 'the plan goes on if this is not done' : null],
    ['Group', step.group && visibleLine(step.group)],
    ['Batch', step.batch.length > 1 ? `${numbered(step.batch)} are confirmed together` : null],
    ...each('Why', verdict.outcome === 'deny' || step.tier < 3 ? [] : step.why),
    ['Rules', rules],
    ['Reason', unverified(step.reason)],
    ['Note', verdict.outcome !== 'deny' && step.message ? prose(step.message) : null],
  ]);
  const content = [
    ...parameterLines(parameters, style),
    ...detailLines(step.details, parameters, style),
    ...diffLines(step.diff),
  ];
  return [
    para(title(step, isReplan), `  ${paint(symbol)} ${String(step.step).padStart(digits)}. `),
    ...indent(' '.repeat(digits + 6), [para(prose(step.summary)), ...indent('  ', content), ...facts]),
  ];
}

export function planLines({ id, user, plan: whole, start_at: startAt }: TaskView): Line[] {
  const plan = { ...whole, steps: whole.steps.filter(({ superseded }) => !superseded) };
  const positions = new Map(plan.steps.map((step) => [step.id, step.step]));
  const numbered = (ids: string[]): string => {
    const numbers = [...new Set(ids.flatMap((each) => positions.get(each) ?? []))].toSorted((a, b) => a - b);
    return `${numbers.length === 1 ? 'step' : 'steps'} ${numbers.join(', ')}`;
  };
  const used = Object.entries(KINDS)
    .map(([kind, look]) => ({ kind, ...look, steps: plan.steps.filter((step) => kindOf(step) === kind).length }))
    .filter(({ steps }) => steps > 0);
  const pending = plan.steps.some((step) => step.known_after.length > 0 && step.effect !== 'read');
  const soFar = pending ? dim(' (from what is known so far)') : '';
  const totals = used.map(({ steps, total }) => `${steps} ${total}`).join(', ');
  return blocks(
    [heading(plan.task_description || 'Plan'), para(dim(`Task ${id}, for ${user}`))],
    used.map(({ kind, symbol, paint, meaning }) => `  ${paint(symbol)} ${kind.padEnd(14)}${dim(meaning)}`),
    plan.steps.flatMap((step, i) => [
      ...(i === 0 ? [] : ['']),
      ...stepLines(step, numbered, String(whole.steps.length).length, plan.steps.length < whole.steps.length),
    ]),
    [
      para(`${bold(`Plan: ${count(plan.steps.length, 'step')}.`)} ${totals}.`),
      ...indent(
        '  ',
        fields([
          ['Confirmations', `${plan.total_confirmations_needed}${soFar}`],
          ['Estimated cost', plan.estimated_cost && visibleLine(plan.estimated_cost) + soFar],
          ['Starts', moment(startAt)],
          ['If a step fails', ON_FAILURE[plan.on_failure]],
          ['If it is stopped', ON_STOP[plan.on_stop]],
        ]),
      ),
    ],
  );
}
