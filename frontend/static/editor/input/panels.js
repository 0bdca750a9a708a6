// The guide, the list of keys, and the box for a flag's comment.

/** @import {Session} from "../state/session.js" */
import { byId, show } from "../view/elements.js";

const dialog = (/** @type {string} */ id) => /** @type {HTMLDialogElement} */ (byId(id));

export const openKeys = () => dialog("keys").showModal();

/** The page came with the guide as it was then, and without examples from the gold. */
export async function refreshGuide() {
  const response = await fetch("guide", { redirect: "error" }).catch(() => null);
  // Our own template, which has escaped all that users wrote.
  if (response?.ok) byId("guide-text").innerHTML = await response.text();
}

/** @param {Session} session */
export function openFlag(session) {
  const draft = session.trail.current;
  if (!draft) return;
  const [box, comment] = [dialog("flag"), /** @type {HTMLTextAreaElement} */ (byId("comment"))];
  comment.value = draft.comment ?? draft.sentence.flag ?? "";
  show("unflag", draft.sentence.flag !== null);
  comment.oninput = () => {
    draft.comment = comment.value;
    session.trail.keep(draft);
  };
  comment.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    comment.form?.requestSubmit(byId("send-flag"));
  };
  box.onsubmit = ({ submitter }) => {
    if (submitter === byId("send-flag")) session.work.flag(draft, comment.value.trim());
    else if (submitter === byId("unflag")) session.work.flag(draft, null);
    else session.trail.keep(Object.assign(draft, { comment: null }));
    session.changed();
    session.sync();
  };
  box.onclose = session.changed;
  box.showModal();
}
