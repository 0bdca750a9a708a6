// The keys that turn the sentence on screen into its gold, mending one span at a time.
// It knows only what is on screen, so it never tries the model's other readings.

import { session } from "/static/editor/main.js";
import { doubts } from "/static/editor/state/advice.js";
import { extended, nextOf, nextStop, withEdgeMoved } from "/static/editor/state/cursor.js";
import { coincide, overlap } from "/static/editor/state/spans.js";

const move = (find, times = 1) => (draft) => {
  for (let count = 0; count < times; count++) draft.select(find(draft) ?? draft.selection);
};
const MOVES = {
  Space: move((draft) => nextOf(doubts(draft), draft.selection, 1)),
  ".": move((draft) => nextOf(draft.marks, draft.selection, 1)),
  ",": move((draft) => nextOf(draft.marks, draft.selection, -1)),
  ArrowRight: move((draft) => nextStop(draft, 1)),
  ArrowLeft: move((draft) => nextStop(draft, -1)),
  "Control+ArrowRight": move((draft) => nextStop(draft, 1), 5),
  "Control+ArrowLeft": move((draft) => nextStop(draft, -1), 5),
};
const EDGES = {
  "Shift+ArrowRight": (draft) => draft.resize(extended(draft, 1, false)),
  "Shift+ArrowLeft": (draft) => draft.resize(extended(draft, -1, false)),
  "[": (draft) => draft.resize(withEdgeMoved(draft, "start", -1, false)),
  "]": (draft) => draft.resize(withEdgeMoved(draft, "start", 1, false)),
};

/** Every selection that some keys reach, each by its fewest. */
function reachable(starts, keys, isWanted = () => true) {
  const found = new Map();
  for (const queue = [...starts]; queue.length; queue.sort((a, b) => a.keys.length - b.keys.length)) {
    const state = queue.shift();
    const name = JSON.stringify([state.draft.selection, state.draft.focused?.label]);
    if (found.has(name) || !isWanted(state.draft)) continue;
    found.set(name, state);
    for (const [key, change] of Object.entries(keys)) queue.push(after(state, key, change));
  }
  return [...found.values()];
}

function after(state, key, change) {
  const draft = Object.assign(Object.create(Object.getPrototypeOf(state.draft)), state.draft);
  change(draft);
  return { draft, keys: [...state.keys, key] };
}

export function route(gold, draft = session.trail.current, labels = session.work.project.labels) {
  const isIn = (spans) => (span) => spans.some((other) => coincide(span, other) && span.label === other.label);
  let state = { draft, keys: [] };
  for (;;) {
    const { marks } = state.draft;
    const right = marks.filter(isIn(gold));
    const places = reachable([state], MOVES).filter((place) => place.draft.selection);
    const made = gold.filter((span) => !isIn(marks)(span)).flatMap((span) => {
      const isHarmless = (one) => overlap(one.selection, span) && !right.some((mark) => overlap(mark, one.selection));
      return reachable(places, EDGES, isHarmless)
        .filter((place) => coincide(span, place.draft.selection))
        .map((place) => {
          const { key } = labels.find(({ name }) => name === span.label);
          return place.draft.focused?.label === span.label ? place : after(place, key, (one) => one.label(span.label));
        });
    });
    const removed = places
      .filter(({ draft: { focused } }) => focused && !gold.some((span) => overlap(span, focused)))
      .map((place) => after(place, "Delete", (one) => one.remove()));
    const [nearest] = [...made, ...removed].sort((a, b) => a.keys.length - b.keys.length);
    if (!nearest) return state.keys;
    state = nearest;
  }
}
