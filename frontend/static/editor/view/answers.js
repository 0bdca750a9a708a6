// In review: everyone's answers and flags, stacked under the sentence.

/** @import {Label, Span} from "../types.js" */
/** @import {Draft} from "../state/draft.js" */
import { gettext } from "../language.js";
import { coincide, markIn } from "../state/spans.js";
import { byId, colourOf, fill, make, show } from "./elements.js";

/**
 * The gold, if there is any, and then each person's answer.
 * @param {Draft} draft
 * @returns {{name: string, spans: Span[], reliability?: number | null}[]}
 */
export function readingsOf({ sentence: { review } }) {
  if (!review) return [];
  return [...(review.gold ? [{ name: gettext("The gold now"), spans: review.gold }] : []), ...review.answers];
}

/**
 * @param {Draft} draft
 * @param {Label[]} labels
 */
export function drawAnswers(draft, labels) {
  const { review, id } = draft.sentence;
  document.documentElement.toggleAttribute("data-reviewing", Boolean(review));
  show("answers", review?.flags.length || readingsOf(draft).length);
  if (!review) return;
  /** @type {(span: Span) => boolean} */
  const isOnScreen = (span) => coincide(span, markIn(draft.marks, span) ?? null) && markIn(draft.marks, span)?.label === span.label;
  fill(byId("answers"), [id, draft.marks, labels], () => [
    ...review.flags.map(({ name, comment }) =>
      make("p", { class: "warns" }, make("bdi", { class: "who" }, name), make("bdi", {}, gettext("Flagged. {comment}", { comment }))),
    ),
    ...readingsOf(draft).map(({ name, spans, reliability }, index) => {
      const trust = reliability ? [make("span", { class: "hint", title: gettext("How often colleagues agree with their spans") }, ` ${Math.round(100 * reliability)}%`)] : [];
      const pieces = spans.flatMap((span, at) => [
        draft.text.slice({ start: spans[at - 1]?.end ?? 0, end: span.start }),
        make("mark", { class: `found ${colourOf(labels, span.label)}${isOnScreen(span) ? " same" : ""}` }, draft.text.slice(span), make("small", {}, span.label)),
      ]);
      const rest = draft.text.slice({ start: spans.at(-1)?.end ?? 0, end: draft.text.length });
      const isTaken = spans.length === draft.marks.length && spans.every(isOnScreen);
      const attributes = { "data-answer": `${index}`, "aria-current": `${isTaken}`, title: gettext("Take this answer") };
      return make("button", attributes, make("span", { class: "who" }, make("bdi", {}, name), ...trust), make("span", { class: "listed", dir: "auto" }, ...pieces, rest));
    }),
  ]);
}
