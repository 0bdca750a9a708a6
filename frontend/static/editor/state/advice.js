// Where to look, and which label is likeliest.

/** @import {Label, Mark, Span} from "../types.js" */
/** @import {Draft} from "./draft.js" */
import { coincide, fit, markIn, overlap } from "./spans.js";

const SURE_FROM = 0.8;
const WORTH_A_LOOK_FROM = 0.1;

/** @type {(mark: Mark) => boolean} */
export const isUnsure = ({ suggested, confidence }) => Boolean(suggested) && (confidence ?? 1) < SURE_FROM;

/**
 * The other labels that a mark's phrase has in other sentences, commonest first. A suggestion
 * that has the usual label is let be.
 * @param {Draft} draft
 * @param {Mark} mark
 */
export function otherLabels({ precedents, text }, mark) {
  const known = precedents.get(text.slice(mark));
  if (!known) return [];
  const counts = Object.entries(known).sort((a, b) => b[1] - a[1]);
  return mark.suggested && counts[0]?.[0] === mark.label ? [] : counts.filter(([label]) => label !== mark.label);
}

/**
 * Spans that the model nearly suggested, where nothing is marked.
 * @param {Draft} draft
 * @returns {Span[]}
 */
export function nearMisses({ sentence, marks }) {
  const likely = sentence.rivals.filter((rival) => chance(rival) >= WORTH_A_LOOK_FROM && !markIn(marks, rival));
  return likely.sort((a, b) => chance(b) - chance(a)).reduce(fit, /** @type {Span[]} */ ([]));
}

/**
 * Every place that deserves a second look, in order.
 * @param {Draft} draft
 */
export function doubts(draft) {
  const marks = draft.marks.filter((mark) => mark.suggested && (isUnsure(mark) || otherLabels(draft, mark).length));
  return [...marks, ...nearMisses(draft)].sort((a, b) => a.start - b.start);
}

/**
 * The labels for a selection: by the phrase's past, then by the model, then by recent use.
 * @param {Label[]} labels
 * @param {Draft} draft
 * @param {string[]} recent The labels last used, latest first.
 */
export function likeliestFirst(labels, { sentence, marks, precedents, selection, text }, recent) {
  if (!selection) return labels;
  const scores = new Map(labels.map(({ name }) => [name, 0]));
  /** @type {(name: string, score: number) => unknown} */
  const add = (name, score) => scores.set(name, (scores.get(name) ?? 0) + score);
  for (const [name, count] of Object.entries(precedents.get(text.slice(selection)) ?? {})) add(name, count);
  for (const span of [...marks, ...sentence.rivals].filter((other) => overlap(other, selection))) {
    add(span.label, chance(span) * (coincide(span, selection) ? 1 : 0.5));
  }
  recent.forEach((name, age) => add(name, 0.001 / (age + 1)));
  return labels.toSorted((a, b) => (scores.get(b.name) ?? 0) - (scores.get(a.name) ?? 0));
}

/**
 * The labels that hold every word typed: the very name first, then those that begin with it.
 * @param {Label[]} labels
 * @param {string} typed
 */
export function matching(labels, typed) {
  const wanted = typed.trim().toLowerCase();
  const rank = (/** @type {Label} */ { name }) =>
    [name.toLowerCase() === wanted, name.toLowerCase().startsWith(wanted), true].indexOf(true);
  const holds = (/** @type {Label} */ { name }) => wanted.split(" ").every((word) => name.toLowerCase().includes(word));
  return labels.filter(holds).sort((a, b) => rank(a) - rank(b));
}

/** @type {(span: Span) => number} */
const chance = ({ confidence }) => confidence ?? 1;
