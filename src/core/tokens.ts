/** About one token each: a short word with the space or underscore before it, a few digits, JSON's signs, or any other. */
const PIECE = /[ _]?[A-Z]?[a-z]{1,8}|[ _]?[A-Z]{1,2}|\d{1,3}|"[:,]"|":[{[]"?|["}\]]{1,2},?"?|[^ ]| (?=\d)/gu;
/** Words seldom hold these, and a tokenizer cuts what it does not know into small parts. */
const CONSONANT_RUN = /[b-df-hj-np-tv-xz]{3}|[jqxz]/gi;
const NOT_LATIN = /[^\0-\u024f]/g;

/** The tokens that a text will take, erring on the high side. Every model counts differently, so no tokenizer is exact. */
export function estimateTokens(text: string): number {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return count(PIECE) + count(CONSONANT_RUN) + count(NOT_LATIN);
}

/** The leading lines that fit in `tokens` together. */
export function linesWithin(lines: readonly string[], tokens: number): string[] {
  let left = tokens;
  const end = lines.findIndex((line) => {
    left -= estimateTokens(line) + 1;
    return left < 0;
  });
  return lines.slice(0, end < 0 ? undefined : end);
}
