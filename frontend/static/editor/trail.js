// The sentences behind and ahead of the person, and where they are among them.

/** @import {Mark, Sentence, Span} from "./types.js" */
/** @import {Shelf} from "./shelf.js" */
import { Draft } from "./draft.js";
import { offer } from "./spans.js";

/** @typedef {{key: string, madeAt: number, sentence: Sentence, marks: Mark[]}} KeptDraft */

export class Trail {
  /** @type {{phrase: string, label: string}[]} Labelled since the upcoming ones were fetched. */
  freshPhrases = [];

  /**
   * @param {Sentence[]} history
   * @param {Sentence[]} upcoming
   * @param {Shelf<KeptDraft>} shelf
   */
  constructor(history, upcoming, shelf) {
    const held = new Set(upcoming.map(({ id }) => id));
    /** Once a sentence is here, no new suggestion changes it. */
    this.seen = history.filter(({ id }) => !held.has(id)).map((sentence) => new Draft(sentence));
    this.position = this.seen.length;
    this.upcoming = upcoming;
    this.shelf = shelf;
  }

  /** @returns {Draft | undefined} Undefined past the last sentence at hand. */
  get current() {
    return this.seen[this.position];
  }

  /**
   * The sentence's draft, made if need be, without moving.
   * @param {Sentence} sentence
   */
  draftOf(sentence) {
    let draft = this.seen.find((other) => other.sentence.id === sentence.id);
    if (!draft) {
      draft = new Draft(sentence);
      this.seen.splice(this.position++, 0, draft);
      this.upcoming = this.upcoming.filter(({ id }) => id !== sentence.id);
    }
    return draft;
  }

  /** Bring back the edits that a reload or a crash interrupted, and go to the first. */
  restoreDrafts() {
    for (const { key, sentence, marks } of this.shelf.all().sort((a, b) => a.madeAt - b.madeAt)) {
      // Of two tabs' drafts the later is shown, and undo brings back the earlier.
      this.draftOf(sentence).replace(marks);
      this.draftOf(sentence).keys.push(key);
    }
    this.#goToUnsaved();
  }

  #goToUnsaved() {
    const first = this.seen.find((draft) => draft.edited);
    if (first) this.goTo(first);
  }

  /** @param {Draft} draft */
  keep({ keys, sentence, marks, edited }) {
    if (edited) this.shelf.put(keys[0], { key: keys[0], madeAt: Date.now(), sentence, marks });
    else keys.forEach((key) => this.shelf.remove(key));
  }

  /** @param {Draft} draft */
  goTo(draft) {
    this.position = this.seen.indexOf(draft);
  }

  back() {
    this.position = Math.max(0, this.position - 1);
  }

  forward() {
    this.position++;
    this.openNext();
  }

  /** If nothing is on screen, show the next sentence at hand, or else one with unsaved edits. */
  openNext() {
    if (this.current) return;
    const sentence = this.upcoming.shift();
    if (!sentence) return this.#goToUnsaved();
    for (const known of sentence.blind ? [] : this.freshPhrases) {
      sentence.suggestions = offer(sentence, sentence.suggestions, known);
    }
    this.seen.push(new Draft(sentence));
  }

  /** @param {Sentence[]} held All that the server holds for this person, with new suggestions. */
  receive(held) {
    const seen = new Set(this.seen.map((draft) => draft.sentence.id));
    this.upcoming = held.filter(({ id }) => !seen.has(id));
    this.openNext();
  }

  /** Let skipped sentences come again. */
  forgetSkipped() {
    this.seen = this.seen.filter((draft) => draft.sentence.annotation?.spans !== null);
    this.position = this.seen.length;
  }

  /**
   * @param {Sentence} sentence
   * @param {Span[]} spans
   */
  learnPhrases({ text }, spans) {
    const characters = [...text];
    for (const { start, end, label } of spans) {
      this.freshPhrases.unshift({ phrase: characters.slice(start, end).join(""), label });
    }
  }
}
