// The mouse and the finger: selecting, dragging a span's edge, and pressing buttons.

/** @import {Display, Extent} from "../types.js" */
/** @import {Draft} from "../state/draft.js" */
/** @import {Session} from "../state/session.js" */
/** @import {Act, Actions} from "./actions.js" */
import { markIn } from "../state/spans.js";
import { byId } from "../view/elements.js";
import { characterAt, gapAt, nativeSelection } from "../view/geometry.js";
import { menuOrder } from "../view/menu.js";

// A hand that means to click still moves a little.
const SLIP_PIXELS = 4;
const DOUBLE_CLICK_MS = 450;

/**
 * @param {Session} session
 * @param {Display} display
 * @param {Actions} actions
 * @param {Act} act
 */
export function listenToPointer(session, display, actions, act) {
  const reading = byId("reading");
  let lastClick = { at: -Infinity, x: 0, y: 0 };

  /** @type {(draft: Draft, change: () => void) => void} */
  const finish = (draft, change) =>
    act(() => {
      session.work.edit(change, draft);
      display.menu = draft.selection && { typed: "", active: 0, typing: false };
    });

  /**
   * @param {Draft} draft
   * @param {PointerEvent} event
   * @param {Extent | null} earlier The selection before the press.
   */
  function clicked({ text, marks }, event, earlier) {
    const { timeStamp: at, clientX: x, clientY: y } = event;
    const isDouble = at - lastClick.at < DOUBLE_CLICK_MS && Math.hypot(x - lastClick.x, y - lastClick.y) < 3 * SLIP_PIXELS;
    lastClick = { at, x, y };
    const character = characterAt(text, event);
    if (!character) return null;
    const picked = event.altKey ? text.trim(character) : text.snap(character);
    if (event.shiftKey && earlier && picked) {
      return { start: Math.min(earlier.start, picked.start), end: Math.max(earlier.end, picked.end) };
    }
    if (event.altKey) return picked;
    return isDouble ? text.wordAt(character.start) : (markIn(marks, character) ?? picked);
  }

  reading.addEventListener("pointerdown", (down) => {
    const draft = session.trail.current;
    const target = /** @type {HTMLElement} */ (down.target);
    if (!draft || session.busy || down.button !== 0 || !down.isPrimary || !target.closest("#sentence, #handles")) return;
    const { text, selection: earlier } = draft;
    const { edge } = target.dataset;
    reading.classList.add("dragging");
    const anchor = edge && earlier ? earlier[edge === "start" ? "end" : "start"] : gapAt(text, down);
    const listening = new AbortController();
    let dragged = false;

    /** @param {PointerEvent} event */
    function follow(event) {
      dragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLIP_PIXELS;
      const gap = dragged ? gapAt(text, event) : null;
      if (!draft || anchor === null || gap === null) return;
      const extent = { start: Math.min(anchor, gap), end: Math.max(anchor, gap) };
      const picked = event.altKey ? text.trim(extent) : text.snap(extent);
      // The edge that is not being dragged stays where it is, even inside a token.
      if (picked && edge) picked[gap > anchor ? "start" : "end"] = anchor;
      act(() => draft.select(picked && text.trim(picked)));
    }

    /** @param {PointerEvent} event */
    function end(event) {
      if (!draft) return;
      const reached = dragged ? draft.selection : null;
      const picked = event.type === "pointerup" && !reached && !edge ? clicked(draft, event, earlier) : reached;
      listening.abort();
      reading.classList.remove("dragging");
      draft.selection = earlier;
      if (event.type === "pointercancel" || draft !== session.trail.current) return session.changed();
      finish(draft, () => (edge ? draft.resize(picked) : draft.select(picked)));
    }

    const { signal } = listening;
    document.addEventListener("pointermove", follow, { signal });
    document.addEventListener("pointerup", end, { signal });
    document.addEventListener("pointercancel", end, { signal });
  });

  document.addEventListener("mousedown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.button !== 0 || target.closest("dialog")) return;
    if (target.closest("#sentence, #handles, main button")) {
      event.preventDefault(); // the browser selects nothing itself, and Enter goes on saving
      byId("sentence").focus({ preventScroll: true });
    } else if (display.menu && !target.closest("#menu")) {
      act(() => {});
    }
  });

  document.addEventListener("selectionchange", () => {
    const draft = session.trail.current;
    const extent = draft && nativeSelection(draft.text);
    if (draft && extent) finish(draft, () => draft.select(extent));
  });

  document.addEventListener("copy", (event) => {
    const draft = session.trail.current;
    if (!draft || document.activeElement !== byId("sentence") || !getSelection()?.isCollapsed) return;
    event.clipboardData?.setData("text/plain", draft.selection ? draft.text.slice(draft.selection) : draft.text.string);
    event.preventDefault();
  });

  byId("menu").addEventListener("pointerenter", () => {
    const draft = session.trail.current;
    if (display.menu && draft) display.menu.order = menuOrder(session, draft, display.menu);
  });

  document.addEventListener("click", ({ target, detail: clicks }) => {
    const { action, choose, open } = /** @type {Element} */ (target).closest("button")?.dataset ?? {};
    if (action === "save" && clicks > 1) return;
    if (action) act(/** @type {() => unknown} */ (actions[/** @type {keyof Actions} */ (action)]));
    else if (choose) act(() => actions.label(choose));
    else if (open) act(() => actions.open(Number(open)));
  });
}
