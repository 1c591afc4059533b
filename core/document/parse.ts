// A YAML or JSON file as people save it, read as JSON data that remembers where each value was written.
import type { Json } from '../values/json.ts';
import { decode } from './decode.ts';
import { Fault, type Parsed } from './fault.ts';
import { parseJson } from './json.ts';
import { offsetIn } from './offsets.ts';
import { parseYaml } from './yaml.ts';

export { MAX_FILE_BYTES } from './decode.ts';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

export interface Document {
  value: Json;
  /** Where a dotted path is written or, if it is missing, the nearest place above it. The root is `''`. */
  locate(path: string): Position;
}

interface DocumentProblem extends Position {
  message: string;
  remedy: string;
}

type DocumentResult =
  | { ok: true; document: Document }
  | { ok: false; code: 'malformed' | 'too_large'; problems: DocumentProblem[] };

export function parseDocument(bytes: Uint8Array): DocumentResult {
  let text = '';
  let parsed: Parsed;
  try {
    text = decode(bytes);
    parsed = parseJson(text) ?? parseYaml(text);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const problems = [{ ...positions(text)(error.offset), message: error.message, remedy: error.remedy }];
    return { ok: false, code: error.code, problems };
  }
  const positionOf = positions(text);
  if (parsed.faults.length > 0) {
    const problems = parsed.faults.map(({ offset, message, remedy }) => ({ ...positionOf(offset), message, remedy }));
    return { ok: false, code: 'malformed', problems };
  }
  const { value } = parsed;
  return { ok: true, document: { value, locate: (path) => positionOf(offsetIn(parsed.offsets, path)) } };
}

function positions(text: string): (offset: number) => Position {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= lineStarts(text);
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}
