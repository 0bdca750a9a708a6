// What can be done to a sentence's spans. Nothing here touches the page.

/** @import {Extent, Mark, Sentence, Span} from "./types.js" */

/** @type {(a: Extent, b: Extent) => boolean} */
export const overlap = (a, b) => a.start < b.end && b.start < a.end;

/** @type {(marks: Mark[]) => Span[]} */
export const asSpans = (marks) => marks.map(({ start, end, label }) => ({ start, end, label }));

/**
 * The marks with one more, which replaces those that it overlaps.
 * @param {Mark[]} marks
 * @param {Mark} added
 */
export function place(marks, added) {
  const kept = marks.filter((mark) => !overlap(mark, added));
  return [...kept, added].sort((a, b) => a.start - b.start);
}

/**
 * The extent without white space at its edges, or null if nothing is left.
 * @param {string} text
 * @param {Extent} extent
 * @returns {Extent | null}
 */
export function trim(text, { start, end }) {
  const characters = [...text];
  while (start < end && !characters[start].trim()) start++;
  while (start < end && !characters[end - 1].trim()) end--;
  return start < end ? { start, end } : null;
}

/**
 * The whole tokens that an extent touches. An empty extent takes the token that it stands in.
 * @param {Sentence} sentence
 * @param {Extent} extent
 * @returns {Extent | null}
 */
export function snap({ tokens }, extent) {
  const touched = tokens.filter(([start, end]) => overlap({ start, end }, extent));
  return touched.length ? { start: touched[0][0], end: touched[touched.length - 1][1] } : null;
}

/**
 * Suggest a phrase wherever it stands in the sentence, as whole tokens, and is not yet marked.
 * @param {Sentence} sentence
 * @param {Span[]} spans
 * @param {{phrase: string, label: string}} known
 */
export function offer({ text, tokens }, spans, { phrase, label }) {
  if (!text.includes(phrase)) return spans;
  const characters = [...text];
  const length = [...phrase].length;
  const ends = new Set(tokens.map(([, end]) => end));
  for (const [start] of tokens) {
    const match = { start, end: start + length, label };
    const stands = ends.has(match.end) && characters.slice(start, match.end).join("") === phrase;
    if (stands && !spans.some((span) => overlap(span, match))) spans = place(spans, match);
  }
  return spans;
}

/**
 * The tokens and tags that a CoNLL export will have: a token is cut where a span's edge is in it.
 * @param {Sentence} sentence
 * @param {Span[]} spans
 * @returns {{word: string, tag: string, label?: string}[]}
 */
export function bioTags({ text, tokens }, spans) {
  const characters = [...text];
  const edges = [...new Set(spans.flatMap(({ start, end }) => [start, end]))];
  return tokens.flatMap(([first, last]) => {
    const cuts = [first, ...edges.filter((edge) => first < edge && edge < last), last];
    return cuts.slice(1).map((end, index) => {
      const start = cuts[index];
      const span = spans.find((candidate) => overlap(candidate, { start, end }));
      const tag = span ? `${span.start >= start ? "B" : "I"}-${span.label}` : "O";
      return { word: characters.slice(start, end).join(""), tag, label: span?.label };
    });
  });
}
