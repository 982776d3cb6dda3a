// Classe, pour une requête, les passages qu'a écrits search.py.

/**
 * @typedef {{url: string, page: string, kind: string, numbers: string[], title: string,
 *   defines: string[], text: string}} Passage
 */

const WORD = /[\p{L}\p{N}]+/gu;
const STOP_WORDS = new Set(
  `a au aux ce comment d de des du en est et l la le les ou par pour pourquoi qu que quel quelle \
quoi sur un une`.split(" "),
);
// Un énoncé, un exercice ou une annexe ne passe devant une section que s'il répond bien mieux.
/** @type {Record<string, number>} */
const KIND_WEIGHTS = {
  Chapitre: 1.15,
  Section: 1,
  Annexe: 0.8,
  Équation: 0,
  Exercice: 0.55,
  Diapositive: 0.4,
  Lexique: 0.5,
  Notice: 0.6,
};
/** @type {Record<string, string>} */
const SHORT_KINDS = { "§": "section", slide: "diapo", thm: "theoreme", exo: "exercice" };
// Le livre écrit γ, que l'on tape « gamma ».
/** @type {Record<string, string>} */
const GREEK = { α: "alpha", γ: "gamma", δ: "delta", ε: "epsilon", λ: "lambda", ξ: "xi", φ: "phi" };
const OTHER_KINDS = 0.8;

/** Sans majuscules ni accents. @param {string} text */
const fold = (text) =>
  text
    .toLowerCase()
    .replaceAll("œ", "oe")
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/\p{sc=Greek}/gu, (letter) => GREEK[letter] ?? letter);

/** Sans marque de pluriel ni de féminin. @param {string} word */
const stem = (word) => word.replace(/(?<=...)[sx]$/, "").replace(/(?<=....)(?:(?<=n)ne|e)$/, "");

/** @param {string} text */
const termsOf = (text) =>
  (fold(text).match(WORD) ?? []).filter((word) => !STOP_WORDS.has(word)).map(stem);

/** Un mot assez long vaut pour ceux qu'il commence. @param {string} term @param {string} word */
const matches = (term, word) => word === term || (term.length >= 4 && word.startsWith(term));

/** @param {string} term @param {string[]} words */
const count = (term, words) =>
  words.reduce((n, word) => n + (word === term ? 1 : 0.5 * Number(matches(term, word))), 0);

/** @param {Passage[]} passages */
export const indexBook = (passages) =>
  passages.map((passage) => ({
    passage,
    title: termsOf(passage.title),
    page: termsOf(passage.page),
    defines: passage.defines.map(termsOf),
    text: termsOf(`${passage.kind} ${passage.text}`),
  }));
/** @typedef {ReturnType<typeof indexBook>} Book */

/** La part d'une expression que couvre la requête, si elle y est tout entière. @param {string[]} terms @param {string[]} words */
const coverage = (terms, words) =>
  terms.every((term) => count(term, words)) ? terms.length / words.length : 0;

/** Les passages qui contiennent tous les mots, du plus pertinent au moins pertinent. @param {Book} book @param {string[]} terms */
function byWords(book, terms) {
  // Un mot rare en dit plus qu'un mot courant.
  const rarity = terms.map((term) =>
    Math.log(1 + book.length / (1 + book.filter(({ text }) => count(term, text)).length)),
  );
  const scored = book.map(({ passage, title, page, defines, text }, rank) => {
    const weights = terms.map((term) => {
      const often = count(term, text);
      const inText = often / (often + 1 + text.length / 200); // BM25 : les répétitions saturent
      const inTitle = Math.min(1, count(term, title));
      return 2 * inText + Math.max(2.5 * inTitle, Math.min(1, count(term, page)));
    });
    if (weights.includes(0) || !terms.some((term) => count(term, title) + count(term, text)))
      return { passage, score: 0 };
    const phrase = terms.length > 1 && ` ${text.join(" ")} `.includes(` ${terms.join(" ")} `);
    const named =
      2 * coverage(terms, title) +
      3 * Math.max(0, ...defines.map((words) => coverage(terms, words)));
    const average =
      weights.reduce((total, weight, k) => total + weight * rarity[k], 0) /
      rarity.reduce((a, b) => a + b);
    const relevance = average + named + 0.5 * Number(phrase);
    // À pertinence égale, le premier chapitre qui en parle est celui qui l'explique.
    return {
      passage,
      score:
        relevance * (KIND_WEIGHTS[passage.kind] ?? OTHER_KINDS) * (1 - (0.3 * rank) / book.length),
    };
  });
  return scored
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score)
    .map(({ passage }) => passage);
}

/** « théorème 5.4 », « ex. 3.2 », « diapo 40 », « annexe A », « (10.3) » ou « 5.4 ». @param {Book} book @param {string} query */
function byNumber(book, query) {
  const [, word, bracket, number] =
    fold(query).match(
      /^[«"\s]*(?:l[ea] |l['’])?([a-z]*?|§)\.?\s*(\(?)(\b[a-z](?:\.\d+)?|\d+(?:[.,]\d+)*)[).»"\s]*$/,
    ) ?? [];
  if (!number || (!word && /^[a-z]$/.test(number))) return [];
  const kind = SHORT_KINDS[word] ?? (bracket ? "equation" : stem(word));
  const numbered = book
    .map(({ passage }) => passage)
    .filter(({ numbers }) => numbers.includes(number.replace(",", ".").toUpperCase()));
  const exact = numbered.filter((passage) => fold(passage.kind).startsWith(kind));
  // Les énoncés partagent un compteur : le « théorème 5.4 » peut être un corollaire.
  const known = book.some(({ passage }) => fold(passage.kind).startsWith(kind));
  return exact.length || !known
    ? exact.toSorted((a, b) => Number(b.kind === "Section") - Number(a.kind === "Section"))
    : numbered.filter((passage) => !(passage.kind in KIND_WEIGHTS));
}

/** Un numéro au milieu d'autres mots : « diapo 40 svm ». @param {Book} book @param {string} query */
const byNumberWithin = (book, query) =>
  (fold(query).match(/(?:\b[a-z]{2,}\.?|§)\s*\(?\d+(?:[.,]\d+)*/g) ?? []).flatMap((part) =>
    byNumber(book, part),
  );

/** Le nombre de lettres à ajouter, ôter, changer ou intervertir. @param {string} a @param {string} b */
function distance(a, b) {
  const d = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    d.push([i]);
    for (let j = 1; j <= b.length; j++) {
      const changed = d[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const kept = swapped ? Math.min(changed, d[i - 2][j - 2] + 1) : changed;
      d[i].push(Math.min(d[i - 1][j] + 1, d[i][j - 1] + 1, kept));
    }
  }
  return d[a.length][b.length];
}

/** Un mot que le livre ignore devient le plus proche des siens, et le plus courant. @param {Book} book @param {string} word */
function mend(book, word) {
  const [term] = termsOf(word);
  const slips = Math.min(2, Math.floor(word.length / 4));
  const known = () => book.some(({ title, text }) => count(term, title) || count(term, text));
  if (!term || !slips || /\d/.test(word) || known()) return word;
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const { passage } of book)
    for (const other of `${passage.kind} ${passage.title} ${passage.text}`.match(WORD) ?? [])
      if (Math.abs(other.length - word.length) <= slips + 1)
        uses.set(other.toLowerCase(), (uses.get(other.toLowerCase()) ?? 0) + 1);
  const near = [...uses]
    .map(([other, often]) => {
      const gap = Math.min(distance(fold(word), fold(other)), distance(term, stem(fold(other))));
      return { other, often, gap };
    })
    .filter(({ gap }) => gap <= slips)
    .toSorted((a, b) => a.gap - b.gap || b.often - a.often);
  return near[0]?.other ?? word;
}

/** @param {Book} book @param {string} query */
function lookUp(book, query) {
  const numbered = byNumber(book, query);
  const terms = numbered.length ? [] : termsOf(query);
  const worded = terms.length ? byWords(book, terms) : numbered;
  // « chapitre 6 catoni » cherche Catoni dans le chapitre, et non le chapitre.
  const named = byNumberWithin(book, query).filter((p) => p.kind !== "Chapitre" || !worded.length);
  return { terms, found: [...new Set([...named, ...worded])] };
}

/**
 * Les passages trouvés, les mots à y surligner et, s'il a fallu la corriger, la requête comprise.
 * @param {Book} book @param {string} query
 */
export function find(book, query) {
  const exact = lookUp(book, query);
  const mended = exact.found.length ? query : query.replace(WORD, (word) => mend(book, word));
  return mended === query ? { ...exact, mended: "" } : { ...lookUp(book, mended), mended };
}

/** @param {string} text @param {string[]} terms */
export const hits = (text, terms) =>
  [...text.matchAll(WORD)].filter(([word]) =>
    terms.some((term) => matches(term, stem(fold(word)))),
  );

/** Les quelques lignes où se rassemblent le plus de mots cherchés. @param {string} text @param {string[]} terms */
export function excerpt(text, terms) {
  const found = hits(text, terms);
  const variety = found.map(
    ({ index }) =>
      new Set(
        found
          .filter((hit) => hit.index >= index && hit.index < index + 150)
          .map(([word]) => stem(fold(word))),
      ).size,
  );
  const center = found[variety.indexOf(Math.max(...variety))]?.index ?? 0;
  const start = center < 70 ? 0 : text.indexOf(" ", center - 70) + 1;
  const end = text.indexOf(" ", start + 230);
  return (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
}
