// The editor's state: answers go out through the outbox, and sentences come in ahead of need.

/** @import {Project, Save, Send, Sentence, Span} from "./types.js" */
/** @import {Draft} from "./draft.js" */
import { Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";
import { asSpans, sameSpans } from "./spans.js";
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
      saved: ({ sentence }, revision) => {
        const { annotation } = this.trail.draftOf(sentence).sentence;
        if (annotation) annotation.revision = revision;
      },
      replacedOther: ({ sentence }, other) => {
        const text = "You had saved that sentence differently in another tab. This tab's answer now counts.";
        const draft = this.trail.draftOf(sentence);
        this.trouble = { text, action: "See the other answer", draft, spans: other.spans ?? [] };
      },
      refused: ({ sentence, spans }, reason) => {
        const draft = this.trail.draftOf(sentence);
        draft.sentence.annotation = null;
        draft.edited = true;
        this.trail.keep(draft);
        const text = `A sentence was not saved: ${reason}`;
        this.trouble = { text, action: "Go to it", draft, spans: spans ?? [] };
      },
    });
    for (const save of this.outbox.waiting) this.#showAsAnswered(save);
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

  /** Skipping a sentence that has an answer leaves the answer as it is. */
  skip() {
    const draft = this.trail.current;
    if (draft) this.#answer(draft, draft.sentence.annotation?.spans ?? null);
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
    const { annotation } = sentence;
    if (!(spans && annotation?.spans && sameSpans(spans, annotation.spans))) {
      const key = crypto.getRandomValues(new Uint32Array(3)).join("-");
      const revision = annotation?.revision ?? 0;
      const save = { key, madeAt: Date.now(), sentence, spans, revision, activeMs };
      this.outbox.add(save);
      this.#showAsAnswered(save);
      this.#answers++;
    }
    draft.marks = spans ?? draft.marks;
    draft.edited = false;
    draft.focused = null;
    draft.activeMs = 0;
    this.trail.keep(draft);
    this.trail.forward();
    this.sync();
  }

  /** @param {Save} save */
  #showAsAnswered({ sentence, spans, revision }) {
    const draft = this.trail.draftOf(sentence);
    draft.sentence.annotation = { revision, spans };
    draft.marks = spans ?? draft.marks;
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
      ...(sentence.annotation?.spans ?? []),
    ]);
    for (const span of new Set([...spans, ...(this.trouble?.spans ?? [])])) {
      const label = renamed.find(({ name }) => name === span.label);
      if (label) span.label = names.get(label.id) ?? span.label;
    }
  }
}
