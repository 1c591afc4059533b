import { isUtf8 } from 'node:buffer';
import { diffArrays } from 'diff';
import { quote } from '../../../core/problem.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import { utf16Of } from '../utf-16.ts';

export const ENCODINGS = ['utf-8', 'utf-16le', 'utf-16be', 'latin1'] as const;
type Encoding = (typeof ENCODINGS)[number];

/** Beyond this many changed lines, a comparison would hold up the worker. */
export const MAX_EDITS = 2000;

export interface Text {
  /** With line feeds only, and no byte order mark. */
  content: string;
  encoding: Encoding;
  bom: boolean;
  /** The end of each line, as stored. */
  ends: string[];
}

export function withLineFeeds(text: string): string {
  return text.replaceAll(/\r\n?/g, '\n');
}

function encodingOf(bytes: Buffer): Encoding {
  // Latin-1 gives every byte a character of its own, so the untouched text of any other code page survives.
  return utf16Of(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'latin1');
}

/** Undefined for a file that is not text. */
export function decodeText(bytes: Buffer): Text | undefined {
  const encoding = encodingOf(bytes);
  let raw: string;
  try {
    raw =
      encoding === 'latin1'
        ? bytes.toString('latin1')
        : new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
  if (raw.includes('\0')) return undefined;
  const bom = raw.startsWith('\uFEFF');
  return { content: withLineFeeds(raw.slice(bom ? 1 : 0)), encoding, bom, ends: raw.match(/\r\n?|\n/g) ?? [] };
}

/** Each line gets the end of the line that it continues or replaces, and an added line that of its neighbour. */
function withEndsOf({ content: old, ends }: Text, content: string): string {
  const [first] = ends;
  if (first === undefined) return content;
  const lines = withLineFeeds(content).split('\n');
  if (ends.every((end) => end === first)) return lines.join(first);
  const parts = diffArrays(old.split('\n'), lines, { maxEditLength: MAX_EDITS });
  const sources: number[] = [];
  let [next, removed] = [0, 0];
  for (const part of parts ?? []) {
    if (!part.removed) {
      for (let i = 0; i < part.count; i++) {
        sources.push(part.added ? Math.max(0, Math.min(next - removed + i, next - 1)) : next + i);
      }
    }
    removed = part.removed ? part.count : 0;
    if (!part.added) next += part.count;
  }
  let end = '';
  const ended = lines.slice(0, -1).map((line, i) => {
    const wanted = ends[sources[i] ?? i] ?? first;
    // A CR and then an empty line's LF would read as one line end.
    if (!(end === '\r' && line === '' && wanted === '\n')) end = wanted;
    return line + end;
  });
  return ended.join('') + lines.at(-1);
}

/** New content, stored the way that the file was. A new file is UTF-8, exactly as given. */
export function encodeLike(old: Text | undefined, content: string, path: string): Buffer {
  if (!old) return Buffer.from(content);
  const raw = (old.bom ? '\uFEFF' : '') + withEndsOf(old, content.replace(/^\uFEFF/, ''));
  if (old.encoding === 'utf-16be') return Buffer.from(raw, 'utf16le').swap16();
  const [foreign] = (old.encoding === 'latin1' && /[\u{100}-\u{10ffff}]/u.exec(raw)) || [];
  if (foreign) {
    throw new NotApplied(`${path} is not Unicode, so it cannot hold ${quote(foreign)}. Save it as UTF-8 first.`);
  }
  return Buffer.from(raw, old.encoding);
}
