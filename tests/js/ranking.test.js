import assert from "node:assert/strict";
import { test } from "node:test";
import { excerpt, find, indexBook } from "#site/ranking.js";

const book = indexBook(
  [
    ["exercice", "Exercice", "5.4", "La marge", "Calculez la marge du séparateur."],
    ["noyau", "Section", "7.4", "Le noyau gaussien", "Sa largeur γ décide de la marge."],
    ["marge", "Section", "5.4", "La marge", "La marge d'un séparateur est une distance."],
    ["union", "Corollaire", "5.4", "Borne de l'union", "Les échecs s'additionnent."],
    ["borne", "Théorème", "5.2", "Borne binomiale", "Le cœur du chapitre."],
    ["formule", "Équation", "5.4", "", ""],
  ].map(([url, kind, number, title, text]) => ({
    url,
    kind,
    numbers: [number],
    title,
    text,
    page: "",
    defines: [],
  })),
);
const search = (query) => find(book, query).found.map(({ url }) => url);

test("une section passe avant un exercice, et un titre avant une mention", () => {
  assert.deepEqual(search("marge"), ["marge", "exercice", "noyau"]);
});

test("ni la casse, ni les accents, ni le pluriel ne comptent, mais il faut tous les mots", () => {
  assert.deepEqual(search("les SEPARATEURS"), search("séparateur"));
  assert.deepEqual(search("coeur"), ["borne"]);
  assert.deepEqual(search("gamma gaussienne"), ["noyau"]);
  assert.deepEqual([search("marge binomiale"), search(""), search("de la")], [[], [], []]);
});

test("un numéro mène à l'objet nommé, ou à l'énoncé qui partage son compteur", () => {
  assert.deepEqual(search("exo 5,4"), ["exercice"]);
  assert.deepEqual(search("(5.4)"), ["formule"]);
  assert.deepEqual(search("« Thm 5.4. »"), ["union"]);
  assert.equal(search("5.4")[0], "marge");
});

test("des mots de plus ne font pas perdre un numéro", () => {
  for (const query of ["exo 5.4 svm", "corrigé de l'exercice 5.4", "marge, ex. 5.4"])
    assert.equal(search(query)[0], "exercice", query);
  assert.deepEqual(search("noyau 12"), []);
});

test("une faute de frappe est corrigée et annoncée, un mot du livre jamais", () => {
  for (const [typed, meant] of [
    ["noyua gausien", "noyau gaussien"],
    ["binommialle", "binomiale"],
    ["sépérateur", "séparateur"],
    ["coralaire 5.4", "corollaire 5.4"],
  ]) {
    assert.equal(find(book, typed).mended, meant);
    assert.deepEqual(search(typed), search(meant));
  }
  for (const query of ["marge", "marge binomiale", "zzzz", "sur"])
    assert.equal(find(book, query).mended, "");
});

test("l'extrait montre l'endroit où les mots se rassemblent", () => {
  const filler = "mot ".repeat(100);
  const text = excerpt(`marge ${filler}marge du noyau ${filler}`, find(book, "marge noyau").terms);
  assert.match(text, /^… (mot )+marge du noyau (mot )+…$/);
});
