// The editor's state: answers go out through the outbox, and sentences come in ahead of need.

/** @import {Annotation, Project, Send, Sentence, Span} from "./types.js" */
/** @import {Draft} from "./draft.js" */
import { Outbox } from "./outbox.js";
import { randomKey, Shelf } from "./shelf.js";
import { asSpans } from "./spans.js";
import { Trail } from "./trail.js";

/**
 * @typedef {object} Start
 * @property {number} userId
 * @property {string} storagePrefix
 * @property {number} held
 * @property {Project} project
 * @property {Sentence[]} upcoming
 * @property {Sentence[]} history
 */

export class Session {
  /** The status of the last exchange with the server. */
  status = 200;
  /** Whether the server has said that nothing more is left for this person. */
  exhausted = false;
  /** @type {{text: string, action: string, draft: Draft, spans: Span[]} | null} */
  trouble = null;
  #answers = 0;
  #syncing = false;
  #syncAgain = false;

  /**
   * @param {Start} start
   * @param {Storage} storage
   * @param {Send} send
   * @param {() => void} changed
   */
  constructor(start, storage, send, changed) {
    this.project = start.project;
    this.held = start.held;
    this.send = send;
    this.changed = changed;
    this.path = `projects/${encodeURIComponent(start.project.slug)}`;
    this.exhausted = start.upcoming.length < start.held;
    const drafts = new Shelf(storage, `${start.storagePrefix}draft:`);
    this.trail = new Trail(start.history, start.upcoming, drafts);
    this.outbox = new Outbox(new Shelf(storage, `${start.storagePrefix}save:`), send, {
      saved: ({ sentence }, annotation) => this.#showAsAnswered(sentence, annotation),
      replacedOther: ({ sentence }, other) => {
        const text = "You had saved that sentence differently in another tab. This tab's answer now counts.";
        const draft = this.trail.draftOf(sentence);
        this.trouble = { text, action: "See the other answer", draft, spans: other.spans ?? [] };
      },
      refused: ({ sentence, spans }, reason) => {
        const draft = this.trail.draftOf(sentence);
        draft.edited = true;
        this.trail.keep(draft);
        const text = `A sentence was not saved: ${reason}`;
        this.trouble = { text, action: "Go to it", draft, spans: spans ?? [] };
      },
    });
    for (const { sentence, revision, spans } of this.outbox.waiting) {
      this.#showAsAnswered(sentence, { revision, spans });
    }
    this.trail.restoreDrafts();
    this.trail.openNext();
  }

  save() {
    const draft = this.trail.current;
    if (!draft) return;
    const spans = asSpans(draft.marks);
    this.trail.learnPhrases(draft.sentence, spans);
    this.#answer(draft, spans);
  }

  skip() {
    if (this.trail.current) this.#answer(this.trail.current, null);
  }

  openTrouble() {
    if (!this.trouble) return;
    const { draft, spans } = this.trouble;
    draft.replace(spans);
    this.trail.goTo(draft);
    this.trouble = null;
  }

  async takeBackSkipped() {
    await this.outbox.flush();
    const { body } = await this.send("POST", `${this.path}/skipped`);
    if (body?.reserved) this.trail.forgetSkipped();
    await this.sync();
    return Boolean(body?.reserved);
  }

  /** Send what is waiting, then bring the project and the upcoming sentences up to date. */
  async sync() {
    this.#syncAgain = true;
    if (this.#syncing) return;
    this.#syncing = true;
    try {
      while (this.#syncAgain) {
        this.#syncAgain = false;
        this.status = await this.outbox.flush();
        this.changed();
        if (this.status === 200) await this.#fetchUpcoming();
        this.changed();
      }
    } finally {
      this.#syncing = false;
    }
  }

  /**
   * @param {Draft} draft
   * @param {Span[] | null} spans
   */
  #answer(draft, spans) {
    const { sentence, activeMs } = draft;
    const revision = sentence.annotation?.revision ?? 0;
    const key = randomKey();
    const labelSet = this.project.label_set;
    this.outbox.add({ key, madeAt: Date.now(), sentence, spans, revision, labelSet, activeMs });
    this.#answers++;
    Object.assign(draft, { edited: false, focused: null, activeMs: 0 });
    // Skipping a sentence that has an answer leaves the answer as it is.
    this.#showAsAnswered(sentence, { revision, spans: spans ?? sentence.annotation?.spans ?? null });
    this.trail.keep(draft);
    this.trail.forward();
    this.sync();
  }

  /**
   * @param {Sentence} sentence
   * @param {Annotation} annotation
   */
  #showAsAnswered(sentence, annotation) {
    const draft = this.trail.draftOf(sentence);
    draft.sentence.annotation = annotation;
    if (annotation.spans && !draft.edited) Object.assign(draft, { marks: annotation.spans, focused: null });
  }

  async #fetchUpcoming() {
    const answers = this.#answers;
    const [project, next] = await Promise.all([
      this.send("GET", this.path),
      this.send("POST", `${this.path}/next?count=${this.held}`),
    ]);
    this.status = next.status;
    if (project.status === 200) this.#receiveProject(project.body);
    if (next.status === 200) {
      if (answers === this.#answers) this.trail.freshPhrases = [];
      this.exhausted = next.body.sentences.length < this.held;
      this.trail.receive(next.body.sentences);
    }
  }

  /** @param {Project} project */
  #receiveProject(project) {
    const names = new Map(project.labels.map(({ id, name }) => [id, name]));
    const renamed = this.project.labels.filter(({ id, name }) => names.get(id) !== name);
    this.project = project;
    if (!renamed.length) return;
    const spans = this.trail.seen.flatMap(({ marks, earlier, sentence }) => [
      ...marks,
      ...earlier.flat(),
      ...sentence.suggestions,
      ...(sentence.alternatives ?? []).flatMap(({ spans }) => spans),
      ...(sentence.annotation?.spans ?? []),
    ]);
    for (const span of new Set([...spans, ...(this.trouble?.spans ?? [])])) {
      const label = renamed.find(({ name }) => name === span.label);
      if (label) span.label = names.get(label.id) ?? span.label;
    }
  }
}
