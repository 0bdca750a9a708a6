// All that a key or a button can ask for.

/** @import {Display, Extent, Reply, Step} from "../types.js" */
/** @import {Draft} from "../state/draft.js" */
/** @import {Session} from "../state/session.js" */
import { gettext } from "../language.js";
import { doubts, nearMisses } from "../state/advice.js";
import { extended, nextOf, nextStop, withEdgeMoved } from "../state/cursor.js";
import { asSuggested, coincide, markIn } from "../state/spans.js";
import { readingsOf } from "../view/answers.js";
import { byId } from "../view/elements.js";
import { openFlag, openKeys, refreshGuide } from "./panels.js";

/**
 * @param {Session} session
 * @param {Display} display
 */
export function actionsOf(session, display) {
  const { work, trail } = session;

  /** @param {(draft: Draft) => void} change */
  function editSelected(change) {
    if (trail.current?.selection) work.edit(change);
    else display.hint = gettext("Select some text or a span first.");
  }

  /** @type {(find: (draft: Draft) => Extent | null | undefined) => void} */
  const moveTo = (find) => work.edit((draft) => draft.select(find(draft) ?? draft.selection));

  /** @param {Promise<Reply>} request */
  async function tell(request) {
    const { status, body } = await request;
    if (status !== 200) display.hint = body?.detail ?? gettext("That needs the server, which does not answer.");
    session.changed();
    return status === 200 ? body : null;
  }

  const actions = {
    save() {
      const { selection, focused, text } = trail.current ?? {};
      // Words that were dragged over a moment ago were meant to get a label.
      const isDragged = display.pointed && selection && !focused && !coincide(selection, text?.snap(text.graphemeAt(selection.start)));
      if (isDragged) display.hint = gettext("Choose a label for the selection, or save again to go on without it.");
      else work.answer("annotation");
    },
    skip: () => work.answer("skip"),
    back: () => trail.back(),
    undo: () => work.history.take("undo"),
    redo: () => work.history.take("redo"),
    flag: () => openFlag(session),
    openTrouble: () => work.openTrouble(),
    goToUnsaved: () => trail.seen.filter((draft) => draft.edited).slice(0, 1).forEach((draft) => trail.goTo(draft)),
    async takeBackSkipped() {
      if ((await tell(session.takeBackSkipped()))?.reserved === 0) display.hint = gettext("You have no skipped sentences.");
      session.changed();
    },

    /** @type {(step: Step, times?: number) => void} */
    move(step, times = 1) {
      for (let count = 0; count < times; count++) moveTo((draft) => nextStop(draft, step));
    },
    /** @param {Step} step */
    toEnd(step) {
      trail.current?.select(null);
      actions.move(step > 0 ? -1 : 1);
    },
    /** @param {Step} step */
    toSpan: (step) => moveTo(({ marks, selection }) => nextOf(marks, selection, step)),
    /** @param {Step} step */
    nextDoubt: (step = 1) => moveTo((draft) => nextOf(doubts(draft), draft.selection, step)),
    /** @type {(step: Step, byCharacter: boolean) => void} */
    extend(step, byCharacter) {
      if (trail.current?.selection) work.edit((draft) => draft.resize(extended(draft, step, byCharacter)));
      else actions.move(step);
    },
    /** @type {(step: Step, byCharacter: boolean) => void} */
    moveStart: (step, byCharacter) => editSelected((draft) => draft.resize(withEdgeMoved(draft, "start", step, byCharacter))),
    deselect() {
      if (trail.current?.selection) trail.current.select(null);
      else display.guide = false;
    },

    /** @param {string} name */
    label(name) {
      if (trail.current?.tagsTokens) work.edit((draft) => draft.tagAndGoOn(name));
      else editSelected((draft) => draft.label(name));
    },
    remove: () => editSelected((draft) => draft.remove()),
    labelRepeats: () => editSelected((draft) => draft.labelRepeats()),
    accept() {
      editSelected((draft) => {
        const offered = draft.focused ?? nearMisses(draft).find((span) => coincide(span, draft.selection));
        if (offered) draft.label(offered.label);
      });
    },
    /** @param {Step} step */
    nextReading(step = 1) {
      if (trail.current?.sentence.alternatives.length) work.edit((draft) => draft.stepReading(step));
    },
    /** @param {number} index */
    takeAnswer: (index) => work.edit((draft) => Object.assign(draft, { marks: asSuggested(readingsOf(draft)[index].spans), selection: null })),
    findLabel() {
      display.menu = { typed: "", active: 0, typing: true };
      session.changed();
      byId("find").focus();
    },
    async addLabel() {
      const name = /** @type {HTMLInputElement} */ (byId("find")).value.trim().replace(/\s+/g, " ");
      if (!(await tell(session.addLabel(name)))) return;
      work.edit((draft) => draft.label(name));
      session.changed();
    },

    split() {
      editSelected(({ selection, marks }) => {
        const offset = selection?.start ?? 0;
        if (markIn(marks, { start: offset, end: offset })) display.hint = gettext("A span lies across that place. Shorten it first.");
        else tell(session.recut("split", { offset }));
      });
    },
    joinNext: () => trail.current && tell(session.recut("join", { previous: false })),
    joinPrevious: () => trail.current && tell(session.recut("join", { previous: true })),
    /** @param {number} id */
    open: (id) => tell(session.open(id)),

    document: () => session.setMode(session.mode === "document" ? "queue" : "document"),
    tags: () => (display.tags = !display.tags),
    keys: openKeys,
    guide() {
      display.guide = !display.guide;
      if (display.guide) refreshGuide();
    },
  };
  return actions;
}

/** @typedef {ReturnType<typeof actionsOf>} Actions */
/** @typedef {(action: () => unknown, keepsMenu?: boolean) => void} Act Does it, and draws. */
