// Between offsets in the sentence, the page's text nodes, and points on the screen.

/** @import {Extent} from "../types.js" */
/** @import {SentenceText} from "../state/text.js" */
import { countLeading } from "../state/text.js";
import { byId } from "./elements.js";

/** @type {WeakMap<Node, number>} Where each of the sentence's text nodes starts, in UTF-16 units. */
const starts = new WeakMap();

/**
 * @param {SentenceText} text
 * @param {Extent} extent
 */
export function textNode(text, extent) {
  const node = new Text(text.slice(extent));
  starts.set(node, text.units[extent.start]);
  return node;
}

/**
 * @param {SentenceText} text
 * @param {Extent} extent
 */
export function rangeOf(text, { start, end }) {
  const range = new Range();
  range.setStart(...pointAt(text.units[start], 0));
  range.setEnd(...pointAt(text.units[end], 1));
  return range;
}

/**
 * The boxes of an extent's first and last characters.
 * @param {SentenceText} text
 * @param {Extent} extent
 */
export const edgeBoxes = (text, { start, end }) => [start, end - 1].map((offset) => boxOf(text, text.graphemeAt(offset)));

/**
 * The gap between characters that is nearest to a point.
 * @param {SentenceText} text
 * @param {{clientX: number, clientY: number}} point
 */
export function gapAt(text, { clientX, clientY }) {
  const [box, view] = [byId("sentence"), byId("reading")].map((element) => element.getBoundingClientRect());
  const x = Math.min(Math.max(clientX, box.left + 1), box.right - 1);
  const y = Math.min(Math.max(clientY, box.top + 1, view.top + 1), box.bottom - 1, view.bottom - 1);
  const caret = document.caretPositionFromPoint(x, y);
  return caret && byId("sentence").contains(caret.offsetNode) ? offsetAt(text, caret.offsetNode, caret.offset) : null;
}

/**
 * The character under a point. Its line counts as far up as the names above it.
 * @param {SentenceText} text
 * @param {{clientX: number, clientY: number}} point
 */
export function characterAt(text, point) {
  const gap = gapAt(text, point);
  const candidates = gap === null ? [] : [gap, gap - 1].filter((offset) => offset >= 0 && offset < text.length);
  return candidates.map((offset) => text.graphemeAt(offset)).find((extent) => {
    const { left, right, top, bottom, height } = boxOf(text, extent);
    const { clientX: x, clientY: y } = point;
    return left <= x && x <= right && top - height / 2 <= y && y <= bottom + height / 4;
  });
}

/**
 * What the browser itself has selected in the sentence, as a long press or a screen reader does.
 * @param {SentenceText} text
 * @returns {Extent | null}
 */
export function nativeSelection(text) {
  const selection = getSelection();
  const range = selection?.rangeCount && !selection.isCollapsed ? selection.getRangeAt(0) : null;
  if (!range || !byId("sentence").contains(range.commonAncestorContainer)) return null;
  const start = offsetAt(text, range.startContainer, range.startOffset);
  return text.trim({ start, end: offsetAt(text, range.endContainer, range.endOffset) });
}

/** @type {(text: SentenceText, extent: Extent) => DOMRect} */
function boxOf(text, extent) {
  const boxes = [...rangeOf(text, extent).getClientRects()];
  return boxes.findLast(({ width }) => width) ?? boxes[0] ?? new DOMRect();
}

/**
 * @param {SentenceText} text
 * @param {Node} node
 * @param {number} offset
 */
function offsetAt(text, node, offset) {
  const start = starts.get(node);
  if (start !== undefined) return text.offsetOf(start + offset);
  const before = new Range();
  before.setStart(byId("sentence"), 0);
  before.setEnd(node, offset);
  return text.offsetOf(before.toString().length);
}

/**
 * @param {number} unit
 * @param {0 | 1} lean Between two nodes, 1 takes the earlier.
 * @returns {[Node, number]}
 */
function pointAt(unit, lean) {
  /** @type {Node} */
  let node = byId("sentence");
  while (node.firstChild) {
    const children = /** @type {Node[]} */ ([...node.childNodes]).filter((child) => !Number.isNaN(startOf(child)));
    node = children[Math.max(0, countLeading(children, (child) => startOf(child) <= unit - lean) - 1)];
  }
  return [node, unit - startOf(node)];
}

/** @type {(node: Node) => number} */
const startOf = (node) => (node.firstChild ? startOf(node.firstChild) : (starts.get(node) ?? NaN));
