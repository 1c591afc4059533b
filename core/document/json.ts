// JSON.parse is many times quicker than a YAML parser, but it keeps no places and lets a repeated key win silently.
// So it gives the value, and jsonc-parser the rest.
import { visit } from 'jsonc-parser';
import type { Json } from '../values/json.ts';
import { isExact, scanJson } from '../values/scan.ts';
import { duplicateKey, inexact, MAX_FAULTS, pastLimit, type Fault, type Parsed } from './fault.ts';
import { addMember, type Offsets } from './offsets.ts';

/** Undefined if the text is not a JSON object or list. */
export function parseJson(text: string): Parsed | undefined {
  const start = text.search(/\S/);
  if (text[start] !== '{' && text[start] !== '[') return undefined;
  const scanned = scanJson(text, String);
  if (!scanned.ok) throw pastLimit(scanned.offset, scanned.limit);
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
  return { value, ...inspect(text, start) };
}

/**
 * The library takes 32 bytes of memory for each escape in a string and each blank in a run, so 10 MiB of either could
 * exhaust the heap. This overwrites them with filler that it reads cheaply, and leaves every token at its offset.
 * Neither pattern repeats a group without bound, as `{64,}` would: a long match would overflow the stack.
 */
function lightened(json: string): string {
  return json
    .replaceAll(/\\.(?:\\.|[^"\\]){0,1000}/g, (escaped) => '_'.repeat(escaped.length))
    .replaceAll(/(?<![ \t])[ \t]{64}[ \t]*/g, (blanks) => `/*${'_'.repeat(blanks.length - 4)}*/`);
}

function inspect(json: string, start: number): Omit<Parsed, 'value'> {
  const faults: Fault[] = [];
  const offsets: Offsets = { offset: start };
  const open: Offsets[] = [];
  /** What the next value is, unless it is an item of a list: the root, or the member whose key was just read. */
  let awaited: Offsets | undefined = offsets;

  const parent = (): Offsets => open.at(-1) ?? offsets;
  const valueAt = (offset: number): Offsets => {
    const value = awaited ?? addMember(parent(), String(parent().members?.size ?? 0), offset);
    awaited = undefined;
    return value;
  };
  const begin = (offset: number): void => void open.push(valueAt(offset));
  const end = (): void => void open.pop();

  visit(lightened(json), {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(_lightened, offset, length) {
      const key = JSON.parse(json.slice(offset, offset + length)) as string;
      if (parent().members?.has(key) && faults.length < MAX_FAULTS) faults.push(duplicateKey(offset, key));
      awaited = addMember(parent(), key, offset);
    },
    onLiteralValue(value: unknown, offset, length) {
      valueAt(offset);
      const isRounded = typeof value === 'number' && !isExact(json.slice(offset, offset + length));
      if (isRounded && faults.length < MAX_FAULTS) faults.push(inexact(offset));
    },
  });
  return { faults, offsets };
}
