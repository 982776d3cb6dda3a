// Ce que le livre ajoute à chaque page : curseurs, quiz, carte, téléchargements, mots cherchés.

import "#site/answers.js";
import { button, make, runScript, saveFile, select, siteRoot } from "#site/dom.js";
import { startQuizzes } from "#site/quiz.js";
import { startSliders } from "#site/sliders.js";

const SITE = siteRoot();
const UNKNOWN_SITE = "ADRESSE_DU_SITE/"; // comme dans wheel.py

startSliders();
startQuizzes();

// Sur la carte des chapitres, chaque parcours devient un bouton qui éclaire ses étapes.
for (const map of select(".map")) {
  const routes = select(":scope > ul > li", map);
  const bar = make("div", { className: "routes", role: "group", ariaLabel: "Parcours" });
  const follow = (/** @type {number} */ chosen) => {
    const steps = /** @type {HTMLAnchorElement[]} */ (select("a", routes[chosen])).map(
      (a) => a.pathname,
    );
    for (const stop of /** @type {HTMLAnchorElement[]} */ (select("nav a", map))) {
      stop.classList.toggle("on-route", steps.includes(stop.pathname));
    }
    routes.forEach((route, k) => {
      route.hidden = k !== chosen;
      bar.children[k].ariaPressed = String(k === chosen);
    });
  };
  bar.append(
    ...routes.map((route, k) =>
      button(select("strong", route)[0].textContent ?? "", () => follow(k)),
    ),
  );
  map.prepend(bar);
  follow(0);
}

// Ce que le thème écrit en anglais sans passer par un catalogue de traductions.
/** @type {Record<string, string>} */
const FRENCH = {
  "Toggle primary sidebar": "Afficher ou masquer le sommaire du livre",
  "Toggle secondary sidebar": "Afficher ou masquer le plan de la page",
  "Toggle hidden content": "Afficher ou masquer le code",
  Main: "Sommaire du livre",
};
for (const name of ["title", "aria-label", "data-bs-original-title"]) {
  for (const element of select(`[${name}]`)) {
    const french = FRENCH[element.getAttribute(name) ?? ""];
    if (french) element.setAttribute(name, french);
  }
}
for (const entry of select(".citation")) entry.role = "listitem";

// Un lien suivi referme le tiroir qui le contient. Le thème rend alors le focus au bouton du
// tiroir, ce qui interrompt le défilement : on ne part qu'ensuite.
for (const drawer of /** @type {HTMLDialogElement[]} */ (select("dialog[id$=sidebar-modal]"))) {
  drawer.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link) return;
    event.preventDefault();
    drawer.addEventListener("close", () => location.assign(link.href), { once: true });
    drawer.close();
  });
}

// Depuis file://, un lien vers un carnet en afficherait le JSON, et fetch est interdit. Chaque
// carnet a donc un double, un script (voir pages.py), qui remet son texte à cette fonction.
Reflect.set(window, "saveNotebook", (/** @type {string} */ name, /** @type {string} */ text) =>
  saveFile(name, text.replaceAll(UNKNOWN_SITE, SITE), "application/x-ipynb+json"),
);
for (const link of /** @type {HTMLAnchorElement[]} */ (select("a[href$='.ipynb']"))) {
  if (!link.href.startsWith(SITE)) continue;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    runScript(`${link.href}.js`);
  });
}
for (const code of select("article pre").filter((pre) => pre.textContent?.includes(UNKNOWN_SITE))) {
  code.textContent = code.textContent?.replaceAll(UNKNOWN_SITE, SITE) ?? "";
}

/** Surligne, dans le passage où mène une recherche, les mots cherchés. @param {HTMLElement} passage */
function highlightWords(passage) {
  const words = new URLSearchParams(location.search).get("mots")?.split(" ");
  if (!words || !CSS.highlights) return;
  const ranges = [];
  const walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
  for (let text = walker.nextNode(); text; text = walker.nextNode()) {
    for (const { 0: word, index } of (text.nodeValue ?? "").matchAll(/[\p{L}\p{N}]+/gu)) {
      if (!words.includes(word.toLowerCase())) continue;
      const [startOffset, endOffset] = [index, index + word.length];
      ranges.push(
        new StaticRange({ startContainer: text, endContainer: text, startOffset, endOffset }),
      );
      text.parentElement?.closest("details.later")?.setAttribute("open", "");
      text.parentElement?.closest(".with-code")?.classList.add("found");
    }
  }
  CSS.highlights.set("mots", new Highlight(...ranges));
}

addEventListener("load", () => {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target) highlightWords(target.closest("dl") ?? target);
});
