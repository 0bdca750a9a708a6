// Where the keys take the selection.

/** @import {Chosen, Extent, Step} from "../types.js" */
/** @import {Draft} from "./draft.js" */
import { markIn } from "./spans.js";

/**
 * The next token or whole span, going round at the ends.
 * @param {Draft} draft
 * @param {Step} step
 * @returns {Extent | null}
 */
export function nextStop({ text, marks, selection }, step) {
  const [near, far] = /** @type {("start" | "end")[]} */ (step > 0 ? ["start", "end"] : ["end", "start"]);
  for (const from of [selection?.[far], step > 0 ? 0 : text.length]) {
    const to = from === undefined ? undefined : text.nextEdge(from, far, step, false);
    if (from === undefined || to === undefined) continue;
    const between = { start: 0, end: 0, [near]: from, [far]: to };
    return markIn(marks, between) ?? text.trim(between);
  }
  return null;
}

/**
 * The next of some places, going round at the ends.
 * @param {Extent[]} places
 * @param {Extent | null} selection
 * @param {Step} step
 */
export function nextOf(places, selection, step) {
  const isBeyond = (/** @type {Extent} */ { start }) => selection && step * (start - selection.start) > 0;
  return step > 0 ? (places.find(isBeyond) ?? places[0]) : (places.findLast(isBeyond) ?? places.at(-1));
}

/**
 * The selection with one edge moved, or null if it cannot go there.
 * @param {Draft} draft
 * @param {"start" | "end"} edge
 * @param {Step} step
 * @param {boolean} byCharacter
 * @returns {Chosen | null}
 */
export function withEdgeMoved({ text, selection }, edge, step, byCharacter) {
  const place = selection ? text.nextEdge(selection[edge], edge, step, byCharacter) : undefined;
  if (!selection || place === undefined) return null;
  const moved = { ...selection, [edge]: place };
  return moved.start < moved.end ? moved : null;
}

/**
 * As Shift and an arrow do in any text: the same edge moves until it meets the other.
 * @param {Draft} draft
 * @param {Step} step
 * @param {boolean} byCharacter
 * @returns {Chosen | null}
 */
export function extended(draft, step, byCharacter) {
  const backward = draft.selection?.backward ?? false;
  const moved = withEdgeMoved(draft, backward ? "start" : "end", step, byCharacter);
  if (moved || backward === step < 0) return moved;
  const turned = withEdgeMoved(draft, backward ? "end" : "start", step, byCharacter);
  return turned && { ...turned, backward: !backward };
}
