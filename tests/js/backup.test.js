import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { beforeEach, test } from "node:test";
import { BadFile, exportProgress, importProgress } from "#site/backup.js";
import { attempts, forget, readDraft, record, saveDraft, tallies } from "#site/progress.js";

const SUBJECT = { id: "ex-a/b", kind: "valeur", chapter: "05-borne-test", section: "loi" };
const RELEASED = new URL("../releases/0390fcd/localStorage.json", import.meta.url);

function newBrowser() {
  const value = Object.create({
    getItem: (key) => value[key] ?? null,
    setItem: (key, text) => void (value[key] = text),
    removeItem: (key) => delete value[key],
  });
  Object.defineProperty(globalThis, "localStorage", { value, configurable: true });
}
beforeEach(newBrowser);

test("un fichier porte ailleurs essais, code et anciens scores, sans rien remplacer", async () => {
  Object.assign(localStorage, JSON.parse(readFileSync(RELEASED, "utf8")));
  const { scores } = JSON.parse(localStorage["marges-et-garanties/reviser"]);
  record(SUBJECT, false);
  saveDraft("code", "def f(): …");
  saveDraft("valeur", "1/3");
  const file = new Blob(["\ufeff", exportProgress()]); // tel que le Bloc-notes l'enregistre
  newBrowser();
  record(SUBJECT, true);
  saveDraft("valeur", "ln 4");
  assert.deepEqual([await importProgress(file), await importProgress(file)], [1, 0]);
  assert.deepEqual(tallies().scores, scores);
  assert.deepEqual([readDraft("code"), readDraft("valeur")], ["def f(): …", "ln 4"]);
  assert.equal(attempts().length, 2);
  forget();
  assert.deepEqual([attempts(), tallies().scores, readDraft("valeur")], [[], {}, "ln 4"]);
});

test("un mauvais fichier est refusé en entier, avec sa raison", async () => {
  record(SUBJECT, true);
  const before = { ...localStorage };
  const good = { ...JSON.parse(exportProgress()), drafts: { autre: "2" } };
  const other = { ...good.attempts[0], id: "autre" };
  for (const [content, reason] of [
    ["", /incomplet/],
    [exportProgress().slice(0, -9), /incomplet/],
    ["null", /ne vient pas/],
    [{ cells: [], nbformat: 4 }, /ne vient pas/],
    [{ ...good, version: 2 }, /plus récente/],
    [{ ...good, attempts: [other, { ...other, time: "hier" }] }, /abîmé/],
    [{ ...good, attempts: [{ ...other, time: 1e20 }] }, /abîmé/],
    [" ".repeat(6e6), /5 Mo/],
  ]) {
    const file = new Blob([typeof content === "string" ? content : JSON.stringify(content)]);
    await assert.rejects(
      importProgress(file),
      (e) => e instanceof BadFile && reason.test(e.message),
    );
    assert.deepEqual({ ...localStorage }, before);
  }
});

test("d'anciens scores abîmés ne gênent pas les autres", () => {
  const stored = { chosen: [null, 4], scores: { 4: [1, 2], 5: "x" }, seen: null };
  assert.deepEqual(tallies(stored), { chosen: [4], scores: { 4: [1, 2] }, seen: {} });
});
