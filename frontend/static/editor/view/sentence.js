// Drawing the sentence, its marks and the selection.

/** @import {Extent, Label, Mark} from "../types.js" */
/** @import {Draft} from "../state/draft.js" */
/** @import {SentenceText} from "../state/text.js" */
import { isUnsure, nearMisses, otherLabels } from "../state/advice.js";
import { bioTags, markIn } from "../state/spans.js";
import { countLeading, directionOf } from "../state/text.js";
import { byId, colourOf, fill, make } from "./elements.js";
import { rangeOf, textNode } from "./geometry.js";

// A long text is drawn in blocks, so that an edit lays out one of them again and not all.
const BLOCK_CHARACTERS = 600;
const [BLOCKS_A_PASS, PASS_EVERY_MS] = [8, 30];
const TAGGED_CHARACTERS = 1000;
const STOP = /[.!?。！？\n]["”’)]?\s*$/u;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

/** @type {Draft | null} */
let shown = null;
/** @type {number[]} */
let cuts = [];
/** @type {WeakMap<Element, unknown[]>} What each block was last drawn from. */
const sources = new WeakMap();
let nextPass = 0;

/**
 * The blocks near the selection are drawn at once, and the others a few at a time after that.
 * @param {Draft} draft
 * @param {Label[]} labels
 * @param {number} spare How many of the others this pass may draw.
 */
export function drawSentence(draft, labels, spare = 0) {
  const { sentence, text, marks, focused, selection } = draft;
  const element = byId("sentence");
  element.dataset.sentenceId = `${sentence.id}`;
  if (draft !== shown) {
    [shown, cuts] = [draft, cutsOf(text)];
    element.dir = byId("tags").dir = directionOf(text.string);
    element.classList.toggle("long", cuts.length > 2);
    element.classList.toggle("tokens", draft.tagsTokens);
    element.replaceChildren(...cuts.slice(1).map(() => make("span", { class: "block" })));
  }
  // No block ends inside a span.
  const edges = cuts.map((cut) => markIn(marks, { start: cut, end: cut })?.end ?? cut);
  const ends = [selection?.start ?? 0, selection?.end ?? 1];
  const [first, last] = ends.map((offset, side) => countLeading(edges, (edge) => edge <= offset - side) - 1);
  const palette = JSON.stringify(labels);
  let isWhole = true;
  element.querySelector(".focused")?.classList.remove("focused");
  [...element.children].forEach((block, index) => {
    const within = { start: edges[index], end: edges[index + 1] };
    const inside = marks.slice(...[within.start, within.end].map((edge) => countLeading(marks, (mark) => mark.start < edge)));
    const source = [within.start, within.end, palette, ...inside, ...inside.map((mark) => otherLabels(draft, mark).length)];
    const earlier = sources.get(block);
    const isNear = index >= first - 1 && index <= last + 1;
    if (earlier?.length !== source.length || source.some((part, at) => part !== earlier[at])) {
      if (!isNear && spare-- <= 0) return void (isWhole = false);
      sources.set(block, source);
      block.replaceChildren(...interleave(text, within, inside, (at) => lookOf(draft, inside[at], inside[at + 1], labels), textNode));
    }
    if (focused && index === first) block.children[inside.indexOf(focused)].classList.add("focused");
  });
  highlight("chosen", draft, selection && !focused ? [selection] : []);
  highlight("repeat", draft, isWhole ? draft.repeats : []);
  highlight("near-miss", draft, isWhole ? nearMisses(draft) : []);
  clearTimeout(nextPass);
  if (!isWhole) nextPass = setTimeout(() => element.dataset.sentenceId && drawSentence(draft, labels, BLOCKS_A_PASS), PASS_EVERY_MS);
}

/**
 * A stretch of text with its spans as elements.
 * @param {SentenceText} text
 * @param {Extent} within
 * @param {Extent[]} spans
 * @param {(index: number) => Record<string, string>} attributesOf
 * @param {(text: SentenceText, extent: Extent) => Node | string} node
 */
export function interleave(text, within, spans, attributesOf, node) {
  const parts = [];
  let start = within.start;
  for (const [index, span] of spans.entries()) {
    if (start < span.start) parts.push(node(text, { start, end: span.start }));
    const mark = make("mark", attributesOf(index), node(text, span));
    mark.style.setProperty("--room", mark.dataset.room ?? null);
    parts.push(mark);
    start = span.end;
  }
  return start < within.end ? [...parts, node(text, { start, end: within.end })] : parts;
}

/**
 * @param {Draft} draft
 * @param {Label[]} labels
 */
export function drawTags({ sentence, text, marks, selection }, labels) {
  const page = Math.floor((selection?.start ?? 0) / TAGGED_CHARACTERS);
  const isLong = text.length > 2 * TAGGED_CHARACTERS;
  const within = isLong ? { start: page * TAGGED_CHARACTERS, end: (page + 1) * TAGGED_CHARACTERS } : { start: 0, end: text.length };
  fill(byId("tags"), [sentence.id, marks, within], () =>
    bioTags(text, marks, within).map(({ word, tag, label }) =>
      make("li", { class: label ? colourOf(labels, label) : "" }, make("span", {}, word), make("code", {}, sentence.task === "tags" ? (label ?? "_") : tag)),
    ),
  );
}

/**
 * The name sits above its span and takes no room, so that labelling never moves the text.
 * @param {Draft} draft
 * @param {Mark} mark
 * @param {Mark | undefined} next
 * @param {Label[]} labels
 */
function lookOf(draft, mark, next, labels) {
  const [unsure, contested] = [isUnsure(mark), otherLabels(draft, mark).length > 0];
  const states = [mark.suggested && "suggested", (unsure || contested) && "unsure"].filter(Boolean);
  const untilNext = next && draft.text.slice({ start: mark.start, end: Math.min(next.start, mark.start + 30) });
  const ems = untilNext ? [...untilNext].reduce((sum, one) => sum + (WIDE.test(one) ? 1 : 0.48), 0) : 14;
  return {
    class: ["mark", colourOf(labels, mark.label), ...states].join(" "),
    title: mark.label,
    "data-label": mark.label,
    "data-name": `${mark.label}${contested ? " !" : unsure ? " ?" : ""}`,
    "data-room": ems.toFixed(1),
  };
}

/**
 * Where blocks begin: after a full stop if one is near, and else at any token.
 * @param {SentenceText} text
 */
function cutsOf(text) {
  const found = [0];
  let last = 0;
  for (const [start] of text.length > 2 * BLOCK_CHARACTERS ? text.tokens : []) {
    if (start - last < BLOCK_CHARACTERS) continue;
    const atStop = STOP.test(text.slice({ start: start - 4, end: start }));
    if (atStop || start - last > 2 * BLOCK_CHARACTERS) found.push((last = start));
  }
  return [...found, text.length];
}

/**
 * @param {string} name
 * @param {Draft} draft
 * @param {Extent[]} extents
 */
function highlight(name, { text }, extents) {
  if (extents.length) CSS.highlights.set(name, new Highlight(...extents.map((extent) => rangeOf(text, extent))));
  else CSS.highlights.delete(name);
}
