// The person's work: edits, answers and flags, each kept at once and each open to undo.

/** @import {Annotation, Chosen, Mark, Save, Send, Span, Start} from "../types.js" */
/** @import {Draft} from "./draft.js" */
import { History } from "./history.js";
import { Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";
import { asSpans } from "./spans.js";
import { Trail } from "./trail.js";

/** @typedef {{kind: "replaced" | "refused" | "gone", reason?: string, draft?: Draft, spans?: Span[]}} Trouble */

export class Work {
  /** @type {Trouble | null} */
  trouble = null;
  /** How many answers have been given, so that a reply from before the last can be told. */
  answers = 0;

  /**
   * @param {Start} start
   * @param {Storage} storage
   * @param {Send} send
   */
  constructor(start, storage, send) {
    this.project = start.project;
    this.trail = new Trail(start.history, start.upcoming, new Shelf(storage, `${start.storagePrefix}draft:`));
    this.history = new History((draft) => this.trail.goTo(draft));
    this.outbox = new Outbox(new Shelf(storage, `${start.storagePrefix}save:`), send, {
      saved: ({ sentence }, annotation) => {
        const draft = this.trail.find(sentence.id);
        if (draft) this.#showAnswer(draft, annotation.revision ? annotation : null);
      },
      replacedOther: ({ sentence }, other) => {
        this.trouble = { kind: "replaced", draft: this.trail.draftOf(sentence), spans: other.spans ?? [] };
      },
      refused: (save, status, reason) => this.#takeRefusal(save, status, reason),
    });
    this.#restore();
  }

  /** Whether something would be lost if the page closed now. */
  get isAtRisk() {
    return this.trail.shelf.refused.size + this.outbox.shelf.refused.size > 0;
  }

  /**
   * Change the sentence on screen. A change to its marks is kept, and can be undone.
   * @param {(draft: Draft) => void} change
   * @param {Draft | undefined} draft
   */
  edit(change, draft = this.trail.current) {
    if (!draft) return;
    const restorer = () => this.#put.bind(this, draft, draft.marks, draft.selection, draft.reading);
    const [marks, undo] = [draft.marks, restorer()];
    change(draft);
    if (draft.marks === marks) return;
    this.history.record({ draft, undo, redo: restorer() });
    this.trail.keep(draft);
  }

  /** @param {"annotation" | "skip"} kind */
  answer(kind) {
    const draft = this.trail.current;
    if (!draft) return;
    const { marks, settled, reading } = draft;
    const earlier = draft.sentence.annotation?.spans;
    if (kind === "skip" && earlier) return this.#passOver(draft);
    const redo = () => {
      const spans = kind === "skip" ? undefined : asSpans(draft.marks);
      for (const span of spans ?? []) this.trail.freshPhrases.set(draft.text.slice(span), span.label);
      Object.assign(draft, { settled: draft.marks, selection: null });
      this.#send(draft, kind, spans);
      this.trail.forward();
    };
    const undo = () => {
      this.#send(draft, earlier ? "annotation" : "withdrawal", earlier ?? undefined);
      draft.settled = settled;
      this.#put(draft, marks, null, reading);
    };
    this.history.record({ draft, undo, redo });
    redo();
  }

  /**
   * @param {Draft} draft
   * @param {string | null} comment Null takes the flag away.
   */
  flag(draft, comment) {
    draft.sentence.flag = comment;
    draft.comment = null;
    this.outbox.add({ sentence: draft.sentence, kind: "flag", body: { comment } });
    this.trail.keep(draft);
  }

  openTrouble() {
    const { draft, spans } = this.trouble ?? {};
    this.trouble = null;
    if (!draft || !this.trail.seen.includes(draft)) return;
    if (spans) this.edit(() => (draft.marks = spans), draft);
    this.trail.goTo(draft);
  }

  /** @param {Start["project"]} project */
  receiveProject(project) {
    const changed = JSON.stringify(project.former_labels) !== JSON.stringify(this.project.former_labels);
    this.project = project;
    if (!changed) return;
    this.trail.freshPhrases.clear();
    for (const draft of this.trail.seen) {
      draft.followLabels(project);
      draft.precedents.clear();
    }
  }

  /**
   * A skip leaves an answer as it is.
   * @param {Draft} draft
   */
  #passOver(draft) {
    this.edit(() => (draft.marks = draft.settled ?? draft.marks));
    this.trail.forward();
  }

  /**
   * @param {Draft} draft
   * @param {Mark[]} marks
   * @param {Chosen | null} selection
   * @param {number} reading
   */
  #put(draft, marks, selection, reading) {
    Object.assign(draft, { marks, selection, reading });
    draft.followLabels(this.project);
    this.trail.keep(draft);
  }

  /**
   * @param {Draft} draft
   * @param {"annotation" | "skip" | "withdrawal"} kind
   * @param {Span[] | undefined} spans
   */
  #send(draft, kind, spans) {
    const { sentence } = draft;
    const body = {
      spans,
      suggestions: sentence.suggestions,
      revision: sentence.annotation?.revision ?? 0,
      label_set: this.project.label_set,
      active_ms: Math.round(draft.activeMs),
    };
    if (spans) sentence.missing_labels = [];
    this.outbox.add({ sentence, kind, body });
    this.answers++;
    draft.activeMs = 0;
    this.#showSent(draft, { kind, body });
    this.trail.keep(draft);
  }

  /**
   * @param {Draft} draft
   * @param {Pick<Save, "kind" | "body">} save
   */
  #showSent(draft, { kind, body: { revision = 0, spans, comment = null } }) {
    if (kind === "flag") draft.sentence.flag = comment;
    else this.#showAnswer(draft, kind === "withdrawal" ? null : { revision, spans: spans ?? null });
  }

  /**
   * @param {Draft} draft
   * @param {Annotation | null} annotation
   */
  #showAnswer(draft, annotation) {
    draft.sentence.annotation = annotation;
    if (!annotation?.spans || draft.edited) return;
    draft.settled = draft.marks = annotation.spans;
    draft.followLabels(this.project);
  }

  /**
   * @param {Save} save
   * @param {number} status
   * @param {string} reason
   */
  #takeRefusal({ sentence, kind, body }, status, reason) {
    if (status === 410) {
      this.trouble = { kind: "gone", reason };
      this.trail.replace([sentence.id], []);
      return this.history.keepOnly(this.trail.seen);
    }
    const draft = this.trail.draftOf(sentence);
    if (kind === "annotation") draft.settled = null;
    if (kind === "flag") [draft.comment, draft.sentence.flag] = [body.comment ?? null, null];
    this.trail.keep(draft);
    this.trouble = { kind: "refused", reason, draft };
  }

  #restore() {
    const { trail } = this;
    for (const save of this.outbox.waiting) {
      // A flag alone leaves its sentence to be answered in its turn.
      const upcoming = save.kind === "flag" && trail.upcoming.find(({ id }) => id === save.sentence.id);
      if (upcoming) upcoming.flag = save.body.comment ?? null;
      else this.#showSent(trail.draftOf(save.sentence), save);
    }
    const restored = trail.keptDrafts().map(({ key, sentence, marks, comment, activeMs }) => {
      const draft = trail.draftOf(sentence);
      draft.keys.push(key);
      Object.assign(draft, { comment, activeMs });
      // Of two tabs' drafts the later is shown, and undo brings back the earlier.
      if (marks) this.edit(() => (draft.marks = marks), draft);
      return draft;
    });
    for (const draft of trail.seen) draft.followLabels(this.project);
    const first = trail.seen.find((draft) => restored.includes(draft) || !draft.sentence.annotation);
    if (first) trail.goTo(first);
    trail.openNext();
  }
}
