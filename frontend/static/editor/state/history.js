// Undo and redo: one line of steps through all the sentences.

/** @import {Draft} from "./draft.js" */

/** @typedef {{draft: Draft, undo: () => void, redo: () => void}} Change */

const LONGEST = 500;

export class History {
  /** @type {Change[]} */
  done = [];
  /** @type {Change[]} */
  undone = [];

  /** @param {(draft: Draft) => void} goTo */
  constructor(goTo) {
    this.goTo = goTo;
  }

  /** @param {Change} change */
  record(change) {
    this.done = [...this.done.slice(-LONGEST), change];
    this.undone = [];
  }

  /** @param {"undo" | "redo"} way */
  take(way) {
    const [from, to] = way === "undo" ? [this.done, this.undone] : [this.undone, this.done];
    const change = from.pop();
    if (!change) return;
    to.push(change);
    this.goTo(change.draft);
    change[way]();
  }

  clear() {
    [this.done, this.undone] = [[], []];
  }

  /** @param {Draft[]} drafts */
  keepOnly(drafts) {
    const kept = new Set(drafts);
    this.done = this.done.filter(({ draft }) => kept.has(draft));
    this.undone = this.undone.filter(({ draft }) => kept.has(draft));
  }
}
