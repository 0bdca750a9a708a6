// The shapes that the editor's modules share. Every offset counts Unicode code points.

/** @typedef {{start: number, end: number}} Extent */
/** @typedef {Extent & {label: string, confidence?: number | null}} Span */
/** @typedef {Span & {suggested?: boolean}} Mark A span on screen. */
/** @typedef {{id: number, name: string, key: string, colour: number}} Label */
/** @typedef {{revision: number, spans: Span[] | null}} Annotation Null spans are a skip. */

/**
 * @typedef {object} Sentence
 * @property {number} id
 * @property {string} text
 * @property {[number, number][]} tokens
 * @property {boolean} blind
 * @property {Span[]} suggestions
 * @property {{spans: Span[]}[]} [alternatives] The runner-up readings.
 * @property {Annotation | null} annotation
 */

/**
 * @typedef {object} Project
 * @property {string} slug
 * @property {Label[]} labels
 * @property {number} label_set
 * @property {number} sentences
 * @property {number} done
 * @property {{version: number, f1: number | null} | null} model
 * @property {{level: string, text: string}[]} notices
 */

/**
 * An answer on its way to the server.
 * @typedef {object} Save
 * @property {string} key
 * @property {number} madeAt
 * @property {Sentence} sentence
 * @property {Span[] | null} spans
 * @property {number} revision
 * @property {number} labelSet
 * @property {number} activeMs
 */

/** @typedef {{status: number, body: any}} Reply Status 0 means that the server was not reached. */
/** @typedef {(method: string, path: string, body?: object) => Promise<Reply>} Send */

export {};
