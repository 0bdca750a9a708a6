// Between the browser's selection, which counts UTF-16 units in nodes, and offsets in a sentence.

/** @import {Extent} from "./types.js" */

/**
 * The part of the sentence that is selected, which may be empty.
 * @param {HTMLElement} sentence
 * @returns {Extent | null}
 */
export function selectedExtent(sentence) {
  const selection = getSelection();
  if (!selection?.rangeCount) return null;
  const range = selection.getRangeAt(0);
  if (!range.intersectsNode(sentence)) return null;
  return {
    start: offsetOf(sentence, range.startContainer, range.startOffset),
    end: offsetOf(sentence, range.endContainer, range.endOffset),
  };
}

/**
 * @param {HTMLElement} sentence
 * @param {Extent | null} extent
 */
export function select(sentence, extent) {
  if (!extent) return getSelection()?.removeAllRanges();
  getSelection()?.setBaseAndExtent(...pointAt(sentence, extent.start), ...pointAt(sentence, extent.end));
}

/**
 * The character under the pointer. A click's caret says only which gap it was nearest to.
 * @param {HTMLElement} sentence
 * @param {number} caret
 * @param {MouseEvent} click
 * @returns {Extent | null}
 */
export function characterClicked(sentence, caret, { clientX, clientY }) {
  for (const start of [caret, caret - 1].filter((offset) => offset >= 0)) {
    const range = new Range();
    range.setStart(...pointAt(sentence, start));
    range.setEnd(...pointAt(sentence, start + 1));
    const hit = [...range.getClientRects()].some(
      (box) => box.left <= clientX && clientX <= box.right && box.top <= clientY && clientY <= box.bottom,
    );
    if (hit) return { start, end: start + 1 };
  }
  return null;
}

/**
 * @param {HTMLElement} sentence
 * @param {Node} node
 * @param {number} offset
 */
function offsetOf(sentence, node, offset) {
  const before = new Range();
  before.selectNodeContents(sentence);
  // A drag may begin or end outside the sentence.
  const side = before.comparePoint(node, offset);
  if (side < 0) return 0;
  if (side === 0) before.setEnd(node, offset);
  return [...before.toString()].length;
}

/**
 * @param {HTMLElement} sentence
 * @param {number} offset
 * @returns {[Node, number]}
 */
function pointAt(sentence, offset) {
  const texts = document.createTreeWalker(sentence, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const characters = [...(texts.currentNode.nodeValue ?? "")];
    if (offset <= characters.length) {
      return [texts.currentNode, characters.slice(0, offset).join("").length];
    }
    offset -= characters.length;
  }
  return [sentence, sentence.childNodes.length];
}
