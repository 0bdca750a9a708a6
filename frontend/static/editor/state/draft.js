// One sentence being edited: its marks and the selection.

/** @import {Chosen, Extent, Mark, Project, Sentence, Step} from "../types.js" */
import { randomKey } from "./shelf.js";
import { asSuggested, coincide, fit, follow, markIn, overlap, place } from "./spans.js";
import { SentenceText } from "./text.js";

export class Draft {
  /** @type {Chosen | null} */
  selection = null;
  activeMs = 0;
  /** Which reading was last shown: 0 is the suggestions, and the runners-up follow. */
  reading = 0;
  /** @type {string | null} A flag's comment that has been typed and not sent. */
  comment = null;
  /** @type {Map<string, Record<string, number> | undefined>} By phrase, its labels in other sentences. */
  precedents = new Map();
  /** Where it is kept in the browser: this tab's own key, then those that it was restored from. */
  keys = [randomKey()];

  /** @param {Sentence} sentence */
  constructor(sentence) {
    this.sentence = sentence;
    this.text = new SentenceText(sentence);
    const suggested = asSuggested(sentence.suggestions);
    const answered = sentence.annotation?.spans;
    const added = suggested.filter(({ label }) => sentence.missing_labels.includes(label));
    /** @type {Mark[]} */
    this.marks = answered ? added.reduce(fit, answered) : suggested;
    /** @type {Mark[] | null} The marks that need no keeping, as the server has them or gave them. */
    this.settled = this.marks;
  }

  get edited() {
    return this.marks !== this.settled;
  }

  get tagsTokens() {
    return this.sentence.task === "tags";
  }

  /** The mark that is selected, if one is. */
  get focused() {
    const mark = this.selection && markIn(this.marks, this.selection);
    return mark && coincide(mark, this.selection) ? mark : undefined;
  }

  /** The other places of the selected span's phrase that could take its label. */
  get repeats() {
    const own = this.focused;
    if (!own || own.suggested) return [];
    return this.text.occurrences(this.text.slice(own)).filter((extent) => {
      const mark = markIn(this.marks, extent);
      return !mark || (coincide(mark, extent) && mark.label !== own.label);
    });
  }

  /** @param {Extent | null | undefined} extent */
  select(extent) {
    this.selection = extent ? { start: extent.start, end: extent.end } : null;
  }

  /** @param {string} label */
  label(label) {
    if (!this.selection) return;
    const extents = this.tagsTokens ? this.text.tokensIn(this.selection) : [this.selection];
    this.marks = extents.map(({ start, end }) => ({ start, end, label })).reduce(place, this.marks);
  }

  /**
   * Tag the selected tokens, or else the first that has no tag, and go on to the next.
   * @param {string} label
   */
  tagAndGoOn(label) {
    const tokens = this.text.tokensIn({ start: 0, end: this.text.length });
    this.select(this.selection ?? tokens.find((token) => !markIn(this.marks, token)));
    const end = this.selection?.end ?? Infinity;
    this.label(label);
    this.select(tokens.find(({ start }) => start >= end));
  }

  labelRepeats() {
    const label = this.focused?.label ?? "";
    this.marks = this.repeats.map((extent) => ({ ...extent, label })).reduce(place, this.marks);
  }

  /** Remove every mark that the selection touches. */
  remove() {
    const { selection } = this;
    if (!selection || !markIn(this.marks, selection)) return;
    this.marks = this.marks.filter(({ start, end }) => end <= selection.start || start >= selection.end);
  }

  /**
   * Give the selection other edges. A selected span goes with it.
   * @param {Chosen | null} selection
   */
  resize(selection) {
    if (!selection || coincide(selection, this.selection)) return;
    const label = this.tagsTokens ? undefined : this.focused?.label;
    if (label) this.remove();
    this.selection = selection;
    if (label) this.label(label);
  }

  /**
   * Show another of the model's readings, around the person's own spans.
   * @param {Step} step
   */
  stepReading(step) {
    const { suggestions, alternatives } = this.sentence;
    const readings = [suggestions, ...alternatives.map(({ spans }) => spans)];
    this.reading = (this.reading + step + readings.length) % readings.length;
    const own = this.marks.filter((mark) => !mark.suggested);
    this.marks = own.reduce(place, asSuggested(readings[this.reading]));
    this.selection = null;
  }

  /**
   * Where this sentence has text that was another's, show that one's marks.
   * @param {Draft} old
   */
  takeMarksOf(old) {
    const by = old.sentence.start - this.sentence.start;
    const covered = { start: by, end: by + old.text.length };
    const moved = old.marks.map((mark) => ({ ...mark, start: mark.start + by, end: mark.end + by }));
    const inside = moved.filter(({ start, end }) => start >= 0 && end <= this.text.length);
    const marks = inside.reduce(place, this.marks.filter((mark) => !overlap(mark, covered)));
    if (JSON.stringify(marks) !== JSON.stringify(this.marks)) this.marks = marks;
  }

  /** @param {Pick<Project, "former_labels">} project */
  followLabels(project) {
    const { sentence, edited } = this;
    this.marks = follow(this.marks, project);
    if (!edited) this.settled = this.marks;
    sentence.suggestions = follow(sentence.suggestions, project);
    sentence.rivals = follow(sentence.rivals, project);
    for (const reading of sentence.alternatives) reading.spans = follow(reading.spans, project);
  }
}
