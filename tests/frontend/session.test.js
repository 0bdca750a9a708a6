import assert from "node:assert/strict";
import { test } from "node:test";
import { Session } from "../../frontend/static/editor/state/session.js";
import { sentence } from "./support.js";

const project = (former_labels = {}) => ({ slug: "p", labels: [], former_labels, notices: [] });
const OSLO = { start: 0, end: 4, label: "LOC" };

class FakeStorage {
  getItem(key) {
    return this[key] ?? null;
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
      server.saves.push({ path, ...body });
      return server.replies.shift() ?? { status: 0 };
    }
    if (path.endsWith("precedents")) return { status: 200, body: {} };
    if (method === "GET") return { status: 200, body: server.project };
    return server.next ? { status: 200, body: { sentences: server.next } } : { status: 0 };
  };
  const upcoming = [sentence(1, "Oslo is cold"), sentence(2, "to Oslo"), sentence(3, "The end")];
  const start = { storagePrefix: "", held: 3, mode: "queue", project: project(), upcoming, history: [] };
  const session = new Session(start, storage, send, () => {});
  const { work, trail } = session;
  const labelOslo = () => work.edit((draft) => (draft.select(OSLO), draft.label("LOC")));
  return { session, work, trail, server, storage, labelOslo };
}
const saved = (revision, spans = []) => ({ status: 200, body: { revision, spans } });

test("a phrase is offered in the very next sentence, before the server has answered", () => {
  const { work, trail, labelOslo } = open();
  labelOslo();
  work.answer("annotation");
  assert.deepEqual(trail.current.marks, [{ start: 3, end: 7, label: "LOC", confidence: 0.5, suggested: true }]);
});

test("a new model does not change the sentence being edited", async () => {
  const { session, trail, server } = open();
  server.next = [sentence(1, "Oslo is cold", [OSLO]), sentence(2, "to Oslo", [OSLO])];
  await session.sync();
  assert.deepEqual(trail.current.marks, []);
  assert.deepEqual(trail.upcoming[0].suggestions, [OSLO]);
});

test("an unsent answer survives a reload, and is sent under the same key", async () => {
  const before = open();
  before.work.answer("annotation");
  await before.session.sync();
  const { session, trail, server, storage } = open(before.storage);
  assert.equal(trail.current.sentence.id, 2);
  server.replies.push(saved(7));
  await session.sync();
  assert.equal(server.saves[0].idempotency_key, before.server.saves[0].idempotency_key);
  assert.deepEqual(Object.keys(storage), []);
});

test("a second answer made offline builds on the first, across a reload too", async () => {
  const before = open();
  before.work.answer("annotation");
  before.trail.back();
  before.labelOslo();
  before.work.answer("annotation");
  before.server.replies.push(saved(7));
  await before.session.sync();
  const { session, server } = open(before.storage);
  await session.sync();
  assert.deepEqual([server.saves[0].revision, server.saves[0].spans], [7, [OSLO]]);
});

test("a refused answer is kept as a draft, and later ones go through", async () => {
  const { session, work, server, storage, labelOslo } = open();
  server.replies.push({ status: 422, body: { detail: "No." } }, saved(7));
  labelOslo();
  work.answer("annotation");
  work.answer("skip");
  await session.sync();
  assert.deepEqual([work.trouble.reason, work.outbox.waiting], ["No.", []]);
  assert.deepEqual(open(storage).trail.current.marks, [OSLO]);
});

test("a skip in one tab leaves the draft of another", () => {
  const first = open();
  const second = open(first.storage);
  first.labelOslo();
  second.work.answer("skip");
  assert.deepEqual(open(first.storage).trail.current.marks, [OSLO]);
});

test("a skip learns of the answer that another tab gave", async () => {
  const { session, work, trail, server } = open();
  server.replies.push(saved(7, [OSLO]));
  work.answer("skip");
  await session.sync();
  trail.back();
  assert.deepEqual(trail.current.marks, [OSLO]);
});

test("an undo does not withdraw the answer that another tab has given since", async () => {
  const { session, work, trail, server } = open();
  server.replies.push(saved(7), { status: 409, body: { annotation: { revision: 8, spans: [OSLO] } } });
  work.answer("annotation");
  work.history.take("undo");
  await session.sync();
  assert.deepEqual([server.saves.length, trail.current.marks], [2, [OSLO]]);
});

test("spans on screen and in the undo history follow a renamed label", async () => {
  const { session, work, trail, server, labelOslo } = open();
  labelOslo();
  work.edit((draft) => draft.remove());
  server.project = { ...project({ LOC: "PLACE" }), label_set: 2 };
  await session.sync();
  work.history.take("undo");
  assert.equal(trail.current.marks[0].label, "PLACE");
});

test("full storage is known until the server has the work", async () => {
  const storage = Object.create({ setItem: () => assert.fail("full"), removeItem() {} });
  const { session, work, server, labelOslo } = open(storage);
  labelOslo();
  work.answer("annotation");
  assert.ok(work.isAtRisk);
  server.replies.push(saved(7, [OSLO]));
  await session.sync();
  assert.ok(!work.isAtRisk);
});

test("a draft that another tab has only shown does not come back over the answer", async () => {
  const { session, work, server, storage, labelOslo } = open();
  labelOslo();
  open(storage);
  server.replies.push(saved(7, [OSLO]));
  work.answer("annotation");
  await session.sync();
  assert.deepEqual(Object.keys(storage), []);
});

test("undoing a second look leaves the answer as incomplete as it was", () => {
  const { work, trail } = open();
  Object.assign(trail.current.sentence, { annotation: { revision: 3, spans: [], label_set: 1 }, missing_labels: ["LOC"] });
  work.project.label_set = 2;
  work.answer("annotation");
  work.history.take("undo");
  assert.deepEqual(work.outbox.waiting.map(({ body }) => body.label_set), [2, 1]);
  assert.deepEqual(trail.current.sentence.missing_labels, ["LOC"]);
});

test("a join keeps the unsaved edits of the neighbour", () => {
  const { work, trail } = open();
  work.answer("annotation");
  trail.current.sentence.start = 13;
  work.edit((draft) => (draft.select({ start: 3, end: 7 }), draft.label("LOC")));
  trail.back();
  work.recut([1, 2], [sentence(9, "Oslo is cold to Oslo")]);
  assert.deepEqual([trail.current.marks, trail.current.edited], [[{ start: 16, end: 20, label: "LOC" }], true]);
});
