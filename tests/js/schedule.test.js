import assert from "node:assert/strict";
import { test } from "node:test";
import { inDays, nextCard, remember, standing } from "#site/schedule.js";

process.env.TZ = "America/Montreal"; // l'heure y change le 14 mars 2027
const at = (day, hour = 18) => new Date(2027, 2, day, hour).getTime();
const tried = (id, passed, time, helped = false) => ({ id, passed, time, helped });
const card = (id, more) => ({ id, subjects: [{ id, chapter: id[0] }], ...more });
const dueAfter = (...attempts) => remember(attempts).get("a").due;

/** Un étudiant : `answer` rend vrai, faux, ou rien s'il passe la question. */
function sit(cards, attempts, now, answer, { mode = "due", shown = [], limit = 30 } = {}) {
  const asked = [];
  while (asked.length < limit) {
    const next = nextCard(cards, remember(attempts), { mode, shown, now: (now += 1000) }, () => 0);
    if (!next) break;
    shown.unshift({ id: next.id, chapter: next.id[0], time: now });
    const passed = answer(next.id, asked);
    if (passed !== undefined) attempts.push(tried(next.id, passed, now + 1));
    asked.push(next.id);
  }
  return asked;
}

test("une question toujours réussie revient après 3, 7, 16, puis 35 jours", () => {
  const attempts = [];
  const days = Array.from({ length: 100 }, (_, day) => day + 1).filter(
    (day) => sit([card("a")], attempts, at(day), () => true).length,
  );
  assert.deepEqual(days, [1, 4, 11, 27, 62, 97]);
});

test("une erreur revient après deux autres questions, puis seule le lendemain", () => {
  const [cards, attempts] = [["a1", "a2", "a3", "a4"].map((id) => card(id)), []];
  const asked = sit(cards, attempts, at(1), (_, before) => before.length > 0);
  assert.deepEqual(asked, ["a1", "a2", "a3", "a1", "a4"]);
  assert.deepEqual(
    sit(cards, attempts, at(2), () => true),
    ["a1"],
  );
  assert.deepEqual(
    sit(cards, attempts, at(3), () => true),
    [],
  );
  assert.deepEqual(
    sit(cards, attempts, at(4), () => true),
    ["a2", "a3", "a4"],
  );
});

test("ni le bachotage ni le corrigé n'éloignent une échéance", () => {
  const first = tried("a", true, at(1));
  assert.equal(dueAfter(first, tried("a", true, at(2))), at(4, 4));
  assert.equal(dueAfter(first, tried("a", true, at(5), true)), at(4, 4));
  assert.equal(dueAfter(tried("a", true, at(1), true)), at(2, 4));
  assert.equal(dueAfter(first, tried("a", false, at(2))), at(2));
});

test("un chapitre que l'on coche se mêle aux autres, et une question passée attend son tour", () => {
  const [old, added] = ["a", "b"].map((name) => [1, 2, 3, 4, 5, 6].map((n) => card(name + n)));
  const shown = [];
  sit(old, [], at(1), () => undefined, { shown, limit: 20 });
  const asked = sit([...old, ...added], [], at(1) + 60_000, () => undefined, { shown, limit: 12 });
  assert.doesNotMatch(asked.map((id) => id[0]).join(""), /aaa|bbb/);
  assert.equal(new Set(asked.slice(0, 10)).size, 10);
  assert.ok(added.every(({ id }) => asked.includes(id)));
});

test("« Refaire mes erreurs » ne tire qu'elles ; un exercice ne vient qu'une fois essayé", () => {
  const cards = [card("a"), card("b"), card("c", { anchor: "c" }), card("d", { anchor: "d" })];
  const attempts = [tried("a", true, at(1)), tried("c", false, at(1))];
  assert.deepEqual(
    sit(cards, attempts, at(9), () => true, { mode: "errors" }),
    ["c"],
  );
  assert.deepEqual(
    sit(cards, attempts, at(9, 19), () => true),
    ["a", "b"],
  );
  const ahead = sit(cards, attempts, at(9, 21), () => true, { mode: "ahead", limit: 3 });
  assert.deepEqual(ahead, ["c", "b", "a"]);
});

test("un objectif n'est acquis que sans erreur, sans échéance, et sur trois réussites", () => {
  const subjects = [..."abcd"].map((id) => ({ id }));
  const passed = [..."abc"].map((id) => tried(id, true, at(1)));
  const status = (attempts, day = 1) => {
    const { state, isMastered } = standing(subjects, remember(attempts), at(day, 20));
    return isMastered ? "mastered" : state;
  };
  assert.equal(status([]), "new");
  assert.equal(status(passed.slice(1)), "passed");
  assert.equal(status(passed), "mastered");
  assert.equal(status(passed, 4), "due");
  assert.equal(status([...passed, tried("d", false, at(1))]), "failed");
  assert.equal(status([tried("a", false, at(1, 17)), ...passed]), "passed");
});

test("une échéance se dit en jours du calendrier", () => {
  assert.equal(inDays(at(14, 4), at(13, 23)), "demain");
  assert.equal(inDays(at(16, 4), at(13, 5)), "dans 3 jours");
});
