import { isJsonObject, type Json, type JsonObject } from '../../core/values/json.ts';
import { visibleLine } from '../../core/values/visible.ts';
import type { Content, Details } from '../../core/view/sections/types.ts';
import { fields, indent, pad, para, prose, widest, type Line } from './layout.ts';
import { cyan, dim, green, red, type Paint } from './paint.ts';

interface ValueStyle {
  /** Says when these steps' results will be known. Without it, `$ref` and `$text` are data like any other. */
  knownAfter?: (steps: string[]) => string;
  /** Cuts long text short. Never for what a person is asked to confirm. */
  brief?: boolean;
}

const BRIEF = { lines: 12, characters: 1000 };
const INLINE_WIDTH = 48;

function shorten(text: string, { brief }: ValueStyle): [shown: string, note: string] {
  const shown = brief ? text.slice(0, BRIEF.characters).split('\n').slice(0, BRIEF.lines).join('\n') : text;
  const left = text.length - shown.length;
  return left > 1 ? [shown, dim(` … ${left} more characters (see --json)`)] : [text, ''];
}

function referenceIn(value: Json, { knownAfter }: ValueStyle): { text: string; note: string } | undefined {
  if (knownAfter === undefined || !isJsonObject(value) || Object.keys(value).length !== 1) return undefined;
  const { $ref, $text } = value;
  const text = typeof $ref === 'string' ? `{{${$ref}}}` : $text;
  if (typeof text !== 'string') return undefined;
  const steps = [...text.matchAll(/\{\{\s*([\w-]+)/g)].map(([, step = '']) => step);
  return { text, note: ` ${cyan(`(${knownAfter(steps)})`)}` };
}

function isFlat(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return true;
  const items = Object.values(value);
  if (items.length === 0) return true;
  const scalars = Array.isArray(value) && items.every((item) => typeof item !== 'object');
  return scalars && JSON.stringify(value).length <= INLINE_WIDTH;
}

function inline(value: Json): string {
  return Array.isArray(value) ? `[${value.map(inline).join(', ')}]` : visibleLine(JSON.stringify(value));
}

function textLines(lead: string, text: string, note: string, style: ValueStyle): Line[] {
  const [shown, cut] = shorten(text, style);
  if (!shown.includes('\n')) return [para(`"${visibleLine(shown)}"${cut}${note}`, lead)];
  const gutter = `  ${dim('┆')} `;
  return [lead + note.trimStart(), para(prose(shown.replace(/\n$/, '')) + cut, gutter, gutter)];
}

function valueLines(lead: string, value: Json, style: ValueStyle): Line[] {
  const reference = referenceIn(value, style);
  if (reference !== undefined) {
    const { text, note } = reference;
    const isWhole = isJsonObject(value) && '$ref' in value;
    return isWhole ? [para(visibleLine(text) + note, lead)] : textLines(lead, text, note, style);
  }
  if (typeof value === 'string') return textLines(lead, value, '', style);
  if (isFlat(value)) return [para(inline(value), lead)];
  if (isJsonObject(value)) return [lead, ...indent('  ', parameterLines(value, style))];
  const items = [value].flat();
  const shown = style.brief ? items.slice(0, BRIEF.lines) : items;
  const rest = items.length > shown.length ? [dim(`… ${items.length - shown.length} more items (see --json)`)] : [];
  return [lead, ...indent('  ', [...shown.flatMap((item) => valueLines(dim('- '), item, style)), ...rest])];
}

/** `name = value`, aligned, with nested values and text of several lines set in below their name. */
export function parameterLines(parameters: JsonObject, style: ValueStyle = {}): Line[] {
  const entries = Object.entries(parameters).map(([key, value]) => ({
    name: /^[\w$.-]+$/.test(key) ? key : inline(key),
    value,
  }));
  const width = widest(
    entries.map(({ name }) => name),
    24,
  );
  return entries.flatMap(({ name, value }) => valueLines(`${pad(name, width)} ${dim('=')} `, value, style));
}

function detailLines(details: Details, style: ValueStyle): Line[] {
  return fields(
    details.map(({ label, value }) => {
      const [text, cut] = shorten(value, style);
      return [visibleLine(label), value === '' ? dim('(empty)') : prose(text) + cut];
    }),
  );
}

function bodyLines(body: string, style: ValueStyle): Line[] {
  const [text, cut] = shorten(body, style);
  const gutter = `${dim('┆')} `;
  return [para(prose(text.replace(/\n$/, '')) + cut, gutter, gutter)];
}

const DIFF_PAINTS: Record<string, Paint> = { '+': green, '-': red, '@': cyan };

function diffLines(diff: string): Line[] {
  const gutter = `${dim('┆')} `;
  const rows = prose(diff).trimEnd().split('\n');
  return rows.map((row) => para(DIFF_PAINTS[row.charAt(0)]?.(row) ?? row, gutter, `${gutter} `));
}

export function contentLines(content: Content, brief: boolean): Line[] {
  switch (content.kind) {
    case 'message':
      return [
        ...detailLines(content.headers, { brief }),
        ...bodyLines(content.body, { brief }),
        ...detailLines(content.rest, { brief }),
      ];
    case 'details':
      return detailLines(content.details, { brief });
    case 'diff':
      return diffLines(content.diff);
    case 'parameters':
      return parameterLines(content.parameters, {
        brief,
        ...(content.knownAfter && { knownAfter: content.knownAfter }),
      });
  }
}
