// The text around the sentence: its two neighbours, or the document.

/** @import {Label, Passage} from "../types.js" */
/** @import {Draft} from "../state/draft.js" */
/** @import {Session} from "../state/session.js" */
import { gettext } from "../language.js";
import { directionOf, SentenceText } from "../state/text.js";
import { byId, colourOf, fill, make, show } from "./elements.js";
import { interleave } from "./sentence.js";

/**
 * Returns whether what stands above the sentence has changed.
 * @param {Session} session
 * @param {Draft} draft
 */
export function drawContext({ mode, passages, trail, work }, { sentence }) {
  const place = mode === "document" ? passages.findIndex(({ id }) => id === sentence.id) : -1;
  byId("reading").classList.toggle("document", mode === "document");
  show("join-previous", sentence.before);
  show("join-next", sentence.after);
  const [above] = /** @type {const} */ (["before", "after"]).map((side) => {
    if (place < 0) return fill(byId(side), sentence[side], () => neighbour(sentence[side]));
    const [first, stop] = side === "before" ? [0, place] : [place + 1, passages.length];
    const rows = passages.slice(first, stop).map((passage, index) => {
      const draft = trail.find(passage.id);
      const nearer = passages[first + index + (side === "before" ? 1 : -1)];
      const own = draft && (draft.edited || draft.sentence.annotation) ? ownView(draft, passage) : {};
      return { ...passage, ...own, apart: nearer.document !== passage.document };
    });
    const { labels } = work.project;
    return fill(byId(side), [rows, labels], () => rows.map((row) => passageElement(row, labels)));
  });
  return above;
}

/** @type {(text: string) => Node[]} */
const neighbour = (text) => (text ? [make("p", { dir: directionOf(text) }, text)] : []);

/**
 * The server's copy may be older than what this tab has done.
 * @param {Draft} draft
 * @param {Passage} passage
 */
function ownView({ marks, edited, sentence }, { text }) {
  if (!edited && !sentence.annotation?.spans) return { state: "skipped", spans: [] };
  return { state: edited ? "open" : "done", spans: marks.filter(({ end }) => end <= text.length) };
}

/**
 * @param {Passage & {apart: boolean}} passage
 * @param {Label[]} labels
 */
function passageElement({ id, text: string, spans, state, apart }, labels) {
  const text = new SentenceText({ text: string, tokens: [] });
  const look = (/** @type {number} */ at) => ({ class: `found ${colourOf(labels, spans[at].label)}`, "data-label": spans[at].label });
  const parts = interleave(text, { start: 0, end: text.length }, spans, look, (_, extent) => text.slice(extent));
  const title = state === "done" ? gettext("Done") : state === "skipped" ? gettext("Skipped") : "";
  const attributes = { class: `passage ${state}${apart ? " apart" : ""}`, dir: directionOf(string), title, tabindex: "-1", "data-open": `${id}` };
  return make("button", attributes, ...parts);
}
