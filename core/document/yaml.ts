import { Composer, isMap, isScalar, isSeq, Lexer, Parser, type CST, type ErrorCode } from 'yaml';
import { MAX_DEPTH } from '../values/bounds.ts';
import { Fault, MAX_FAULTS, pastLimit, type Parsed } from './fault.ts';
import type { Offsets } from './offsets.ts';
import { offsetOfNode, valueOf } from './yaml-value.ts';

/** The parser keeps an object for each, so 10 MiB of very short values would take gigabytes. */
const MAX_TOKENS = 500_000;

const QUOTE_IT = 'Check the indentation, and put text that holds ": " or starts with a symbol in quotes.';
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_INDENT: 'Line it up with its neighbours, and close any bracket left open above.',
  MISSING_CHAR: 'Look here and just above for a missing quote, bracket, comma or colon.',
  BAD_DQ_ESCAPE: 'Double the backslash, or use single quotes.',
  TAG_RESOLVE_FAILED: 'Remove the tag, or put text that starts with "!" in quotes.',
  NON_STRING_KEY: 'Put text that starts with "{" or "[" in quotes.',
};

/** What pasted text brings along, and the parser's own message would not name. */
const SLIPS: readonly (readonly [RegExp, string, string])[] = [
  [/^```/m, 'This is a Markdown code fence.', 'Remove it, and the one that closes it.'],
  [/^\/\//m, 'JSON and YAML have no // comments.', 'Remove it, or start it with #.'],
  [/(?<=^|:)\u00A0/m, 'This is a no-break space.', 'Replace it with an ordinary space.'],
];

function slipsIn(text: string): Fault[] {
  return SLIPS.flatMap(([pattern, message, remedy]) => {
    const at = text.search(pattern);
    return at === -1 ? [] : [new Fault(at, message, remedy)];
  });
}

function secondDocument(offset: number): Fault {
  return new Fault(offset, 'A second document starts here.', 'Keep one to a file.');
}

/** Feeds the parser by hand, so that a limit stops it early. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  let errors = 0;
  let documents = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error' && ++errors >= MAX_FAULTS) return;
      if (token.type === 'document' && ++documents > MAX_FAULTS) throw secondDocument(token.offset);
    }
    // The stack also holds the document and a scalar. The exact depth is judged on the value.
    if (parser.stack.length > MAX_DEPTH + 2) throw pastLimit(parser.offset - lexeme.length, 'depth');
    if (++count > MAX_TOKENS) {
      const message = `The file has more than the limit of ${MAX_TOKENS.toLocaleString('en')} YAML tokens.`;
      throw new Fault(0, message, 'Write it as valid JSON, which may hold more.', 'too_large');
    }
  }
  yield* parser.end();
}

/** The library keeps an Error for every mistake, and a file of commas has one for each byte. This keeps the first few. */
function sparingComposer(): Composer {
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ schema: 'core', resolveKnownTags: false, stringKeys: true, uniqueKeys: false });
  const keep = Reflect.get(composer, 'onError') as (...error: unknown[]) => void;
  const counts = new Map<ErrorCode, number>();
  Reflect.set(composer, 'onError', (source: unknown, code: ErrorCode, ...rest: unknown[]) => {
    const count = counts.get(code) ?? 0;
    counts.set(code, count + 1);
    if (count < MAX_FAULTS) keep(source, code, ...rest);
  });
  return composer;
}

export function parseYaml(text: string): Parsed {
  const [document, ...others] = sparingComposer().compose(tokensOf(text), true, text.length);
  const second = others.find(({ contents }) => !(isScalar(contents) && contents.value === null));
  if (second !== undefined) throw secondDocument(second.range[0]);

  const unknownTags = document?.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED') ?? [];
  const faults = [...(document?.errors ?? []), ...unknownTags]
    .slice(0, MAX_FAULTS)
    .filter((error, i, all) => all.findIndex(({ pos }) => pos[0] === error.pos[0]) === i)
    .map(({ pos, message, code }) => new Fault(pos[0], `${message.slice(0, 200)}.`, REMEDIES[code] ?? QUOTE_IT));
  const contents = document?.contents;
  if (faults.length > 0 || (isScalar(contents) && contents.type === 'PLAIN')) faults.unshift(...slipsIn(text));
  const value = faults.length === 0 ? valueOf(contents, faults) : null;
  return { value, faults, offsets: faults.length === 0 ? offsetsOf(contents, contents) : { offset: 0 } };
}

/** `label` is the node whose place stands for this one's: its key, if it has one. */
function offsetsOf(node: unknown, label: unknown): Offsets {
  const offset = offsetOfNode(label);
  if (isSeq(node)) return { offset, members: new Map(node.items.map((item, i) => [String(i), offsetsOf(item, item)])) };
  if (!isMap(node)) return { offset };
  const members = node.items.map(
    ({ key, value }) => [isScalar(key) ? key.toString() : '', offsetsOf(value, key)] as const,
  );
  return { offset, members: new Map(members) };
}
