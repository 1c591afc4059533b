import fc from 'fast-check';

/** The suite's runs are fixed. `FUZZ_RUNS` asks for more, from a fresh seed. */
export const RUNS = process.env.FUZZ_RUNS ? { numRuns: Number(process.env.FUZZ_RUNS) } : { numRuns: 500, seed: 1 };

/** Text that is mostly a parser's own tokens, since random characters alone seldom get past its first check. */
export function soup(...tokens: string[]): fc.Arbitrary<string> {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...tokens), weight: 8 },
    fc.constantFrom(' ', '\n', '\r\n', '\t', '\0', '\u202e', '\ud800', '"', '\\'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  return fc.array(piece, { maxLength: 14 }).map((pieces) => pieces.join(''));
}
