// Ce que le livre ajoute à chaque page : curseurs, quiz, carte, téléchargements, mots cherchés.

import { guardAnswers } from "#site/answers.js";
import { button, make, runScript, saveFile, select, siteRoot } from "#site/dom.js";
import { startQuizzes } from "#site/quiz.js";
import { startSliders } from "#site/sliders.js";

const SITE = siteRoot();
const UNKNOWN_SITE = "ADRESSE_DU_SITE/"; // comme dans wheel.py

// Voir WAITING_LAB_SCRIPT, dans markup.py.
for (const script of select("script[type='text/x-lab']"))
  script.replaceWith(make("script", { type: "module", textContent: script.textContent }));
startSliders();
startQuizzes();
guardAnswers();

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

for (const entry of select(".citation")) entry.role = "listitem";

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
