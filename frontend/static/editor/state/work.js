// The person's work: edits, answers and flags, each kept at once and each open to undo.

/** @import {Annotation, Chosen, Mark, Save, Send, Sentence, Span, Start} from "../types.js" */
/** @import {Draft} from "./draft.js" */
import { History } from "./history.js";
import { Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";
import { asSpans } from "./spans.js";
import { Trail } from "./trail.js";

/** @typedef {{kind: "replaced" | "refused" | "gone", reason?: string, draft?: Draft, spans?: Span[]}} Trouble */

/** @type {(sentence: Sentence) => object | undefined} What tells the server that a reviewer is deciding. */
const reviewOf = ({ review }) => (review ? { queue: review.queue, as_of: review.as_of } : undefined);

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
      saved: ({ sentence, body }, annotation) => {
        const draft = this.trail.find(sentence.id);
        if (!draft) return;
        draft.sentence.annotation = annotation.revision ? annotation : null;
        if (!annotation.spans || body.spans) return;
        // Another tab has answered it, and no undo here may take that away.
        this.history.clear();
        this.#showAnswer(draft, annotation);
      },
      replacedOther: ({ sentence }, other) => {
        this.history.clear();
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
    if (draft && this.#record(change, draft)) this.trail.keep(draft);
  }

  /** @param {"annotation" | "skip"} kind */
  answer(kind) {
    const draft = this.trail.current;
    if (!draft) return;
    const { marks, settled, reading, sentence } = draft;
    const { annotation: earlier, missing_labels: missing } = sentence;
    if (kind === "skip" && earlier?.spans) return this.#passOver(draft);
    const redo = () => {
      const spans = kind === "skip" ? undefined : asSpans(draft.marks);
      const own = spans ? draft.marks.filter((mark) => !mark.suggested) : [];
      for (const mark of own) this.trail.freshPhrases.set(draft.text.slice(mark), mark.label);
      if (spans) sentence.missing_labels = [];
      Object.assign(draft, { settled: draft.marks, selection: null });
      this.#send(draft, kind, spans);
      this.trail.forward();
    };
    const undo = () => {
      sentence.missing_labels = missing;
      if (earlier?.spans) this.#send(draft, "annotation", earlier.spans, earlier.label_set);
      else this.#send(draft, "withdrawal", undefined);
      draft.settled = settled;
      this.#put(draft, marks, null, reading);
    };
    this.history.record({ draft, undo, redo });
    redo();
  }

  /**
   * Put new sentences in the place of some that were split or joined. Unsaved edits go with the text.
   * @param {number[]} retired
   * @param {Sentence[]} sentences
   */
  recut(retired, sentences) {
    const edited = this.trail.seen.filter((draft) => draft.edited && retired.includes(draft.sentence.id));
    this.trail.replace(retired, sentences);
    this.history.clear();
    for (const draft of sentences.map((sentence) => this.trail.draftOf(sentence))) {
      for (const old of edited) draft.takeMarksOf(old);
      this.trail.keep(draft);
    }
  }

  /**
   * @param {Draft} draft
   * @param {string | null} comment Null takes the flag away.
   */
  flag(draft, comment) {
    draft.sentence.flag = comment;
    draft.comment = null;
    this.outbox.add({ sentence: draft.sentence, kind: "flag", body: { comment, review: reviewOf(draft.sentence) } });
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
    const earlier = this.project;
    this.project = project;
    if (project.label_set === earlier.label_set) return;
    // A name may have passed from one label to another, so ids decide.
    const names = new Map(project.labels.map(({ id, name }) => [id, name]));
    const renamed = earlier.labels.flatMap(({ id, name }) => (names.has(id) ? [[name, names.get(id)]] : []));
    const former_labels = { ...project.former_labels, ...Object.fromEntries(renamed) };
    this.trail.freshPhrases.clear();
    for (const draft of this.trail.seen) {
      draft.followLabels({ former_labels });
      draft.precedents.clear();
    }
  }

  /**
   * Returns whether the marks have changed.
   * @param {(draft: Draft) => void} change
   * @param {Draft} draft
   */
  #record(change, draft) {
    const restorer = () => this.#put.bind(this, draft, draft.marks, draft.selection, draft.reading);
    const [marks, undo] = [draft.marks, restorer()];
    change(draft);
    if (draft.marks !== marks) this.history.record({ draft, undo, redo: restorer() });
    return draft.marks !== marks;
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
   * @param {number} labelSet
   */
  #send(draft, kind, spans, labelSet = this.project.label_set) {
    const { sentence } = draft;
    const body = {
      spans,
      suggestions: sentence.suggestions,
      revision: sentence.annotation?.revision ?? 0,
      label_set: labelSet,
      review: reviewOf(sentence),
      active_ms: Math.round(draft.activeMs),
    };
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
  #showSent(draft, { kind, body: { revision = 0, spans, label_set, comment = null } }) {
    if (kind === "flag") draft.sentence.flag = comment;
    else this.#showAnswer(draft, kind === "withdrawal" ? null : { revision, spans: spans ?? null, label_set });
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
      return this.recut([sentence.id], []);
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
      if (marks) this.#record(() => (draft.marks = marks), draft);
      return draft;
    });
    for (const draft of trail.seen) draft.followLabels(this.project);
    const first = trail.seen.find((draft) => restored.includes(draft) || !draft.sentence.annotation);
    if (first) trail.goTo(first);
    trail.openNext();
  }
}
