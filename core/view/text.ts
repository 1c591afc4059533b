// A request's sections as plain text, for a chat.
import { asText } from '../values/json.ts';
import { shortened } from '../values/prose.ts';
import { absolute } from '../values/time.ts';
import { visible, visibleLine } from '../values/visible.ts';
import { describeForm } from './form.ts';
import type { RequestFields } from './request.ts';
import { sectionsOf } from './sections/request.ts';
import type { Details, PlanStep, Section } from './sections/types.ts';
import { describeEntry, describeGate } from './words.ts';

/** How much a brief step of a plan shows of its parameters, and of each other part of its content. */
const BRIEF = 1000;

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** Further lines are set off by a bar, so that content cannot pass for a line of the prompt. */
function field(label: string, value: string | null): string[] {
  if (value === null) return [];
  const lines = visible(value).split('\n');
  if (lines.length === 1 && label !== '') return [`${visibleLine(label)}: ${lines.join('')}`];
  return [...(label === '' ? [] : [`${visibleLine(label)}:`]), ...lines.map((line) => `| ${line}`)];
}

function stepLines(step: PlanStep): string[] {
  const { position, tool, tier, gate, effect } = step;
  const traits = [step.step, tool, effect, step.status ?? describeGate(tier, gate)].filter(Boolean).join(', ');
  return [
    visibleLine(`Step ${position}: ${traits}: ${step.summary}`),
    ...indented([
      ...step.notes.flatMap((note) => linesOf(note)),
      ...step.details().flatMap((section) => linesOf(section, step.isBrief)),
    ]),
  ];
}

function linesOf(section: Section, isBrief = false): string[] {
  const content = (label: string, value: string): string[] =>
    field(label, isBrief && value.length > BRIEF ? `${shortened(value, BRIEF)} (${value.length} characters)` : value);
  const details = (all: Details): string[] => all.flatMap(({ label, value }) => content(label, value));
  switch (section.kind) {
    case 'heading': {
      const { id, title, summary, owners, place } = section;
      return [summary, ...(place ? [place] : []), `${title}. For ${owners}. Request ${id}.`].map(visibleLine);
    }
    case 'flags':
      return section.flags.flatMap(({ code, message }) =>
        field(section.isAlarm ? 'Warning' : section.label, `${message} (${code})`),
      );
    case 'alert':
      return field(section.label, section.lines.join('\n'));
    case 'note':
    case 'instruction':
    case 'reason':
      return field(section.label, section.text);
    case 'options':
      return section
        .options()
        .flatMap(({ label, rest, isDefault }, i) => [
          `  ${i + 1}. ${visibleLine(label)}${isDefault ? ' (default)' : ''}`,
          ...(rest === '' ? [] : [`     | ${visibleLine(rest)}`]),
        ]);
    case 'form':
      return [`${section.label}:`, ...indented(describeForm(section.form()).map(visibleLine))];
    case 'difference':
      return [
        ...field(section.label, section.difference.cause),
        ...section.difference.steps.flatMap(({ change, step, replaces, tool, tier, summary, changes }) => [
          visibleLine(
            `${change}: ${step}, ${tool}, tier ${tier}${replaces ? `, in place of ${replaces}` : ''}: ${summary}`,
          ),
          ...indented(changes.map(visibleLine)),
        ]),
      ];
    case 'plan': {
      const { steps, totals } = section.plan();
      return [...steps.flatMap(stepLines), ...linesOf({ kind: 'facts', facts: totals })];
    }
    case 'stakes':
      return section.stakes.flatMap(({ label, text }) => field(label, text));
    case 'call': {
      const { caption } = section;
      const lines = indented(section.sections().flatMap((each) => linesOf(each)));
      return caption ? [visibleLine(`${caption.place}: ${caption.summary}`), ...lines] : lines;
    }
    case 'items': {
      const { label, odd, more, example } = section;
      const lines = odd.map(({ key, summary, notes }) => visibleLine(`${key}: ${summary}. ${notes.join(' ')}`));
      return [
        ...(odd.length > 0 ? [`${label}:`, ...indented([...lines, ...(more > 0 ? [`And ${more} more.`] : [])])] : []),
        ...(example
          ? [visibleLine(example.label), ...indented(example.sections().flatMap((each) => linesOf(each)))]
          : []),
      ];
    }
    case 'message':
      return [...details(section.headers), ...content('Body', section.body), ...details(section.rest)];
    case 'details':
      return section.isAside
        ? [`${visibleLine(section.label)}:`, ...indented(details(section.details))]
        : details(section.details);
    case 'diff':
      return content(section.label, section.diff);
    case 'parameters':
      return content(section.label, asText(section.parameters));
    case 'facts':
    case 'about':
      return section.facts.flatMap(({ label, entries }) =>
        entries.flatMap((entry) => field(label, describeEntry(entry, absolute))),
      );
    case 'prompt':
      return [
        ...field('Recommended', section.advice),
        ...field('To approve, type', section.phrase),
        `Answer with: ${section.actions.join(', ')}.`,
      ];
    case 'outcome':
      return [...field('Status', section.title), ...linesOf({ kind: 'facts', facts: section.facts })];
  }
}

export function requestText(request: RequestFields): string {
  return sectionsOf(request)
    .map((section) => linesOf(section).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}
