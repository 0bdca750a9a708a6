// Where the work stands: progress, whether all is saved, trouble, and the end.

/** @import {Session} from "../state/session.js" */
import { gettext } from "../language.js";
import { byId, fill, make, setText, show } from "./elements.js";

/** @param {Session} session */
export function drawStanding(session) {
  const { project, trouble } = session.work;
  const { model, notices, done, sentences } = project;
  setText("count", gettext("{done} of {sentences} done", { done, sentences }));
  Object.assign(byId("done"), { max: sentences || 1, value: done });
  const score = project.task === "tags" ? gettext("Accuracy") : "F1";
  const f1 = typeof model?.f1 === "number" ? ` · ${score} ${(100 * model.f1).toFixed(1)}` : "";
  setText("model", model ? gettext("Model {version}", { version: model.version }) + f1 : gettext("No model yet"));
  fill(byId("notices"), notices, () => notices.map(({ level, text }) => make("p", { class: `notice ${level}` }, text)));

  const [state, text] = savedState(session);
  byId("saved").dataset.state = state;
  setText("saved", text);
  show("go-to-unsaved", state === "elsewhere");
  show("signed-out", [401, 403].includes(session.status));
  show("trouble", trouble);
  if (!trouble) return;
  const reason = trouble.reason ?? "";
  const replacement = trouble.draft?.sentence.review
    ? gettext("That sentence was changed while you had it. Your decision now counts.")
    : gettext("You had saved that sentence differently in another tab. This tab's answer now counts.");
  const [what, action] = {
    replaced: [replacement, gettext("See the other answer")],
    refused: [gettext("A sentence was not saved: {reason}", { reason }), gettext("Go to it")],
    gone: [reason, gettext("Close")],
  }[trouble.kind];
  setText("trouble-text", what);
  setText("trouble-action", action);
}

/** @param {Session} session */
function savedState({ work, status, trail }) {
  const count = work.outbox.waiting.length;
  if (work.isAtRisk) return ["stuck", gettext("Not saved, and this browser's storage is full. Keep this tab open.")];
  if (count && [401, 403].includes(status)) return ["stuck", gettext("Signed out: {count} kept here, to be saved", { count })];
  if (count && status !== 200) return ["stuck", gettext("Not connected: {count} kept here, to be saved", { count })];
  if (count) return ["saving", gettext("Saving…")];
  if (trail.current?.edited || trail.current?.comment) return ["draft", gettext("Draft kept here")];
  if (trail.seen.some((draft) => draft.edited)) return ["elsewhere", gettext("Another sentence has unsaved edits")];
  return ["saved", gettext("All saved")];
}

/**
 * @param {Session} session
 * @param {string} hint
 */
export function drawEnding(session, hint) {
  const { project, outbox } = session.work;
  const left = project.sentences - project.done;
  const finished = session.exhausted && !outbox.waiting.length && session.status === 200;
  const [title, reason] = finished ? farewell(session.mode, left) : wait(session.status);
  setText("ending-title", title);
  setText("ending-reason", hint || reason);
  show("skipped", finished && left && ["queue", "document"].includes(session.mode));
  show("go-on", finished && session.mode === "revisit");
  show("finished", finished);
}

/** @type {(mode: string, left: number) => string[]} */
function farewell(mode, left) {
  if (mode === "review") return [gettext("Nothing is left in this queue"), gettext("Colleagues may still hold some sentences.")];
  if (mode === "revisit") return [gettext("Nothing is left to look at again"), gettext("You have been through your earlier answers.")];
  if (!left) return [gettext("Every sentence is done"), gettext("Thank you. The gold is ready to be exported.")];
  return [gettext("Nothing is left for you"), gettext("{left} without gold: skipped, in dispute or with a colleague.", { left })];
}

/** @type {(status: number) => string[]} */
function wait(status) {
  if (status === 200) return [gettext("One moment…"), gettext("The next sentence is on its way.")];
  return [gettext("Waiting for the server"), gettext("Your work is kept in this browser, and labelling goes on once it answers.")];
}
