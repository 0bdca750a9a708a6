import assert from "node:assert/strict";
import { test } from "node:test";
import { Session } from "../../frontend/static/editor/session.js";
import { bioTags, place, snap, trim } from "../../frontend/static/editor/spans.js";

const sentence = (id, text, suggestions = []) => ({
  id,
  text,
  tokens: [...text.matchAll(/\S+/g)].map((m) => [m.index, m.index + m[0].length]),
  blind: false,
  suggestions,
  annotation: null,
});
const project = (name = "LOC") => ({ slug: "p", labels: [{ id: 1, name }], notices: [] });
const OSLO = { start: 0, end: 4, label: "LOC" };

class FakeStorage {
  getItem(key) {
    return this[key];
  }
  setItem(key, value) {
    this[key] = value;
  }
  removeItem(key) {
    delete this[key];
  }
}

/** A session whose server gives the queued replies to saves, and otherwise is unreachable. */
function open(storage = new FakeStorage()) {
  const server = { replies: [], saves: [], next: null, project: project() };
  const send = async (method, path, body) => {
    if (method === "PUT") {
      server.saves.push(body);
      return server.replies.shift() ?? { status: 0 };
    }
    if (method === "GET") return { status: 200, body: server.project };
    return server.next ? { status: 200, body: { sentences: server.next } } : { status: 0 };
  };
  const upcoming = [sentence(1, "Oslo is cold"), sentence(2, "to Oslo"), sentence(3, "The end")];
  const start = { storagePrefix: "", held: 3, project: project(), upcoming, history: [] };
  return { session: new Session(start, storage, send, () => {}), server, storage };
}
const settle = () => new Promise((resolve) => setTimeout(resolve));

test("a new span replaces those that it overlaps", () => {
  const far = { start: 9, end: 12, label: "LOC" };
  const added = { start: 2, end: 7, label: "PER" };
  assert.deepEqual(place([OSLO, far], added), [added, far]);
});

test("a selection snaps to tokens, or loses the spaces at its edges", () => {
  assert.deepEqual(snap(sentence(1, "Oslo is cold"), { start: 2, end: 8 }), { start: 0, end: 7 });
  assert.deepEqual(trim("😀 Paris ", { start: 1, end: 8 }), { start: 2, end: 7 });
});

test("the tags shown cut a token where the export will", () => {
  const tags = bioTags(sentence(1, "Oslofjord"), [OSLO]).map(({ word, tag }) => `${word} ${tag}`);
  assert.deepEqual(tags, ["Oslo B-LOC", "fjord O"]);
});

test("a phrase is offered in the very next sentence, before the server has answered", () => {
  const { session } = open();
  session.trail.current.label(OSLO, "LOC");
  session.save();
  assert.deepEqual(session.trail.current.marks, [{ start: 3, end: 7, label: "LOC", suggested: true }]);
});

test("a new model does not change the sentence being edited", async () => {
  const { session, server } = open();
  server.next = [sentence(1, "Oslo is cold", [OSLO]), sentence(2, "to Oslo", [OSLO])];
  await session.sync();
  assert.deepEqual(session.trail.current.marks, []);
  assert.deepEqual(session.trail.upcoming[0].suggestions, [OSLO]);
});

test("an unsent answer survives a reload, and is sent under the same key", async () => {
  const before = open();
  before.session.save();
  await settle();
  const { session, server, storage } = open(before.storage);
  assert.equal(session.trail.current.sentence.id, 2);
  server.replies.push({ status: 200, body: { revision: 7 } });
  await session.sync();
  assert.equal(server.saves[0].idempotency_key, before.server.saves[0].idempotency_key);
  assert.deepEqual(Object.keys(storage), []);
});

test("a second answer made offline builds on the first", async () => {
  const { session, server } = open();
  session.save();
  session.trail.back();
  session.trail.current.label(OSLO, "LOC");
  session.save();
  await settle();
  server.replies.push({ status: 200, body: { revision: 7 } }, { status: 200, body: { revision: 8 } });
  await session.sync();
  assert.deepEqual([server.saves.at(-1).revision, server.saves.at(-1).spans], [7, [OSLO]]);
});

test("a refused answer is kept as a draft, and later ones go through", async () => {
  const { session, server, storage } = open();
  server.replies.push({ status: 422, body: { detail: "No." } });
  session.trail.current.label(OSLO, "LOC");
  session.save();
  await settle();
  assert.match(session.trouble.text, /not saved: No\./);
  assert.deepEqual(session.outbox.waiting, []);
  assert.deepEqual(open(storage).session.trail.current.marks, [OSLO]);
});

test("a skip in one tab leaves the draft of another", () => {
  const first = open();
  const second = open(first.storage);
  first.session.trail.current.label(OSLO, "LOC");
  first.session.trail.keep(first.session.trail.current);
  second.session.skip();
  assert.deepEqual(open(first.storage).session.trail.current.marks, [OSLO]);
});

test("a skip learns of the answer that another tab gave", async () => {
  const { session, server } = open();
  server.replies.push({ status: 200, body: { revision: 7, spans: [OSLO] } });
  session.skip();
  await settle();
  session.trail.back();
  assert.deepEqual(session.trail.current.marks, [OSLO]);
});

test("spans on screen follow a renamed label", async () => {
  const { session, server } = open();
  session.trail.current.label(OSLO, "LOC");
  server.project = project("PLACE");
  await session.sync();
  assert.equal(session.trail.current.marks[0].label, "PLACE");
});
