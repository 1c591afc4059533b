// How each section of a request looks in a terminal.
import type { StepView } from '../../core/api/steps.ts';
import { isAlarm } from '../../core/policy/flags.ts';
import { moment } from '../../core/values/time.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeForm } from '../../core/view/form.ts';
import type { Fact, Section, Stake } from '../../core/view/sections/types.ts';
import { describeEntry } from '../../core/view/words.ts';
import { differenceLines } from './difference.ts';
import { blocks, each, fields, heading, indent, para, prose, type Field, type Line } from './layout.ts';
import { bold, dim, red } from './paint.ts';
import { planBlock } from './plan-steps.ts';
import { contentLines } from './values.ts';

/** Labelled values line up with those of the sections next to them. */
type Look = { fields: Field[] } | { lines: Line[] };

const when = (time: string): string => moment(time) ?? time;

export function flagFields(flags: StepView['flags']): Field[] {
  return flags.map((flag) => {
    const [text, code] = [prose(flag.message), dim(`(${visibleLine(flag.code)})`)];
    return isAlarm(flag) ? ['Flag', `${red(text)} ${code}`] : ['Note', `${text} ${code}`];
  });
}

function stakeField({ about, label, text, isGrave }: Stake): Field {
  const isWeighty = about === 'amount' || about === 'consequence';
  return [label, isGrave ? red(text) : isWeighty ? bold(prose(text)) : prose(text)];
}

function factFields({ label, entries }: Fact): Field[] {
  if (entries[0]?.isGrave) return [[label, red(prose(entries[0].text))]];
  return each(
    label,
    entries.map((entry) => describeEntry(entry, when)),
  );
}

type Items = Extract<Section, { kind: 'items' }>;

function oddLines({ label, odd, more }: Items): Line[] {
  if (odd.length === 0) return [];
  const entries = odd.map(({ key, summary, notes }): Field => {
    const text = [visibleLine(summary), ...notes.map((note) => red(visibleLine(note)))].join('\n');
    return [bold(visibleLine(key)), text];
  });
  return [heading(label), ...indent('  ', [...fields(entries), ...(more > 0 ? [para(dim(`and ${more} more`))] : [])])];
}

function exampleLines({ example }: Items): Line[] {
  return example ? [heading(example.label), ...indent('  ', blocks(...blocksOf(example.sections())))] : [];
}

function lookOf(section: Section, isBrief: boolean): Look {
  switch (section.kind) {
    case 'heading': {
      const under = [section.place ?? [], `For ${section.owners}`].flat();
      return { lines: [heading(section.summary), ...under.map((line) => para(dim(visibleLine(line))))] };
    }
    case 'flags':
      return { fields: flagFields(section.flags) };
    case 'alert':
      return { lines: [heading(section.label), ...section.lines.map((line) => para(prose(line), '  '))] };
    case 'note':
      return { fields: [[section.label, section.isGrave ? red(prose(section.text)) : prose(section.text)]] };
    case 'options':
      return {
        lines: section.options().map(({ label, rest, isDefault }, i) => {
          const first = visibleLine(label) + (isDefault ? dim(' (default)') : '');
          return para(rest === '' ? first : `${first}\n${dim(visibleLine(rest))}`, `  ${i + 1}. `);
        }),
      };
    case 'form':
      return {
        lines: [
          heading(section.label),
          ...describeForm(section.form()).map((line) => para(visibleLine(line), '  ', '    ')),
        ],
      };
    case 'difference':
      return { lines: [heading(section.label), ...differenceLines(section.difference)] };
    case 'plan':
      return { lines: planBlock(section.plan(), (sections, brief) => blocksOf(sections, brief).flat()) };
    case 'stakes':
      return { lines: fields(section.stakes.map(stakeField)) };
    case 'call': {
      const { caption } = section;
      const [first = [], ...rest] = blocksOf(section.sections());
      const head = caption ? [heading(caption.summary), para(dim(visibleLine(caption.place)))] : [];
      return { lines: blocks([...head, ...first], ...rest) };
    }
    case 'items':
      return { lines: blocks(oddLines(section), exampleLines(section)) };
    case 'details':
      return {
        lines: [...(section.isAside ? [heading(section.label)] : []), ...indent('  ', contentLines(section, isBrief))],
      };
    case 'message':
    case 'diff':
    case 'parameters':
      return { lines: indent('  ', contentLines(section, isBrief)) };
    case 'facts':
    case 'about':
      return { fields: section.facts.flatMap(factFields) };
    case 'instruction':
      return { lines: [heading(section.label), para(prose(section.text), '  | ', '  | ')] };
    case 'reason':
      return { fields: [['Reason', `"${prose(section.text)}" ${dim(`(${section.label.toLowerCase()})`)}`]] };
    case 'prompt':
      // `decisionLines` gives the command for each action.
      return {
        fields: [
          ['Recommended', section.advice && bold(red(section.advice))],
          ['Phrase', section.phrase && visibleLine(section.phrase)],
        ],
      };
    case 'outcome':
      return { fields: [['Status', bold(visibleLine(section.title))], ...section.facts.flatMap(factFields)] };
  }
}

/** A block of lines for each section, or for each run of those that are labelled values. */
export function blocksOf(sections: readonly Section[], isBrief: boolean = false): Line[][] {
  const looks: Look[] = [];
  for (const look of sections.map((section) => lookOf(section, isBrief))) {
    const last = looks.at(-1);
    if (last && 'fields' in last && 'fields' in look) last.fields.push(...look.fields);
    else looks.push(look);
  }
  return looks.map((look) => ('fields' in look ? fields(look.fields) : look.lines));
}
