import assert from "node:assert/strict";
import { test } from "node:test";
import { doubts, likeliestFirst, matching } from "../../frontend/static/editor/state/advice.js";
import { extended, nextStop, withEdgeMoved } from "../../frontend/static/editor/state/cursor.js";
import { Draft } from "../../frontend/static/editor/state/draft.js";
import { bioTags } from "../../frontend/static/editor/state/spans.js";
import { Work } from "../../frontend/static/editor/state/work.js";
import { sentence } from "./support.js";

const span = (start, end, label = "LOC", confidence = undefined) => ({ start, end, label, confidence });
const draftOf = (text, ...spans) => new Draft(sentence(1, text, spans));
const named = (...names) => names.map((name) => ({ name }));

test("a selection snaps to tokens, or loses its spaces and keeps graphemes whole", () => {
  assert.deepEqual(draftOf("Oslo is cold").text.snap({ start: 2, end: 8 }), { start: 0, end: 7 });
  assert.deepEqual(draftOf("😀 Paris ").text.trim({ start: 1, end: 8 }), { start: 2, end: 7 });
  assert.deepEqual(draftOf("Jose\u0301 👩‍🚀").text.trim({ start: 4, end: 7 }), { start: 3, end: 9 });
});

test("the tags shown cut a token where the export will", () => {
  const tags = bioTags(draftOf("Oslofjord").text, [span(0, 4)], { start: 0, end: 9 });
  assert.deepEqual(tags.map(({ word, tag }) => `${word} ${tag}`), ["Oslo B-LOC", "fjord O"]);
});

test("the arrows stop at each word and whole span, either way", () => {
  const draft = draftOf("in New York iPhone15 𠮷", span(3, 11), span(12, 18));
  const stops = (step) => Array.from({ length: 6 }, () => (draft.select(nextStop(draft, step)), draft.text.slice(draft.selection)));
  assert.deepEqual(stops(1), ["in", "New York", "iPhone", "15", "𠮷", "in"]);
  assert.deepEqual(stops(-1).slice(0, 1), ["𠮷"]);
});

test("doubts are the unsure, the contested and the nearly suggested", () => {
  const draft = draftOf("a b c d e", span(0, 1, "A", 0.95), span(2, 3, "A", 0.5), span(4, 5, "A", 0.99));
  draft.sentence.rivals = [span(0, 3, "A", 0.3), span(6, 7, "A", 0.2), span(8, 9, "A", 0.02)];
  draft.precedents.set("a", { A: 5, B: 1 }).set("c", { B: 2 });
  assert.deepEqual(doubts(draft).map(({ start }) => start), [2, 4, 6]);
});

test("the likeliest label is the phrase's own, then the model's, then the last used", () => {
  const draft = draftOf("Jordan");
  draft.sentence.rivals = [span(0, 6, "C", 0.2)];
  draft.precedents.set("Jordan", { D: 1 });
  draft.select(span(0, 6));
  assert.deepEqual(likeliestFirst(named("A", "B", "C", "D"), draft, ["B"]), named("D", "C", "B", "A"));
  assert.deepEqual(matching(named("Super", "Person", "PER", "Org"), "per"), named("PER", "Person", "Super"));
});

test("any keys leave legal spans, and undo and redo retrace them across sentences", () => {
  let seed = 1;
  const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  const texts = ["a  Jose\u0301 👩‍🚀 a", "𠮷田在 Apple买了 ", " x ", "חיפה IBM"];
  const upcoming = Array.from({ length: 60 }, (_, id) => sentence(id, pick(texts)));
  const start = { storagePrefix: "", project: { former_labels: {} }, upcoming, history: [] };
  const work = new Work(start, { setItem() {}, removeItem() {} }, () => {});
  const step = () => pick([1, -1]);
  const changes = [
    (draft) => draft.select(nextStop(draft, step())),
    (draft) => draft.resize(extended(draft, step(), pick([true, false]))),
    (draft) => draft.resize(withEdgeMoved(draft, "start", step(), pick([true, false]))),
    (draft) => draft.label(pick(["A", "B"])),
    (draft) => draft.labelRepeats(),
    (draft) => pick([0, 0, 1]) && draft.remove(),
  ];
  const state = () => JSON.stringify(work.trail.seen.filter((d) => d.sentence.annotation).map((d) => d.marks));
  for (let turn = 1; turn <= 900; turn++) {
    work.edit(pick(changes));
    const { marks, text } = work.trail.current;
    marks.forEach(({ start, end }, index) => {
      assert.deepEqual(text.trim({ start, end }), { start, end });
      assert.ok(start >= (marks[index - 1]?.end ?? 0));
    });
    if (turn % 50 === 0) work.answer("annotation");
  }
  const [last, steps] = [state(), work.history.done.length];
  assert.ok(steps > 200);
  for (let count = 0; count < steps; count++) work.history.take("undo");
  assert.deepEqual([state(), work.trail.position, work.trail.current.marks], ["[]", 0, []]);
  for (let count = 0; count < steps; count++) work.history.take("redo");
  assert.equal(state(), last);
});

test("with token tags, a key tags each selected token and goes on to the next", () => {
  const draft = new Draft({ ...sentence(1, "the old grey cat"), task: "tags" });
  draft.tagAndGoOn("DET");
  assert.equal(draft.text.slice(draft.selection), "old");
  draft.select({ start: 4, end: 12 });
  draft.tagAndGoOn("ADJ");
  draft.tagAndGoOn("NOUN");
  assert.deepEqual(draft.marks.map((mark) => `${draft.text.slice(mark)} ${mark.label}`), ["the DET", "old ADJ", "grey ADJ", "cat NOUN"]);
});
