// The label menu and the handles, which stand at the selection.

/** @import {Display, Extent, Label} from "../types.js" */
/** @import {Draft} from "../state/draft.js" */
/** @import {Session} from "../state/session.js" */
import { gettext } from "../language.js";
import { likeliestFirst, matching } from "../state/advice.js";
import { markIn } from "../state/spans.js";
import { RIGHT_TO_LEFT } from "../state/text.js";
import { byId, fill, labelButton, make, show } from "./elements.js";
import { edgeBoxes } from "./geometry.js";

const GAP = 12;
const MOST_WITHOUT_SEARCH = 9;
const RECENT_SENTENCES = 20;

/**
 * The project's labels for the menu. They keep their order once the person has begun to choose.
 * @param {Session} session
 * @param {Draft} draft
 * @param {NonNullable<Display["menu"]>} menu
 * @returns {Label[]}
 */
export function menuOrder({ work, trail }, draft, menu) {
  const drafts = trail.seen.slice(0, trail.position + 1).slice(-RECENT_SENTENCES);
  const recent = drafts.flatMap(({ marks }) => marks.slice(-10).map(({ label }) => label)).reverse();
  return menu.order ?? likeliestFirst(work.project.labels, draft, recent);
}

/**
 * @param {Session} session
 * @param {Draft | undefined} draft
 * @param {Display["menu"]} menu
 */
export function drawMenu(session, draft, menu) {
  const selection = draft?.selection;
  show("menu", menu && draft);
  show("handles", menu && selection);
  if (!menu?.typed && document.activeElement !== byId("find")) /** @type {HTMLInputElement} */ (byId("find")).value = "";
  if (!menu || !draft) return;
  const { labels } = session.work.project;
  const found = matching(menuOrder(session, draft, menu), menu.typed);
  const name = menu.typed.trim();
  const added = session.mayManage && !labels.some((label) => label.name === name) ? name : "";
  const addition = gettext("Add the label “{name}”", { name });
  fill(byId("choices"), [found, added], () => [
    ...found.map(labelButton),
    ...(added ? [make("button", { class: "chip", "data-action": "addLabel" }, make("kbd", {}, "↓ ⏎"), addition)] : []),
    ...(found.length || added ? [] : [make("span", { class: "hint" }, gettext("No label matches."))]),
  ]);
  // A typing slip must not add a label, so that choice is never the one that Enter takes unasked.
  const active = menu.typing ? byId("choices").querySelectorAll("button")[menu.active - (found.length ? 0 : 1)] : null;
  for (const button of byId("choices").children) button.classList.toggle("active", button === active);
  show("find", menu.typing || labels.length > MOST_WITHOUT_SEARCH);
  show("menu-remove", selection && markIn(draft.marks, selection));
  show("menu-split", selection && selection.start > 0);
  const boxes = selection ? edgeBoxes(draft.text, selection) : [byId("find-label").getBoundingClientRect()];
  if (selection) placeHandles(draft, selection, boxes);
  placeMenu(boxes[0], boxes.at(-1) ?? boxes[0]);
  active?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Draft} draft
 * @param {Extent} selection
 * @param {DOMRect[]} boxes
 */
function placeHandles({ text }, { start, end }, boxes) {
  const origin = byId("handles").getBoundingClientRect();
  byId("handles").querySelectorAll("span").forEach((handle, index) => {
    const box = boxes[index];
    const onLeft = RIGHT_TO_LEFT.test(text.slice(text.graphemeAt(index ? end - 1 : start))) === Boolean(index);
    handle.className = onLeft ? "left" : "right";
    handle.style.translate = `${(onLeft ? box.left : box.right) - origin.left}px ${box.top - origin.top}px`;
    handle.style.height = `${box.height}px`;
  });
}

/**
 * @param {DOMRect} first
 * @param {DOMRect} last
 */
function placeMenu(first, last) {
  const menu = byId("menu");
  const { width, height } = menu.getBoundingClientRect();
  const start = first.top === last.top ? Math.min(first.left, last.left) : last.left;
  const left = Math.max(GAP, Math.min(start - GAP, document.documentElement.clientWidth - width - GAP));
  const fitsBelow = last.bottom + GAP + height < (visualViewport?.height ?? innerHeight);
  const top = fitsBelow ? last.bottom + GAP : Math.max(0, first.top - 2 * GAP - height);
  menu.style.translate = `${left}px ${top}px`;
}
