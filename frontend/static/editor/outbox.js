// Answers wait here, in the browser's storage, until the server has acknowledged them.

/** @import {Annotation, Save, Send} from "./types.js" */
/** @import {Shelf} from "./shelf.js" */

/**
 * @typedef {object} Listener
 * @property {(save: Save, annotation: Annotation) => void} saved
 * @property {(save: Save, other: Annotation) => void} replacedOther
 * @property {(save: Save, reason: string) => void} refused
 */

export class Outbox {
  /** @type {Map<number, number>} The last revision of each sentence that this tab made. */
  #revisions = new Map();
  /** @type {Promise<number> | null} */
  #flushing = null;

  /**
   * @param {Shelf<Save>} shelf
   * @param {Send} send
   * @param {Listener} listener
   */
  constructor(shelf, send, listener) {
    this.shelf = shelf;
    this.send = send;
    this.listener = listener;
    this.waiting = shelf.all().sort((a, b) => a.madeAt - b.madeAt);
  }

  /** @param {Save} save */
  add(save) {
    this.shelf.put(save.key, save);
    this.waiting.push(save);
  }

  /** Send what is waiting, in order. Resolves to 200, or to the status that stopped it. */
  flush() {
    this.#flushing ??= this.#sendAll().finally(() => (this.#flushing = null));
    return this.#flushing;
  }

  async #sendAll() {
    while (this.waiting.length) {
      const save = this.waiting[0];
      const { id, suggestions } = save.sentence;
      const { status, body } = await this.send(
        "PUT",
        `sentences/${id}/${save.spans ? "annotation" : "skip"}`,
        {
          spans: save.spans ?? undefined,
          suggestions,
          revision: this.#revisions.get(id) ?? save.revision,
          label_set: save.labelSet,
          idempotency_key: save.key,
          active_ms: Math.round(save.activeMs),
        },
      );
      if (status === 409) {
        this.#revisions.set(id, body.annotation?.revision ?? 0);
        if (body.annotation?.spans) this.listener.replacedOther(save, body.annotation);
        continue;
      }
      if (status === 200) {
        this.#revisions.set(id, body.revision);
        if (!this.waiting.slice(1).some(({ sentence }) => sentence.id === id)) this.listener.saved(save, body);
      } else if ([400, 404, 413, 422].includes(status)) {
        this.listener.refused(save, body.detail);
      } else {
        return status;
      }
      this.waiting.shift();
      this.shelf.remove(save.key);
    }
    return 200;
  }
}
