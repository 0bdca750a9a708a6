// Changes wait here, in the browser's storage, until the server has acknowledged them.

/** @import {Annotation, Save, Send} from "../types.js" */
/** @import {Shelf} from "./shelf.js" */
import { randomKey } from "./shelf.js";

/**
 * @typedef {object} Listener
 * @property {(save: Save, annotation: Annotation) => void} saved
 * @property {(save: Save, other: Annotation) => void} replacedOther
 * @property {(save: Save, status: number, reason: string) => void} refused
 */

const FINAL_REFUSALS = [400, 404, 410, 413, 422];

export class Outbox {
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

  /** @param {Pick<Save, "sentence" | "kind" | "body">} change */
  add(change) {
    const madeAt = Math.max(Date.now(), (this.waiting.at(-1)?.madeAt ?? 0) + 1);
    const save = { ...change, key: randomKey(), madeAt };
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
      // Tabs share the shelf. Sending again what another has sent could undo a later change.
      if (this.shelf.isGone(save.key)) {
        this.#drop(save);
        continue;
      }
      const path = `sentences/${save.sentence.id}/${save.kind}`;
      const { status, body } = await this.send("PUT", path, { ...save.body, idempotency_key: save.key });
      if (status === 409) {
        if (body.annotation?.spans && save.kind !== "withdrawal") this.listener.replacedOther(save, body.annotation);
        // An undo takes back only its own answer, and not another tab's.
        if (save.kind === "withdrawal" && body.annotation) this.#acknowledge(save, body.annotation);
        else save.body.revision = body.annotation?.revision ?? 0;
      } else if (status === 200) {
        this.#acknowledge(save, body);
      } else if (FINAL_REFUSALS.includes(status)) {
        this.#drop(save);
        this.listener.refused(save, status, body.detail);
      } else {
        return status;
      }
    }
    return 200;
  }

  /**
   * @param {Save} save
   * @param {Annotation} annotation
   */
  #acknowledge(save, annotation) {
    this.#drop(save);
    if (save.kind === "flag") return;
    const later = this.waiting.filter(({ sentence, kind }) => sentence.id === save.sentence.id && kind !== "flag");
    const isOthers = annotation.spans && !save.body.spans;
    for (const next of later.filter(({ key, kind }) => !this.shelf.isGone(key) && !(isOthers && kind === "withdrawal"))) {
      next.body.revision = annotation.revision;
      this.shelf.put(next.key, next);
    }
    if (!later.length) this.listener.saved(save, annotation);
  }

  /** @param {Save} save */
  #drop(save) {
    this.waiting.shift();
    this.shelf.remove(save.key);
  }
}
