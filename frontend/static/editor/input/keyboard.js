// Which key asks for what.

/** @import {Display, Step} from "../types.js" */
/** @import {Session} from "../state/session.js" */
/** @import {Act, Actions} from "./actions.js" */
import { byId } from "../view/elements.js";
import { menuOrder } from "../view/menu.js";

const LEAP = 5;
/** @type {Record<string, string>} */
const PLACES = { Comma: ",", Period: ".", Slash: "/", BracketLeft: "[", BracketRight: "]", Space: " " };
const REPEATING = /^(arrow(left|right)|[,.[\] zy])$/;

/**
 * With an input method or a non-Latin layout on, the key's place stands in for its character.
 * @param {KeyboardEvent} event
 */
function keyOf({ key, code, shiftKey }) {
  if (/^[a-z0-9,.\/?[\] ]$/i.test(key)) return key.toLowerCase();
  const place = code.match(/^(?:Key|Digit|Numpad)(\w)$/)?.[1] ?? PLACES[code];
  if (place === "/" && shiftKey) return "?";
  // With Num Lock off, the number pad's keys are arrows.
  const isNamed = /^[A-Z][a-z]/.test(key) && !["Process", "Dead", "Unidentified"].includes(key);
  return (isNamed ? key : (place ?? code)).toLowerCase();
}

/**
 * @param {KeyboardEvent} event
 * @param {Session} session
 * @param {Actions} actions
 * @returns {(() => unknown) | undefined}
 */
function actionFor(event, session, actions) {
  const { shiftKey: shift } = event;
  const key = keyOf(event);
  // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
  const typed = event.getModifierState("AltGraph");
  const [alt, control] = [event.altKey && !typed, (event.ctrlKey || event.metaKey) && !typed];
  /** @type {Step} */
  const side = (key === "arrowright" || key === "]") === byId("sentence").matches(":dir(ltr)") ? 1 : -1;
  if (key === "[" || key === "]") return control ? undefined : () => actions.moveStart(side, alt);
  if (key === "arrowleft" || key === "arrowright") {
    return shift ? () => actions.extend(side, alt) : () => actions.move(side, control || alt ? LEAP : 1);
  }
  if (alt || (control && key !== "z" && key !== "y")) return undefined;
  // With no other reading to show, these keys scroll.
  if (/^arrow/.test(key) && !session.trail.current?.sentence.alternatives.length) return undefined;
  const label = session.work.project.labels.find((candidate) => candidate.key === key);
  if (label) return () => actions.label(label.name);
  return new Map(
    Object.entries({
      enter: actions.save,
      s: actions.skip,
      b: actions.back,
      f: actions.flag,
      z: shift ? actions.redo : actions.undo,
      y: actions.redo,
      a: actions.accept,
      e: actions.labelRepeats,
      delete: actions.remove,
      backspace: actions.remove,
      escape: actions.deselect,
      "/": actions.findLabel,
      " ": () => actions.nextDoubt(shift ? -1 : 1),
      ".": () => actions.toSpan(1),
      ",": () => actions.toSpan(-1),
      home: () => actions.toEnd(-1),
      end: () => actions.toEnd(1),
      arrowdown: () => actions.nextReading(1),
      arrowup: () => actions.nextReading(-1),
      x: actions.split,
      j: shift ? actions.joinPrevious : actions.joinNext,
      d: actions.document,
      g: actions.guide,
      t: actions.tags,
      "?": actions.keys,
    }),
  ).get(key);
}

/**
 * @param {Session} session
 * @param {Display} display
 * @param {Actions} actions
 * @param {Act} act
 */
export function listenToKeys(session, display, actions, act) {
  document.addEventListener("keydown", (event) => {
    const focus = event.target instanceof Element ? event.target : document.body;
    const key = keyOf(event);
    if (focus.closest("input, textarea, select, dialog[open], header")) return;
    if (focus.matches("a, button, summary") && (key === "enter" || key === " ")) return;
    if (focus.closest("#guide") && /^(arrow|home|end| )/.test(key)) return;
    const action = actionFor(event, session, actions);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.test(key)) act(action);
  });
  listenToSearch(session, display, act);
}

/**
 * @param {Session} session
 * @param {Display} display
 * @param {Act} act
 */
function listenToSearch(session, display, act) {
  const find = /** @type {HTMLInputElement} */ (byId("find"));
  /** @param {{typed?: string, active?: number}} change */
  function update(change) {
    const { menu } = display;
    const draft = session.trail.current;
    if (menu && draft) act(() => Object.assign(menu, change, { typing: true, order: menuOrder(session, draft, menu) }), true);
  }
  find.addEventListener("input", () => update({ typed: find.value, active: 0 }));
  find.addEventListener("keydown", (event) => {
    if (event.isComposing || !display.menu) return;
    const choices = byId("choices");
    const last = choices.querySelectorAll("button").length - (choices.querySelector("[data-choose]") ? 1 : 0);
    const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (step) update({ active: Math.max(0, Math.min(last, display.menu.active + step)) });
    else if (event.key === "Enter") /** @type {HTMLElement | null} */ (choices.querySelector(".active"))?.click();
    else if (event.key === "Escape") act(() => {});
    else return;
    event.preventDefault();
  });
}
