// The editor's words, in the language of its page.

/** @type {Record<string, string>} */
const catalogue = JSON.parse(document.getElementById("catalogue")?.textContent ?? "{}");

/**
 * @param {string} template
 * @param {Record<string, string | number>} values
 */
export function gettext(template, values = {}) {
  return (catalogue[template] ?? template).replace(/\{(\w+)\}/g, (_, name) => written(values[name]));
}

// toLocaleString takes 20 ms to start: twice as long as all the rest of the editor's script.
/** @type {(value: string | number) => string} */
const written = (value) => (typeof value === "number" ? `${value}`.replace(/\B(?=(\d{3})+$)/g, ",") : value);
