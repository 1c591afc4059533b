// JSON.parse is many times quicker than a YAML parser, but it keeps no places and lets a repeated key win silently.
import type { Json } from '../values/json.ts';
import { endOfString, isExact, scanJson } from '../values/scan.ts';
import { duplicateKey, inexact, MAX_FAULTS, pastLimit, type Fault, type Parsed } from './fault.ts';
import { offsetIn, place, type Members, type Place } from './places.ts';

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
  const root = addressOf(text, start, start);
  return { value, faults: faultsOf(text, start), offsetOf: (path) => offsetIn(root, path) };
}

const BETWEEN = /[\s,:]*/y;
const WORD = /[^\s,\]}]*/y;

function past(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  pattern.test(text);
  return pattern.lastIndex;
}

/** Visits the members of the value at `start`, in valid JSON. Both `visit` and this return where their value ends. */
function walk(text: string, start: number, visit: (key: string | number, keyAt: number, at: number) => number): number {
  const opening = text[start];
  if (opening === '"') return endOfString(text, start);
  if (opening !== '{' && opening !== '[') return past(WORD, text, start);
  let at = past(BETWEEN, text, start + 1);
  for (let index = 0; text[at] !== '}' && text[at] !== ']'; index++) {
    const keyEnd = opening === '{' ? endOfString(text, at) : at;
    const key = opening === '{' ? (JSON.parse(text.slice(at, keyEnd)) as string) : index;
    at = past(BETWEEN, text, visit(key, at, past(BETWEEN, text, keyEnd)));
  }
  return at + 1;
}

function faultsOf(text: string, root: number): Fault[] {
  const faults: Fault[] = [];
  const inspect = (start: number): number => {
    const opening = text.charAt(start);
    let keys: Set<string> | undefined;
    const end = walk(text, start, (key, keyAt, at) => {
      if (typeof key === 'string') {
        if (keys?.has(key) && faults.length < MAX_FAULTS) faults.push(duplicateKey(keyAt, key));
        (keys ??= new Set()).add(key);
      }
      return inspect(at);
    });
    if ('-0123456789'.includes(opening) && faults.length < MAX_FAULTS) {
      if (!isExact(text.slice(start, end))) faults.push(inexact(start));
    }
    return end;
  };
  inspect(root);
  return faults;
}

function addressOf(text: string, offset: number, start: number): Place {
  const skip = (from: number): number => walk(text, from, (_key, _keyAt, at) => skip(at));
  const isList = text[start] === '[';
  const find = (): Members<number> => {
    const [items, fields] = [new Array<number>(), new Map<string, number>()];
    walk(text, start, (key, keyAt, at) => {
      if (typeof key === 'string') fields.set(key, keyAt);
      else items.push(at);
      return skip(at);
    });
    return isList ? items : fields;
  };
  return place(offset, find, (at) => addressOf(text, at, isList ? at : past(BETWEEN, text, endOfString(text, at))));
}
