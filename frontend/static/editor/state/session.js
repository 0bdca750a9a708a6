// Talking to the server: the outbox goes out, and sentences come in ahead of need.

/** @import {Mode, Passage, Reply, Send, Sentence, Start} from "../types.js" */
import { Work } from "./work.js";

const MOST_PHRASES = 1000;

/**
 * Calls that come while the task runs make it run once more.
 * @param {() => Promise<void>} task
 */
function coalesced(task) {
  /** @type {Promise<void> | null} */
  let running = null;
  let wanted = false;
  const run = async () => {
    while (wanted) {
      wanted = false;
      await task();
    }
  };
  return () => {
    wanted = true;
    return (running ??= run().finally(() => (running = null)));
  };
}

export class Session {
  /** The status of the last exchange with the server. */
  status = 200;
  /** Whether the sentence on screen is being replaced, so that it must not be edited. */
  busy = false;
  /** @type {Passage[]} The sentences around the one on screen, for the document view. */
  passages = [];
  /** How many of the sentences that the server holds had been seen, when it last said. */
  #seenOfHeld = 1;
  /** Counts the times that a reply on its way became useless. */
  #turns = 0;

  /**
   * @param {Start} start
   * @param {Storage} storage
   * @param {Send} send
   * @param {() => void} changed
   */
  constructor(start, storage, send, changed) {
    this.work = new Work(start, storage, send);
    this.trail = this.work.trail;
    this.held = start.held;
    this.mode = start.mode;
    this.queue = start.queue;
    this.mayManage = start.mayManage;
    this.send = send;
    this.changed = changed;
    this.path = `projects/${encodeURIComponent(start.project.slug)}`;
    /** Whether the server has said that nothing more is left for this person. */
    this.exhausted = !this.trail.current && !this.work.outbox.waiting.length;
  }

  /** Send what is waiting, then bring the project and the upcoming sentences up to date. */
  sync() {
    // On a slow line the outbox may never be empty, and the person must not run out meanwhile.
    if (this.status === 200 && this.trail.upcoming.length < this.held / 2) this.#refill();
    return this.#flushAndRefill();
  }

  #flushAndRefill = coalesced(async () => {
    const status = await this.work.outbox.flush();
    if (status !== 200) this.status = status;
    this.changed();
    if (status === 200) await Promise.all([this.#refill(), this.#refreshProject(), this.lookAround()]);
  });

  #refill = coalesced(async () => {
    const { work, trail } = this;
    const [turns, answers, waiting] = [this.#turns, work.answers, work.outbox.waiting.length];
    const query = new URLSearchParams(this.queue);
    query.set("count", `${Math.min(1000, this.held + Math.max(this.#seenOfHeld, waiting))}`);
    const frontier = trail.seen.at(-1)?.sentence.id;
    if ((this.mode === "document" || query.get("queue") === "search") && frontier) query.set("after", `${frontier}`);
    if (this.mode === "revisit") query.set("revisit", "true");
    const { status, body } = await this.send("POST", `${this.path}/${this.mode === "review" ? "review/" : ""}next?${query}`);
    this.status = status;
    if (status === 200 && turns === this.#turns) {
      if (answers === work.answers && !waiting) trail.freshPhrases.clear();
      this.exhausted = body.sentences.length < Number(query.get("count"));
      this.#seenOfHeld = trail.receive(body.sentences);
      trail.openNext();
      if (!trail.upcoming.length && !this.exhausted && this.#seenOfHeld < 1000) this.#refill();
    }
    this.changed();
  });

  async #refreshProject() {
    const turns = this.#turns;
    const { status, body } = await this.send("GET", this.path);
    if (status === 200 && turns === this.#turns) this.work.receiveProject(body);
    this.changed();
  }

  /** Fetch the precedents of the phrases on screen and, in the document view, their surroundings. */
  lookAround = coalesced(async () => {
    const draft = this.trail.current;
    if (!draft || this.status !== 200 || this.work.outbox.waiting.length) return;
    const path = `sentences/${draft.sentence.id}`;
    const shown = [...(draft.selection ? [draft.selection] : []), ...draft.marks].map((at) => draft.text.slice(at));
    const phrases = [...new Set(shown)].filter((phrase) => !draft.precedents.has(phrase)).slice(0, MOST_PHRASES);
    const around = this.mode === "document" && this.#centre !== draft;
    const [precedents, passages] = await Promise.all([
      phrases.length ? this.send("POST", `${path}/precedents`, { phrases }) : null,
      around ? this.send("GET", `${path}/surroundings`) : null,
    ]);
    if (precedents?.status === 200) {
      const found = new Map(Object.entries(precedents.body));
      for (const phrase of phrases) draft.precedents.set(phrase, found.get(phrase));
    }
    if (passages?.status === 200) [this.passages, this.#centre] = [passages.body, draft];
    if (precedents || passages) this.changed();
  });

  /** @type {object | null} The draft that the passages were fetched for. */
  #centre = null;

  /** @param {Mode} mode */
  setMode(mode) {
    if (this.mode === "review") return;
    const draft = this.trail.current ?? this.trail.seen.at(-1);
    this.mode = mode;
    if (mode === "document" && draft) this.#goOnFrom(draft);
    else this.#turns++;
    this.sync();
  }

  /** @param {number} id */
  async open(id) {
    const known = this.trail.find(id)?.sentence ?? this.trail.upcoming.find((sentence) => sentence.id === id);
    const reply = known ? { status: 200, body: { sentences: [known] } } : await this.#ask(`sentences/${id}/open`);
    if (reply.status === 200) this.#goOnFrom(this.trail.draftOf(reply.body.sentences[0]));
    this.sync();
    return reply;
  }

  /**
   * @param {"split" | "join"} how
   * @param {{offset?: number, previous?: boolean}} where
   * @param {boolean} isUndo
   * @returns {Promise<Reply>}
   */
  async recut(how, where, isUndo = false) {
    const reply = await this.#ask(`sentences/${this.trail.current?.sentence.id}/${how}`, where);
    if (reply.status !== 200) return reply;
    /** @type {{retired: Record<number, number>, sentences: Sentence[]}} */
    const { retired, sentences } = reply.body;
    this.#turns++;
    this.work.recut(Object.keys(retired).map(Number), sentences);
    const offset = Math.max(...Object.values(retired)) - sentences[0].start;
    const undo = () => this.recut(how === "join" ? "split" : "join", { offset }, true).then(this.changed);
    if (!isUndo) this.work.history.record({ draft: this.trail.draftOf(sentences[0]), undo, redo() {} });
    this.sync();
    return reply;
  }

  /** @param {string} name */
  async addLabel(name) {
    const reply = await this.#ask(`${this.path}/labels`, { name });
    if (reply.status === 200) {
      this.#turns++;
      this.work.receiveProject(reply.body);
    }
    return reply;
  }

  async takeBackSkipped() {
    const reply = await this.#ask(`${this.path}/skipped`);
    if (reply.body?.reserved) {
      this.trail.forgetSkipped();
      this.work.history.keepOnly(this.trail.seen);
      this.mode = "queue";
      await this.sync();
    }
    return reply;
  }

  /** @param {import("./draft.js").Draft} draft */
  #goOnFrom(draft) {
    this.trail.jumpTo(draft);
    this.trail.upcoming = [];
    this.work.history.keepOnly(this.trail.seen);
    this.exhausted = false;
    this.#turns++;
  }

  /**
   * A request that cannot wait in the outbox, because what comes next depends on its reply.
   * @param {string} path
   * @param {object} [body]
   * @returns {Promise<Reply>}
   */
  async #ask(path, body) {
    this.busy = true;
    try {
      const status = await this.work.outbox.flush();
      return status === 200 ? await this.send("POST", path, body) : { status, body: null };
    } finally {
      this.busy = false;
    }
  }
}
