// What can be done to a sentence's spans, which are sorted and never overlap.

/** @import {Extent, Mark, Project, Span} from "../types.js" */
/** @import {SentenceText} from "./text.js" */
import { countLeading } from "./text.js";

/** @type {(a: Extent, b: Extent) => boolean} */
export const overlap = (a, b) => a.start < b.end && b.start < a.end;

/** @type {(a: Extent, b: Extent | null | undefined) => boolean} */
export const coincide = (a, b) => a.start === b?.start && a.end === b.end;

/** @type {(marks: Mark[]) => Span[]} */
export const asSpans = (marks) => marks.map(({ start, end, label }) => ({ start, end, label }));

/** @type {(spans: Span[]) => Mark[]} */
export const asSuggested = (spans) => spans.map((span) => ({ ...span, suggested: true }));

/**
 * The first of the marks that an extent overlaps.
 * @template {Extent} T
 * @param {T[]} marks
 * @param {Extent} extent
 * @returns {T | undefined}
 */
export function markIn(marks, extent) {
  const mark = marks[countLeading(marks, ({ end }) => end <= extent.start)];
  return mark && overlap(mark, extent) ? mark : undefined;
}

/**
 * The marks with one more, which replaces those that it overlaps.
 * @param {Mark[]} marks
 * @param {Mark} added
 */
export function place(marks, added) {
  const first = countLeading(marks, ({ end }) => end <= added.start);
  const stop = countLeading(marks, ({ start }) => start < added.end);
  return marks.toSpliced(first, stop - first, added);
}

/**
 * The marks with one more, if it fits between them.
 * @type {(marks: Mark[], added: Mark) => Mark[]}
 */
export const fit = (marks, added) => (markIn(marks, added) ? marks : place(marks, added));

/**
 * The spans under the names that their labels have now, less those of deleted labels.
 * @template {Span} T
 * @param {T[]} spans
 * @param {Pick<Project, "former_labels">} project
 * @returns {T[]}
 */
export function follow(spans, { former_labels: now }) {
  const isFormer = (/** @type {T} */ span) => Object.hasOwn(now, span.label) && now[span.label] !== span.label;
  if (!spans.some(isFormer)) return spans;
  return spans.map((span) => (isFormer(span) ? { ...span, label: now[span.label] ?? "" } : span)).filter((s) => s.label);
}

/**
 * The tokens and tags that a CoNLL export will have: a token is cut where a span's edge is in it.
 * @param {SentenceText} text
 * @param {Span[]} spans
 * @param {Extent} within
 * @returns {{word: string, tag: string, label?: string}[]}
 */
export function bioTags(text, spans, within) {
  const edges = [...new Set(spans.flatMap(({ start, end }) => [start, end]))];
  const tokens = text.tokens.filter(([start, end]) => overlap({ start, end }, within));
  return tokens.flatMap(([first, last]) => {
    const cuts = [first, ...edges.filter((edge) => first < edge && edge < last), last];
    return cuts.slice(1).map((end, index) => {
      const piece = { start: cuts[index], end };
      const span = markIn(spans, piece);
      const tag = span ? `${span.start >= piece.start ? "B" : "I"}-${span.label}` : "O";
      return { word: text.slice(piece), tag, label: span?.label };
    });
  });
}
