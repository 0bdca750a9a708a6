// Making and filling elements. Users' text only ever goes into text nodes and attributes.

/** @import {Label} from "../types.js" */

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Redraw an element only if what it shows has changed. Returns whether it had.
 * @param {HTMLElement} element
 * @param {unknown} content
 * @param {() => (Node | string)[]} children
 */
export function fill(element, content, children) {
  const signature = JSON.stringify(content);
  if (drawn.get(element) === signature) return false;
  drawn.set(element, signature);
  element.replaceChildren(...children());
  return true;
}

/** @type {(id: string, text: string) => boolean} */
export const setText = (id, text) => fill(byId(id), text, () => [text]);

/** @type {(id: string, shown: unknown) => boolean} */
export const show = (id, shown) => byId(id).toggleAttribute("hidden", !shown);

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @type {(labels: Label[], name?: string) => string} */
export const colourOf = (labels, name) => `colour-${labels.find((label) => label.name === name)?.colour ?? 0}`;

/** @type {(action: string, key: string, text: string) => HTMLElement} */
export const actionButton = (action, key, text) =>
  make("button", { class: "quiet", "data-action": action }, ...(key ? [make("kbd", {}, key)] : []), text);

/** @param {Label} label */
export function labelButton({ name, key, colour, description }) {
  const attributes = { class: `chip colour-${colour}`, "data-choose": name, title: description };
  return make("button", attributes, ...(key ? [make("kbd", {}, key)] : []), make("bdi", {}, name));
}
