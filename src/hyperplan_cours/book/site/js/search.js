// La page de recherche. Elle ne télécharge rien : tous les passages sont dans passages.js.

import { make } from "#site/dom.js";
import { excerpt, find, hits, indexBook } from "#site/ranking.js";

const MAX_RESULTS = 40;
const book = indexBook(Reflect.get(window, "PASSAGES"));

/** @param {string} tag @param {string} text @param {string[]} terms */
function marked(tag, text, terms) {
  const node = document.createElement(tag);
  let done = 0;
  for (const { 0: word, index } of hits(text, terms)) {
    node.append(text.slice(done, index), make("mark", {}, word));
    done = index + word.length;
  }
  node.append(text.slice(done));
  return node;
}

/** @param {import("#site/ranking.js").Passage} passage @param {string[]} terms */
function result({ url, page, kind, numbers, title, text }, terms) {
  const number = numbers.length > 1 ? `${numbers[0]} à ${numbers.at(-1)}` : (numbers[0] ?? "");
  const name = ["Section", "Page", "Notice"].includes(kind)
    ? number
    : `${kind}${numbers.length > 1 ? "s" : ""} ${number}`.trim();
  const link = marked("a", [name, title].filter(Boolean).join(" · "), terms);
  const words = [...new Set(hits(`${title} ${text}`, terms).map(([word]) => word.toLowerCase()))];
  link.setAttribute(
    "href",
    words.length
      ? url.replace(/#|$/, (hash) => `?mots=${encodeURIComponent(words.join(" "))}${hash}`)
      : url,
  );
  const item = document.createElement("li");
  item.append(link, marked("small", page, []), marked("p", excerpt(text, terms), terms));
  return item;
}

const field = /** @type {HTMLInputElement} */ (document.querySelector(".search input"));

function search() {
  const { found, terms, mended } = find(book, field.value);
  const total =
    (found.length > 1 ? `${found.length} passages trouvés` : "Un passage trouvé") +
    (mended && ` pour «\u00a0${mended}\u00a0»`);
  const none = "Aucun passage ne contient tous ces mots. Essayez-en moins, ou ouvrez l’index.";
  const message = found.length
    ? total + (found.length > MAX_RESULTS ? `\u00a0; voici les ${MAX_RESULTS} premiers.` : ".")
    : none;
  document
    .querySelector(".search [role=status]")
    ?.replaceChildren(field.value.trim() ? message : "");
  document
    .querySelector(".search ol")
    ?.replaceChildren(...found.slice(0, MAX_RESULTS).map((passage) => result(passage, terms)));
}

// Le lecteur a pu commencer à taper pendant que les passages arrivaient.
field.value ||= new URLSearchParams(location.search).get("q") ?? "";
field.addEventListener("input", () => {
  search();
  history.replaceState(null, "", `?q=${encodeURIComponent(field.value)}`);
});
field.focus();
search();
