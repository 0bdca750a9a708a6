// The editor's words, in the language of its page.

/** @type {Record<string, string>} */
const catalogue = JSON.parse(document.getElementById("catalogue")?.textContent ?? "{}");

/**
 * @param {string} template
 * @param {Record<string, string | number>} values
 */
export function gettext(template, values = {}) {
  return (catalogue[template] ?? template).replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(document.documentElement.lang));
}
