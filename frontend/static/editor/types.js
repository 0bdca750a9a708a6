// The shapes that the editor's modules share. Every offset counts Unicode code points.

/** @typedef {{start: number, end: number}} Extent */
/** @typedef {Extent & {backward?: boolean}} Chosen A selection. A backward one grows at its start. */
/** @typedef {Extent & {label: string, confidence?: number | null}} Span */
/** @typedef {Span & {suggested?: boolean}} Mark A span on screen. */
/** @typedef {1 | -1} Step */
/** @typedef {{id: number, name: string, key: string, colour: number, description: string}} Label */
/** @typedef {{revision: number, spans: Span[] | null, label_set?: number}} Annotation Null spans are a skip. */
/** @typedef {"queue" | "document" | "revisit" | "review"} Mode Where the next sentences come from. */
/** @typedef {{id: number, document: number, text: string, state: string, spans: Span[]}} Passage */

/**
 * @typedef {object} Sentence
 * @property {number} id
 * @property {string} text
 * @property {number} start Where it begins in its document.
 * @property {[number, number][]} tokens
 * @property {"entities" | "chunks" | "tags"} task With tags, each token is a span of its own.
 * @property {string} before
 * @property {string} after
 * @property {boolean} blind
 * @property {Span[]} suggestions
 * @property {{spans: Span[]}[]} alternatives The runner-up readings.
 * @property {Span[]} rivals Spans that the model passed over.
 * @property {Annotation | null} annotation
 * @property {string[]} missing_labels
 * @property {string | null} flag In review, the reviewer's comment.
 * @property {Review | null} [review]
 */

/**
 * What a reviewer is shown. The suggestions are then the proposal.
 * @typedef {object} Review
 * @property {"review" | "mistakes" | "search"} queue
 * @property {number} as_of
 * @property {Span[] | null} gold
 * @property {{name: string, spans: Span[], reliability: number | null}[]} answers
 * @property {{name: string, comment: string}[]} flags
 */

/**
 * @typedef {object} Project
 * @property {string} slug
 * @property {Sentence["task"]} task
 * @property {Label[]} labels
 * @property {Record<string, string | null>} former_labels
 * @property {number} label_set
 * @property {number} sentences
 * @property {number} done
 * @property {{version: number, f1: number | null} | null} model
 * @property {{level: string, text: string}[]} notices
 */

/**
 * What the page carries.
 * @typedef {object} Start
 * @property {number} userId
 * @property {string} storagePrefix
 * @property {number} held
 * @property {Mode} mode
 * @property {string} queue In review, the query that names the queue.
 * @property {boolean} mayManage
 * @property {Project} project
 * @property {Sentence[]} upcoming
 * @property {Sentence[]} history
 */

/**
 * A change on its way to the server.
 * @typedef {object} Save
 * @property {string} key
 * @property {number} madeAt
 * @property {Sentence} sentence
 * @property {"annotation" | "skip" | "withdrawal" | "flag"} kind
 * @property {{revision?: number, spans?: Span[], label_set?: number, comment?: string | null, [field: string]: unknown}} body
 */

/**
 * What is shown, apart from the work itself.
 * @typedef {object} Display
 * @property {boolean} tags
 * @property {boolean} guide
 * @property {string} hint
 * @property {boolean} pointed Whether the menu was open when the present action began.
 * @property {{typed: string, active: number, typing: boolean, order?: Label[]} | null} menu
 */

/** @typedef {{status: number, body: any}} Reply Status 0 means that the server was not reached. */
/** @typedef {(method: string, path: string, body?: object) => Promise<Reply>} Send */

export {};
