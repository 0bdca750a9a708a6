// One sentence being edited: its marks, the one in focus, and what can be undone.

/** @import {Extent, Mark, Sentence} from "./types.js" */
import { randomKey } from "./shelf.js";
import { place } from "./spans.js";

export class Draft {
  /** @type {Mark[][]} */
  earlier = [];
  /** @type {Mark | null} */
  focused = null;
  /** Whether there are edits that have not been saved. */
  edited = false;
  activeMs = 0;
  /** Which reading was last shown: 0 is the suggestions, and the runners-up follow. */
  reading = 0;
  /** Where it is kept in the browser: this tab's own key, then those that it was restored from. */
  keys = [randomKey()];

  /** @param {Sentence} sentence */
  constructor(sentence) {
    this.sentence = sentence;
    /** @type {Mark[]} */
    this.marks =
      sentence.annotation?.spans ??
      sentence.suggestions.map((span) => ({ ...span, suggested: true }));
  }

  /**
   * @param {Extent} extent
   * @param {string} label
   */
  label({ start, end }, label) {
    const mark = { start, end, label };
    this.replace(place(this.marks, mark));
    this.focused = mark;
  }

  /** @param {Mark} mark */
  remove(mark) {
    this.replace(this.marks.filter((other) => other !== mark));
  }

  /** @param {Mark[]} marks */
  replace(marks) {
    this.earlier.push(this.marks);
    this.marks = marks;
    this.focused = null;
    this.edited = true;
  }

  undo() {
    const marks = this.earlier.pop();
    if (!marks) return;
    this.marks = marks;
    this.focused = null;
    this.edited = true;
  }

  /**
   * Show another of the model's readings, around the person's own spans.
   * @param {1 | -1} step
   */
  stepReading(step) {
    const { suggestions, alternatives = [] } = this.sentence;
    if (!alternatives.length) return;
    const readings = [suggestions, ...alternatives.map(({ spans }) => spans)];
    this.reading = (this.reading + step + readings.length) % readings.length;
    /** @type {Mark[]} */
    const suggested = readings[this.reading].map((span) => ({ ...span, suggested: true }));
    this.replace(this.marks.filter((mark) => !mark.suggested).reduce(place, suggested));
  }

  /** @param {1 | -1} step */
  moveFocus(step) {
    const from = this.focused ? this.marks.indexOf(this.focused) : step > 0 ? -1 : 0;
    this.focused = this.marks.at((from + step) % this.marks.length) ?? null;
  }
}
