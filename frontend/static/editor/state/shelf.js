// Values kept in the browser, a key each, so that two tabs never write over each other's.

export const randomKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** @template T */
export class Shelf {
  /** @type {Set<string>} The keys of what the browser had no room for. */
  refused = new Set();

  /**
   * @param {Storage} storage
   * @param {string} prefix
   */
  constructor(storage, prefix) {
    this.storage = storage;
    this.prefix = prefix;
  }

  /** @returns {T[]} */
  all() {
    return Object.keys(this.storage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => JSON.parse(this.storage.getItem(key) ?? "null"));
  }

  /**
   * @param {string} key
   * @param {T} value
   */
  put(key, value) {
    try {
      this.storage.setItem(this.prefix + key, JSON.stringify(value));
      this.refused.delete(key);
    } catch {
      this.refused.add(key); // full storage must not stop the save itself
    }
  }

  /**
   * Whether another tab has taken a value away.
   * @param {string} key
   */
  isGone(key) {
    return !this.refused.has(key) && this.storage.getItem(this.prefix + key) === null;
  }

  /** @param {string} key */
  remove(key) {
    this.refused.delete(key);
    this.storage.removeItem(this.prefix + key);
  }
}
