// A sentence's text, by code point, grapheme and token.

/** @import {Extent, Sentence, Step} from "../types.js" */

/**
 * How many of the sorted items pass a test that only the first few pass.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => boolean} passes
 */
export function countLeading(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
// Their tokens are single letters, which mean nothing alone.
const UNSPACED_ALPHABET = /^[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/**
 * By most of the letters. A browser goes by the first, which is often a Latin name's.
 * @param {string} text
 */
export function directionOf(text) {
  const letters = text.slice(0, 500).match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

export class SentenceText {
  /** @param {Pick<Sentence, "text" | "tokens">} sentence */
  constructor({ text, tokens }) {
    this.string = text;
    this.tokens = tokens;
    /** Where each code point starts in UTF-16 units, which JavaScript counts. */
    this.units = [0];
    for (let unit = 0; unit < text.length; ) {
      unit += (text.codePointAt(unit) ?? 0) > 0xffff ? 2 : 1;
      this.units.push(unit);
    }
    this.length = this.units.length - 1;
  }

  /** @param {Extent} extent */
  slice({ start, end }) {
    return this.string.slice(this.units[start], this.units[end]);
  }

  /** @param {number} unit */
  offsetOf(unit) {
    return countLeading(this.units, (other) => other < unit);
  }

  /**
   * The whole tokens that an extent touches.
   * @param {Extent} extent
   * @returns {Extent | null}
   */
  snap(extent) {
    const touched = this.tokensIn(extent);
    return touched.length ? this.trim({ start: touched[0].start, end: touched[touched.length - 1].end }) : null;
  }

  /** @param {Extent} extent */
  tokensIn({ start, end }) {
    const first = countLeading(this.tokens, (token) => token[1] <= start);
    const stop = countLeading(this.tokens, (token) => token[0] < end);
    return this.tokens.slice(first, stop).map(([from, to]) => ({ start: from, end: to }));
  }

  /**
   * The extent in whole graphemes, without white space at its edges; null if nothing is left.
   * @param {Extent} extent
   * @returns {Extent | null}
   */
  trim({ start, end }) {
    while (start < end && this.#isBlank(start)) start++;
    while (start < end && this.#isBlank(end - 1)) end--;
    return start < end ? { start: this.graphemeAt(start).start, end: this.graphemeAt(end - 1).end } : null;
  }

  /** @param {number} offset */
  graphemeAt(offset) {
    return this.#segmentAt(offset, "grapheme");
  }

  /**
   * The token at a place or, where each character is a token, the word that it is part of.
   * @param {number} offset
   */
  wordAt(offset) {
    const grapheme = this.graphemeAt(offset);
    const token = this.snap(grapheme);
    const isOneGrapheme = token?.start === grapheme.start && token.end === grapheme.end;
    return isOneGrapheme ? this.snap(this.#segmentAt(offset, "word")) : token;
  }

  /**
   * The next place where a span's edge may be, if there is one.
   * @param {number} from
   * @param {"start" | "end"} edge
   * @param {Step} step
   * @param {boolean} byCharacter
   * @returns {number | undefined}
   */
  nextEdge(from, edge, step, byCharacter) {
    const side = edge === "start" ? 0 : 1;
    let place = from;
    do {
      if (step > 0 ? place >= this.length : place <= 0) return undefined;
      if (byCharacter) {
        place = step > 0 ? this.graphemeAt(place).end : this.graphemeAt(place - 1).start;
      } else {
        const earlier = countLeading(this.tokens, (token) => token[side] < place + (step > 0 ? 1 : 0));
        const token = this.tokens[step > 0 ? earlier : earlier - 1];
        if (!token) return undefined;
        place = token[side];
      }
    } while (this.#isBlank(place - side) || (!byCharacter && this.#isInsideUnspacedWord(place)));
    return place;
  }

  /**
   * Where a phrase stands as whole tokens.
   * @param {string} phrase
   */
  occurrences(phrase) {
    /** @type {Extent[]} */
    const found = [];
    for (let unit = this.string.indexOf(phrase); unit >= 0; unit = this.string.indexOf(phrase, unit + 1)) {
      const [start, end] = [this.offsetOf(unit), this.offsetOf(unit + phrase.length)];
      const stands = this.#isTokenEdge(start, 0) && this.#isTokenEdge(end, 1);
      if (stands && start >= (found.at(-1)?.end ?? 0)) found.push({ start, end });
    }
    return found;
  }

  /** @type {(offset: number, side: 0 | 1) => boolean} */
  #isTokenEdge = (offset, side) =>
    this.tokens[countLeading(this.tokens, (token) => token[side] < offset)]?.[side] === offset;

  /** @param {number} offset */
  #isInsideUnspacedWord(offset) {
    const isUnspaced = UNSPACED_ALPHABET.test(this.slice({ start: offset, end: offset + 1 }));
    return isUnspaced && this.#segmentAt(offset, "word").start < offset;
  }

  /** @param {number} offset */
  #isBlank(offset) {
    return offset < 0 || !this.slice({ start: offset, end: offset + 1 }).trim();
  }

  /** @type {Partial<Record<"grapheme" | "word", Intl.Segments>>} */
  #segments = {};

  /**
   * @param {number} offset
   * @param {"grapheme" | "word"} granularity
   * @returns {Extent}
   */
  #segmentAt(offset, granularity) {
    const segments = (this.#segments[granularity] ??= new Intl.Segmenter([], { granularity }).segment(this.string));
    const { index = this.string.length, segment = "" } = segments.containing(this.units[offset]) ?? {};
    return { start: this.offsetOf(index), end: this.offsetOf(index + segment.length) };
  }
}
