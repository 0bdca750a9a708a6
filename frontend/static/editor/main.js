// Wiring: keys and clicks change the session, and the view draws it.

/** @import {Start} from "./session.js" */
import { connect } from "./http.js";
import { characterClicked, select, selectedExtent } from "./selection.js";
import { Session } from "./session.js";
import { snap, trim } from "./spans.js";
import { byId, draw } from "./view.js";

const SYNC_EVERY_MS = 3000;
// Nobody reads a sentence this quickly, so a second Enter within it is a slip.
const DOUBLE_PRESS_MS = 250;
// A longer pause is a break, not work.
const LONGEST_PAUSE_MS = 30_000;

/** @type {Start} */
const start = JSON.parse(byId("start").textContent ?? "");
const display = { showTags: false, hint: "" };
const redraw = () => draw(session, display);
const session = new Session(start, localStorage, connect(start.userId), redraw);
const { trail } = session;
const sentenceElement = byId("sentence");
let lastActedAt = performance.now();
/** @type {(() => void) | null} */
let lastAction = null;

/** @type {Record<string, () => void>} */
const ACTIONS = {
  save: () => session.save(),
  skip: () => session.skip(),
  back: () => trail.back(),
  undo: () => trail.current?.undo(),
  tags: () => (display.showTags = !display.showTags),
  nextSpan: () => moveFocus(1),
  previousSpan: () => moveFocus(-1),
  nextReading: () => trail.current?.stepReading(1),
  previousReading: () => trail.current?.stepReading(-1),
  openTrouble: () => session.openTrouble(),
  accept() {
    const mark = trail.current?.focused;
    if (mark) trail.current?.label(mark, mark.label);
  },
  remove() {
    const mark = trail.current?.focused;
    if (mark) trail.current?.remove(mark);
  },
  deselect() {
    select(sentenceElement, null);
    if (trail.current) trail.current.focused = null;
  },
  async takeBackSkipped() {
    if (!(await session.takeBackSkipped())) display.hint = "You have no skipped sentences.";
    redraw();
  },
};

/** @type {Record<string, () => void>} */
const KEYS = {
  enter: ACTIONS.save,
  s: ACTIONS.skip,
  b: ACTIONS.back,
  z: ACTIONS.undo,
  t: ACTIONS.tags,
  a: ACTIONS.accept,
  delete: ACTIONS.remove,
  backspace: ACTIONS.remove,
  escape: ACTIONS.deselect,
  arrowright: ACTIONS.nextSpan,
  arrowdown: ACTIONS.nextReading,
  arrowup: ACTIONS.previousReading,
  arrowleft: ACTIONS.previousSpan,
};

/** @param {() => void} action */
function act(action) {
  const pause = performance.now() - lastActedAt;
  if (action === ACTIONS.save && lastAction === action && pause < DOUBLE_PRESS_MS) return;
  if (trail.current) trail.current.activeMs += Math.min(pause, LONGEST_PAUSE_MS);
  lastActedAt += pause;
  lastAction = action;
  display.hint = "";
  action();
  if (trail.current?.edited) trail.keep(trail.current);
  redraw();
}

/** @param {1 | -1} step */
function moveFocus(step) {
  select(sentenceElement, null);
  trail.current?.moveFocus(step);
}

/** @param {string} label */
function applyLabel(label) {
  const draft = trail.current;
  if (!draft) return;
  const selected = selectedExtent(sentenceElement);
  const extent = (selected && trim(draft.sentence.text, selected)) ?? draft.focused;
  if (extent) draft.label(extent, label);
  else display.hint = "Select some text or a span first, then choose its label.";
  select(sentenceElement, null);
}

/** @param {MouseEvent} event */
function finishSelecting(event) {
  const draft = trail.current;
  if (!draft || !(event.target instanceof Element)) return;
  let extent = selectedExtent(sentenceElement);
  const dragged = extent && extent.start < extent.end;
  const clickedMark = dragged ? null : event.target.closest("mark");
  draft.focused = clickedMark ? draft.marks[Number(clickedMark.dataset.index)] : null;
  if (extent && !dragged) extent = clickedMark ? null : characterClicked(sentenceElement, extent.start, event);
  if (extent) extent = event.altKey ? trim(draft.sentence.text, extent) : snap(draft.sentence, extent);
  select(sentenceElement, extent);
}

/**
 * With an input method or a non-Latin layout on, the key's place stands in for its letter.
 * @param {KeyboardEvent} event
 */
function keyOf({ key, code }) {
  const place = code.match(/^(?:Key|Digit|Numpad)(\w)$/)?.[1];
  return (place && !/^[a-z0-9]$/i.test(key) ? place : key).toLowerCase();
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const focus = event.target instanceof Element ? event.target : document.body;
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (focus.matches("input, textarea, select") || (key === "enter" && focus.matches("a, button"))) return;
  // With no other reading to show, these keys scroll the page.
  if (["arrowup", "arrowdown"].includes(key) && !trail.current?.sentence.alternatives?.length) return;
  const label = session.project.labels.find((candidate) => candidate.key === key);
  const action = KEYS[key] ?? (label && (() => applyLabel(label.name)));
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) act(action);
});

document.addEventListener("mousedown", (event) => {
  if (event.button !== 0 || !(event.target instanceof Element)) return;
  if (event.target.closest("main button")) {
    event.preventDefault(); // keeps the selection, and keeps Enter for saving
  } else if (sentenceElement.contains(event.target)) {
    // Pressing inside a selection would start to drag its text.
    if (!event.shiftKey && event.detail === 1) select(sentenceElement, null);
    document.addEventListener("mouseup", (up) => act(() => finishSelecting(up)), { once: true });
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  const draft = trail.current;
  const mark = button?.closest("mark");
  const { action, label } = button?.dataset ?? {};
  if (action) act(ACTIONS[action]);
  else if (label) act(() => applyLabel(label));
  else if (mark && draft) act(() => draft.remove(draft.marks[Number(mark.dataset.index)]));
});

addEventListener("beforeunload", (event) => {
  if (session.outbox.waiting.length && session.status !== 200) event.preventDefault();
});
addEventListener("online", () => session.sync());
setInterval(() => {
  // A tab left open lets its reservations lapse, so that colleagues get those sentences.
  const present = !document.hidden && performance.now() - lastActedAt < 20 * LONGEST_PAUSE_MS;
  if (present || session.outbox.waiting.length) session.sync();
}, SYNC_EVERY_MS);

redraw();
if (session.outbox.waiting.length) session.sync();
