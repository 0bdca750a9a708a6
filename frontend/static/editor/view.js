// Drawing the session. Users' text only ever goes into text nodes and attributes.

/** @import {Label, Mark} from "./types.js" */
/** @import {Draft} from "./draft.js" */
/** @import {Session} from "./session.js" */
import { bioTags } from "./spans.js";

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * @param {Session} session
 * @param {{showTags: boolean, hint: string}} display
 */
export function draw(session, { showTags, hint }) {
  const draft = session.trail.current;
  const { labels, notices } = session.project;
  byId("sheet").hidden = !draft;
  byId("ending").hidden = Boolean(draft);
  byId("tags").hidden = !showTags;
  fill("labels", labels, () => labels.map(labelButton));
  fill("notices", notices, () => notices.map(({ level, text }) => make("p", { class: `notice ${level}` }, text)));
  drawStanding(session);
  drawButtons(session, showTags);
  if (draft) {
    drawSentence(draft, labels, showTags);
    setText("context", hint || contextOf(draft));
  } else {
    delete byId("sentence").dataset.sentenceId;
    drawEnding(session, hint);
  }
}

/**
 * @param {Draft} draft
 * @param {Label[]} labels
 * @param {boolean} showTags
 */
function drawSentence({ sentence, marks, focused }, labels, showTags) {
  /** @type {(name?: string) => string} */
  const colourOf = (name) => (name ? `colour-${labels.find((label) => label.name === name)?.colour ?? 0}` : "");
  byId("sentence").dataset.sentenceId = `${sentence.id}`;
  fill("sentence", [sentence.id, marks], () => {
    const characters = [...sentence.text];
    const parts = [];
    let position = 0;
    for (const [index, mark] of marks.entries()) {
      const text = characters.slice(mark.start, mark.end).join("");
      parts.push(characters.slice(position, mark.start).join(""), markElement(mark, index, text, colourOf(mark.label)));
      position = mark.end;
    }
    return [...parts, characters.slice(position).join("")];
  });
  byId("sentence")
    .querySelectorAll("mark")
    .forEach((element, index) => element.classList.toggle("focused", marks[index] === focused));
  if (!showTags) return;
  fill("tags", [sentence.id, marks], () =>
    bioTags(sentence, marks).map(({ word, tag, label }) =>
      make("li", { class: colourOf(label) }, make("span", {}, word), make("code", {}, tag)),
    ),
  );
}

/**
 * @param {Mark} mark
 * @param {number} index
 * @param {string} text
 * @param {string} colour
 */
function markElement({ label, suggested, confidence }, index, text, colour) {
  const remove = make("button", { "aria-label": `Remove ${label} from ${text}`, tabindex: "-1" });
  const name = make("span", { class: "mark-name", "data-label": label }, remove);
  const sureness = confidence ? `, ${Math.round(100 * confidence)}% sure` : "";
  const attributes = {
    class: `mark ${colour}${suggested ? " suggested" : ""}`,
    title: suggested ? `Suggested: ${label}${sureness}` : label,
    "data-index": `${index}`,
  };
  return make("mark", attributes, text, name);
}

/** @param {Label} label */
function labelButton({ name, key, colour }) {
  const keys = key ? [make("kbd", {}, key)] : [];
  return make("button", { class: `colour-${colour}`, "data-label": name }, ...keys, name);
}

/** @param {Draft} draft */
function contextOf({ sentence: { annotation, blind, alternatives }, edited, reading }) {
  if (annotation?.spans) return edited ? "Enter saves your changes." : "You have saved this sentence. You can still change it.";
  if (annotation) return "You skipped this sentence.";
  if (alternatives?.length) return `Reading ${reading + 1} of ${alternatives.length + 1}. Press ↓ for the model's next.`;
  return blind ? "No suggestions for this one: a few sentences are labelled unaided, to score the model fairly." : "";
}

/** @param {Session} session */
function drawStanding({ project, outbox, status, trail, trouble }) {
  setText("count", `${project.done.toLocaleString()} of ${project.sentences.toLocaleString()} done`);
  Object.assign(byId("done"), { max: project.sentences || 1, value: project.done });
  const { model } = project;
  const f1 = typeof model?.f1 === "number" ? ` · F1 ${(100 * model.f1).toFixed(1)}` : "";
  setText("model", model ? `Model ${model.version}${f1}` : "No model yet");

  const waiting = outbox.waiting.length;
  let [state, text] = ["saved", "All saved"];
  if (waiting && status !== 200) [state, text] = ["stuck", `Not connected: ${waiting} kept here, to be saved`];
  else if (waiting) [state, text] = ["saving", "Saving…"];
  else if (trail.current?.edited) [state, text] = ["draft", "Draft kept here"];
  else if (trail.seen.some((draft) => draft.edited)) [state, text] = ["stuck", "Another sentence has unsaved edits"];
  byId("saved").dataset.state = state;
  setText("saved", text);

  byId("signed-out").hidden = ![401, 403].includes(status);
  byId("trouble").hidden = !trouble;
  setText("trouble-text", trouble?.text ?? "");
  setText("trouble-action", trouble?.action ?? "");
}

/**
 * @param {Session} session
 * @param {boolean} showTags
 */
function drawButtons({ trail }, showTags) {
  for (const button of document.querySelectorAll("button")) {
    const { action } = button.dataset;
    if (action === "back") button.disabled = trail.position === 0;
    if (action === "undo") button.disabled = !trail.current?.earlier.length;
    if (action === "tags") button.ariaPressed = `${showTags}`;
  }
}

/**
 * @param {Session} session
 * @param {string} hint
 */
function drawEnding({ project, exhausted, status, outbox }, hint) {
  const left = project.sentences - project.done;
  const finished = exhausted && !outbox.waiting.length;
  let [title, reason] = ["One moment…", "The next sentence is on its way."];
  if (status !== 200) [title, reason] = ["Waiting for the server", "Your work is kept in this browser, and labelling goes on once it answers."];
  else if (finished && left) [title, reason] = ["Nothing is left for you", `${left.toLocaleString()} without gold: skipped, in dispute or with a colleague.`];
  else if (finished) [title, reason] = ["Every sentence is done", "Thank you. The gold is ready to be exported."];
  setText("ending-title", title);
  setText("ending-reason", hint || reason);
  byId("skipped").hidden = !(finished && left);
}

/**
 * Redraw an element only if what it shows has changed, so that a selection in it survives.
 * @param {string} id
 * @param {unknown} content
 * @param {() => (Node | string)[]} children
 */
function fill(id, content, children) {
  const signature = JSON.stringify(content);
  if (drawn.get(byId(id)) === signature) return;
  drawn.set(byId(id), signature);
  byId(id).replaceChildren(...children());
}

/** @type {(id: string, text: string) => void} */
const setText = (id, text) => fill(id, text, () => [text]);

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
