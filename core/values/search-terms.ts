// How a text, and what someone types to find it, are cut into terms. Both must be cut in the same way.
//
// A word is a run of letters and digits. Words that punctuation joins, as in `O-4711` or `sam@example.com`, make a
// compound. A text has a term for each word and for each two neighbours in a compound. A query asks for a compound by
// its neighbours, so `4711` finds `O-4711`, and `O-4711` does not find a text that has only `O-12` and `4711`.

const MASKS = /\[masked:[a-z]+(?::\d{4})?\]/g;
const UNSEEN_AND_ACCENTS = /[\p{Default_Ignorable_Code_Point}\u0300-\u036f]/gu;
const THOUSANDS = /(?<![\d,])\d{1,3}(?:,\d{3})+(?![\d,])/g;
/** Scripts whose words are not set apart by spaces, from each other or from a number beside them. */
const UNSPACED =
  /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]+)/u;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const COMPOUND = new RegExp(`${WORD.source}(?:(?:[\\p{Pd}−_.@/+'’]|(?<=\\d)[,:](?=\\d))${WORD.source})*`, 'gu');

let segmenter: Intl.Segmenter | undefined;

/** Case, accents, the width of characters and commas between thousands make no difference. */
function folded(text: string): string {
  return text
    .replace(MASKS, ' ')
    .normalize('NFKD')
    .replace(UNSEEN_AND_ACCENTS, '')
    .normalize('NFC')
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replace(THOUSANDS, (number) => number.replaceAll(',', ''));
}

function unspacedWords(text: string): string[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  // A Japanese keyboard types this mark for a hyphen.
  return Array.from(segmenter.segment(text)).flatMap(({ segment, isWordLike }) =>
    isWordLike && segment !== 'ー' ? [segment] : [],
  );
}

/** Each compound as its words. A word that stands alone is a compound of one. */
export function compoundsOf(text: string): string[][] {
  return folded(text)
    .split(UNSPACED)
    .flatMap((part, index) =>
      index % 2 === 1
        ? unspacedWords(part).map((word) => [word])
        : (part.match(COMPOUND) ?? []).map((compound) => compound.match(WORD) ?? []),
    );
}

const neighbours = (words: readonly string[]): string[] => words.slice(1).map((word, at) => `${words[at]} ${word}`);

/** The terms by which the first `most` different words of these texts are found. */
export function termsOfTexts(texts: readonly string[], most: number): Set<string> {
  const [words, pairs] = [new Set<string>(), new Set<string>()];
  for (const text of texts) {
    for (const compound of compoundsOf(text)) {
      const taken = compound.slice(0, most - words.size);
      for (const word of taken) words.add(word);
      for (const pair of neighbours(taken)) if (pairs.size < most) pairs.add(pair);
    }
    if (words.size === most) break;
  }
  return new Set([...words, ...pairs]);
}

/** The terms that a text must all have. */
export function termsOfQuery(query: string): string[] {
  return [...new Set(compoundsOf(query).flatMap((words) => (words.length === 1 ? words : neighbours(words))))];
}
