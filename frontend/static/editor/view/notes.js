// The lines under the sentence, which say what is worth knowing about it.

/** @import {Draft} from "../state/draft.js" */
import { gettext } from "../language.js";
import { doubts, nearMisses, otherLabels } from "../state/advice.js";
import { asSpans, coincide } from "../state/spans.js";
import { actionButton, byId, fill, make, setText } from "./elements.js";

/** @typedef {{text: string, warns?: boolean, button?: [action: string, key: string, text: string]}} Note */

const MOST_PRECEDENTS = 2;
const LONGEST_QUOTE = 40;

/**
 * @param {Draft} draft
 * @param {string} hint
 */
export function drawNotes(draft, hint) {
  const notes = [hint && { text: hint, warns: true }, ...precedentNotes(draft), selectionNote(draft), ...sentenceNotes(draft)];
  const given = /** @type {Note[]} */ (notes.filter(Boolean));
  fill(byId("notes"), given, () =>
    given.map(({ text, warns, button }) =>
      make("span", { class: warns ? "note warns" : "note" }, text, ...(button ? [actionButton(...button)] : [])),
    ),
  );
  const { selection, focused, text, marks } = draft;
  // A screen reader is told what the eye sees at a glance.
  const spoken = selection ? [focused ?? { ...selection, label: "" }] : marks.slice(0, 10);
  const whole = selection ? [] : [text.string.slice(0, 300)];
  setText("spoken", [...whole, ...spoken.map((mark) => `${text.slice(mark).slice(0, 300)} ${mark.label}`)].join("; "));
}

/**
 * @param {Draft} draft
 * @returns {Note[]}
 */
function precedentNotes(draft) {
  const marks = draft.focused ? [draft.focused, ...draft.marks] : draft.marks;
  const texts = marks.flatMap((mark) => {
    const others = otherLabels(draft, mark);
    if (!others.length) return [];
    const phrase = draft.text.slice(mark);
    const same = Object.entries(draft.precedents.get(phrase) ?? {}).filter(([label]) => label === mark.label);
    const counts = [...others.slice(0, 3), ...same].map(([label, count]) => `${label} ×${count}`).join(", ");
    const quoted = [...phrase].length > LONGEST_QUOTE ? `${[...phrase].slice(0, LONGEST_QUOTE).join("")}…` : phrase;
    return gettext("Elsewhere, “{phrase}” is {counts}.", { phrase: `\u2068${quoted}\u2069`, counts });
  });
  return [...new Set(texts)].slice(0, MOST_PRECEDENTS).map((text) => ({ text, warns: true }));
}

/**
 * @param {Draft} draft
 * @returns {Note | undefined}
 */
function selectionNote(draft) {
  const { focused, repeats, selection } = draft;
  if (repeats.length) {
    const text = gettext("Other places with this phrase: {count}.", { count: repeats.length });
    return { text, button: ["labelRepeats", "E", gettext("Label them too")] };
  }
  const offered = focused?.suggested ? focused : nearMisses(draft).find((span) => coincide(span, selection));
  if (!offered?.confidence) return undefined;
  const values = { label: offered.label, percent: Math.round(100 * offered.confidence) };
  return { text: gettext("{label}: {percent}% likely.", values), button: ["accept", "A", gettext("Accept")] };
}

/**
 * @param {Draft} draft
 * @returns {(Note | false)[]}
 */
function sentenceNotes(draft) {
  const { annotation, blind, alternatives, flag, review, missing_labels: missing } = draft.sentence;
  const unsure = doubts(draft).length;
  const reading = { number: draft.reading + 1, total: alternatives.length + 1 };
  return [
    flag !== null && { text: review ? gettext("Your comment: {comment}", { comment: flag }) : gettext("Flagged. {comment}", { comment: flag }), warns: true },
    Boolean(review) && !annotation && !draft.edited && { text: proposalNote(draft) },
    missing.length > 0 && { text: gettext("Added since this was answered: {labels}.", { labels: missing.join(", ") }), warns: true },
    annotation !== null && !missing.length && { text: standing(draft) },
    blind && !annotation && { text: gettext("No suggestions for this one: a few sentences are labelled unaided, to score the model fairly.") },
    unsure > 0 && { text: "", button: ["nextDoubt", gettext("Space"), gettext("Next doubt ({count})", { count: unsure })] },
    alternatives.length > 0 && { text: "", button: ["nextReading", "↓", gettext("Another reading ({number} of {total})", reading)] },
  ];
}

/** @param {Draft} draft */
function standing({ sentence, edited }) {
  if (!sentence.annotation?.spans) return gettext("You skipped this sentence.");
  return edited ? gettext("Enter saves your changes.") : gettext("You have saved this sentence. You can still change it.");
}

/** @param {Draft} draft */
function proposalNote({ sentence: { review }, marks }) {
  if (review?.queue === "mistakes") return gettext("This is the proposed fix. Enter accepts it, and S keeps the gold.");
  const isGold = JSON.stringify(review?.gold) === JSON.stringify(asSpans(marks));
  return isGold ? gettext("This is the gold. Enter confirms it.") : gettext("This is the proposed resolution. Enter accepts it.");
}
