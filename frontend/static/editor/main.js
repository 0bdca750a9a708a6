// Wiring: keys and the pointer change the state, and the view draws it.

/** @import {Display, Start} from "./types.js" */
/** @import {Act} from "./input/actions.js" */
import { connect } from "./http.js";
import { actionsOf } from "./input/actions.js";
import { listenToKeys } from "./input/keyboard.js";
import { listenToPointer } from "./input/pointer.js";
import { Session } from "./state/session.js";
import { byId } from "./view/elements.js";
import { draw } from "./view/page.js";

const SYNC_EVERY_MS = 3000;
// Nobody reads a sentence this quickly, so an Enter within it is a slip.
const GLANCE_MS = 250;
// A longer pause is a break, not work.
const LONGEST_PAUSE_MS = 30_000;
// A tab left open lets its reservations lapse, so that colleagues get those sentences.
const AWAY_AFTER_MS = 600_000;
const SETTLED_AFTER_MS = 40;

/** @type {Start} */
const start = JSON.parse(byId("start").textContent ?? "");
/** @type {Display} */
const display = { tags: false, guide: false, hint: "", pointed: false, menu: null };
export const session = new Session(start, localStorage, connect(start.userId), redraw);
const { trail, work } = session;
const actions = actionsOf(session, display);
let lastActedAt = performance.now();
/** The sentence on screen, and when it came, until the person has done something to it. */
let fresh = { draft: trail.current, since: -Infinity };
let followUp = 0;

function redraw() {
  if (trail.current !== fresh.draft) fresh = { draft: trail.current, since: performance.now() };
  draw(session, display);
  const focus = document.activeElement;
  if (focus === document.body || !focus?.checkVisibility()) byId("sentence").focus({ preventScroll: true });
}

/** @type {Act} */
function act(action, keepsMenu = false) {
  const pause = performance.now() - lastActedAt;
  if (session.busy || (action === actions.save && performance.now() - fresh.since < GLANCE_MS)) return;
  if (trail.current) trail.current.activeMs += Math.min(pause, LONGEST_PAUSE_MS);
  lastActedAt += pause;
  fresh.since = -Infinity;
  display.hint = "";
  display.pointed = Boolean(display.menu);
  if (!keepsMenu) display.menu = null;
  action();
  redraw();
  // Requests and the address wait until the page has been painted.
  followUp ||= setTimeout(settle, SETTLED_AFTER_MS);
}

function settle() {
  followUp = 0;
  if (work.outbox.waiting.length || !trail.current) session.sync();
  else session.lookAround();
  const place = session.mode === "document" && trail.current ? `?sentence=${trail.current.sentence.id}` : "";
  const query = session.mode === "revisit" ? "?revisit" : session.queue ? `?${session.queue}` : place;
  if (query !== location.search) history.replaceState(null, "", location.pathname + query);
}

listenToKeys(session, display, actions, act);
listenToPointer(session, display, actions, act);
byId("answers").addEventListener("click", ({ target }) => {
  const row = /** @type {Element} */ (target).closest("[data-answer]");
  if (!row) return;
  act(() => actions.takeAnswer(Number(row.getAttribute("data-answer"))));
  byId("sentence").focus({ preventScroll: true });
});
for (const type of ["resize", "scroll"]) addEventListener(type, () => display.menu && redraw(), { capture: true });
addEventListener("online", () => session.sync());
addEventListener("beforeunload", (event) => {
  if (work.isAtRisk || (work.outbox.waiting.length && session.status !== 200)) event.preventDefault();
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) lastActedAt = performance.now(); // time in another tab is not work
  session.sync();
});
setInterval(() => {
  const present = !document.hidden && performance.now() - lastActedAt < AWAY_AFTER_MS;
  if (present || work.outbox.waiting.length) session.sync();
}, SYNC_EVERY_MS);

redraw();
followUp = setTimeout(settle, SETTLED_AFTER_MS);
