// The sentences behind and ahead of the person, and where they are among them.

/** @import {Mark, Sentence, Span} from "../types.js" */
/** @import {Shelf} from "./shelf.js" */
import { Draft } from "./draft.js";
import { fit } from "./spans.js";
import { SentenceText } from "./text.js";

/** @typedef {Pick<Draft, "sentence" | "comment" | "activeMs"> & {key: string, madeAt: number, marks: Mark[] | null}} KeptDraft */

// What the server gives a phrase that has been labelled once.
const FRESH_CONFIDENCE = 0.5;

export class Trail {
  /** @type {Map<string, string>} Labels given to phrases since the upcoming ones were fetched. */
  freshPhrases = new Map();

  /**
   * @param {Sentence[]} history
   * @param {Sentence[]} upcoming
   * @param {Shelf<KeptDraft>} shelf
   */
  constructor(history, upcoming, shelf) {
    /** Once a sentence is here, no new suggestion changes it. */
    this.seen = history.map((sentence) => new Draft(sentence));
    this.position = this.seen.length;
    this.upcoming = upcoming;
    this.shelf = shelf;
  }

  /** @returns {Draft | undefined} Undefined past the last sentence at hand. */
  get current() {
    return this.seen[this.position];
  }

  /** @param {number} id */
  find(id) {
    return this.seen.findLast(({ sentence }) => sentence.id === id);
  }

  /**
   * The sentence's draft, made if need be, without moving.
   * @param {Sentence} sentence
   */
  draftOf(sentence) {
    let draft = this.find(sentence.id);
    if (!draft) {
      draft = new Draft(sentence);
      this.seen.splice(this.position++, 0, draft);
      this.upcoming = this.upcoming.filter(({ id }) => id !== sentence.id);
    }
    return draft;
  }

  /** The drafts that a reload or a crash interrupted, oldest first. */
  keptDrafts() {
    return this.shelf.all().sort((a, b) => a.madeAt - b.madeAt);
  }

  /** @param {Draft} draft */
  keep({ keys, sentence, marks, edited, comment, activeMs }) {
    const kept = { key: keys[0], madeAt: Date.now(), sentence, marks: edited ? marks : null, comment, activeMs };
    if (edited || comment) this.shelf.put(keys[0], kept);
    else keys.forEach((key) => this.shelf.remove(key));
  }

  /** @param {Draft} draft */
  goTo(draft) {
    this.position = this.seen.indexOf(draft);
  }

  /**
   * Go on from another place. Sentences that were only looked at will come again in their turn.
   * @param {Draft} draft
   */
  jumpTo(draft) {
    const worked = this.seen.filter((other) => other !== draft && (other.sentence.annotation || other.edited));
    this.seen = [...worked, draft];
    this.position = worked.length;
  }

  back() {
    this.position = Math.max(0, this.position - 1);
  }

  forward() {
    this.position++;
    this.openNext();
  }

  /** If nothing is on screen, show the next sentence at hand, or else one that was left undone. */
  openNext() {
    if (this.current) return;
    const sentence = this.upcoming.shift();
    if (sentence) return void this.seen.push(new Draft(this.#withFreshPhrases(sentence)));
    const undone = this.seen.find((draft) => draft.edited || !draft.sentence.annotation);
    if (undone) this.goTo(undone);
  }

  /**
   * @param {Sentence[]} held All that the server holds for this person, with new suggestions.
   * @returns {number} How many of them had been seen.
   */
  receive(held) {
    const seen = new Map(this.seen.map((draft) => [draft.sentence.id, draft.sentence]));
    this.upcoming = held.filter(({ id }) => !seen.has(id));
    for (const { id, suggestions, alternatives } of held) {
      const shown = seen.get(id);
      // A sentence that was opened before the model had read it gets that reading on request.
      if (shown && !shown.review && suggestions.length && !shown.suggestions.length && !shown.alternatives.length) {
        shown.alternatives = [{ spans: suggestions }, ...alternatives];
      }
    }
    return held.length - this.upcoming.length;
  }

  /**
   * Put other sentences in the place of some that have been split or joined.
   * @param {number[]} retired
   * @param {Sentence[]} sentences
   */
  replace(retired, sentences) {
    const lasts = (/** @type {Draft} */ draft) => !retired.includes(draft.sentence.id);
    for (const draft of this.seen.filter((other) => !lasts(other))) draft.keys.forEach((key) => this.shelf.remove(key));
    const [behind, ahead] = [this.seen.slice(0, this.position), this.seen.slice(this.position)];
    const added = sentences.filter(({ id }) => !this.find(id)).map((sentence) => new Draft(sentence));
    this.seen = [...behind.filter(lasts), ...added, ...ahead.filter(lasts)];
    this.position = behind.filter(lasts).length;
    this.upcoming = this.upcoming.filter(({ id }) => !retired.includes(id) && !this.find(id));
    this.openNext();
  }

  /** Let skipped sentences come again. */
  forgetSkipped() {
    this.seen = this.seen.filter((draft) => draft.sentence.annotation?.spans !== null);
    this.position = this.seen.length;
  }

  /** @param {Sentence} sentence */
  #withFreshPhrases(sentence) {
    const phrases = [...this.freshPhrases].filter(([phrase]) => sentence.text.includes(phrase));
    if (!phrases.length || sentence.blind || sentence.review || sentence.annotation?.spans) return sentence;
    const text = new SentenceText(sentence);
    /** @type {Span[]} */
    const offered = phrases
      .sort(([a], [b]) => b.length - a.length)
      .flatMap(([phrase, label]) => text.occurrences(phrase).map((at) => ({ ...at, label, confidence: FRESH_CONFIDENCE })));
    return { ...sentence, suggestions: offered.reduce(fit, sentence.suggestions) };
  }
}
