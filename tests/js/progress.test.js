import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

const SUBJECT = { id: "ex-a/b", kind: "valeur", chapter: "05-borne-test", section: "loi" };
let opened = 0;
const openTab = () => import(`${import.meta.resolve("#site/progress.js")}?${opened++}`);

beforeEach(() => {
  const value = Object.create({
    getItem: (key) => value[key] ?? null,
    setItem: (key, text) => void (value[key] = text),
  });
  Object.defineProperty(globalThis, "localStorage", { value, configurable: true });
});

test("deux onglets ne s'écrasent pas", async () => {
  const [first, second] = [await openTab(), await openTab()];
  first.record(SUBJECT, false);
  second.record({ ...SUBJECT, id: "ex-a/bc" }, true);
  second.record(SUBJECT, true);
  assert.deepEqual(
    first.attempts(SUBJECT.id).map(({ passed }) => passed),
    [false, true],
  );
  assert.equal(first.attempts().length, 3);
});

test("réimporter ne double rien, et ce qui est illisible est ignoré", async () => {
  const tab = await openTab();
  tab.record(SUBJECT, true);
  localStorage.setItem("marges-et-garanties:essai:abîmé", "{");
  const saved = tab.attempts();
  assert.equal(tab.merge([...saved, null, { id: 3 }]), 1);
  assert.deepEqual(tab.attempts(), saved);
});

test("sans stockage, la page se souvient seule, et le dit", async () => {
  const tab = await openTab();
  Object.getPrototypeOf(localStorage).setItem = () => assert.fail("plein");
  tab.record(SUBJECT, true);
  assert.equal(tab.saveDraft("a", "1/3"), false);
  assert.equal(tab.readDraft("a"), "1/3");
  assert.equal(tab.attempts().length, 1);
});
