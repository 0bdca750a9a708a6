// Drawing the whole editor from its state. Each part redraws only what has changed.

/** @import {Chosen, Display} from "../types.js" */
/** @import {Draft} from "../state/draft.js" */
/** @import {Session} from "../state/session.js" */
import { drawAnswers } from "./answers.js";
import { drawContext } from "./context.js";
import { byId, fill, labelButton, show } from "./elements.js";
import { edgeBoxes } from "./geometry.js";
import { drawMenu } from "./menu.js";
import { drawNotes } from "./notes.js";
import { drawSentence, drawTags } from "./sentence.js";
import { drawEnding, drawStanding } from "./standing.js";

const MOST_IN_BAR = 12;
const MARGIN = 56;

/** @type {{draft?: Draft, selection?: Chosen | null}} What was last scrolled into view. */
let revealed = {};

/**
 * @param {Session} session
 * @param {Display} display
 */
export function draw(session, display) {
  const draft = session.trail.current;
  const { labels } = session.work.project;
  show("sheet", draft);
  show("ending", !draft);
  show("tags", display.tags);
  show("guide", display.guide);
  const inBar = labels.length > MOST_IN_BAR ? labels.filter(({ key }) => key) : labels;
  fill(byId("labels"), inBar, () => inBar.map(labelButton));
  drawStanding(session);
  drawButtons(session, display);
  if (draft) {
    const shifted = drawContext(session, draft);
    drawSentence(draft, labels);
    if (display.tags) drawTags(draft, labels);
    drawAnswers(draft, labels);
    drawNotes(draft, display.hint);
    reveal(draft, shifted, session.mode === "document");
  } else {
    delete byId("sentence").dataset.sentenceId;
    drawEnding(session, display.hint);
  }
  drawMenu(session, draft, display.menu);
}

/**
 * @param {Session} session
 * @param {Display} display
 */
function drawButtons({ trail, work: { history }, mode }, { tags, guide }) {
  /** @type {Record<string, boolean>} */
  const off = { back: trail.position === 0, undo: !history.done.length, redo: !history.undone.length };
  /** @type {Record<string, boolean>} */
  const pressed = { tags, guide, document: mode === "document" };
  for (const button of document.querySelectorAll("button[data-action]")) {
    const action = button.getAttribute("data-action") ?? "";
    if (action in off) button.toggleAttribute("disabled", off[action]);
    if (action in pressed && button.ariaPressed) button.ariaPressed = `${pressed[action]}`;
  }
}

/**
 * Scroll only when the person has moved, so that their own scrolling is let be.
 * @param {Draft} draft
 * @param {boolean} shifted
 * @param {boolean} inDocument
 */
function reveal(draft, shifted, inDocument) {
  const [reading, sentence] = [byId("reading"), byId("sentence")];
  if (draft !== revealed.draft || shifted) {
    if (inDocument) reading.scrollTop = sentence.offsetTop - Math.max(0, reading.clientHeight - sentence.offsetHeight) / 2;
    else if (revealed.draft) reading.scrollTop = 0;
    if (revealed.draft && draft !== revealed.draft && reading.getBoundingClientRect().top < 0) byId("sheet").scrollIntoView();
  }
  if (draft.selection && (draft.selection !== revealed.selection || shifted)) {
    const box = edgeBoxes(draft.text, draft.selection)[draft.selection.backward ? 0 : 1];
    const { top, bottom } = reading.getBoundingClientRect();
    const before = reading.scrollTop;
    reading.scrollTop += beyond(box.top, box.bottom, top, bottom);
    const by = reading.scrollTop - before;
    scrollBy(0, beyond(box.top - by, box.bottom - by, 0, innerHeight));
  }
  revealed = { draft, selection: draft.selection };
}

/** @type {(top: number, bottom: number, least: number, most: number) => number} */
const beyond = (top, bottom, least, most) => (top < least ? top - least - MARGIN : bottom > most ? bottom - most + MARGIN : 0);
