// L'interrupteur qui ôte le code de tout le livre. Son état est lu dès l'en-tête (voir cells.py).

import { select } from "#site/dom.js";

const KEY = "marges-et-garanties:code";
const page = document.documentElement;
const switches = select(".code-switch");

/** Le premier texte à l'écran, parmi ceux qui y restent avec ou sans le code. */
function landmark() {
  const top = switches[0]?.getBoundingClientRect().bottom ?? 0;
  return select("article :is(h1, h2, h3, p, div.math, summary, .cell_output)")
    .filter((block) => !block.closest(".with-code, details.code") && block.checkVisibility())
    .find((block) => block.getBoundingClientRect().bottom > Math.max(top, 0));
}

/** Change d'état sans déplacer ce que le lecteur a sous les yeux. @param {string} state */
function show(state) {
  for (const button of switches) button.setAttribute("aria-checked", String(state !== "off"));
  if (state === page.dataset.code) return;
  const block = landmark();
  const height = () => block?.getBoundingClientRect().top ?? 0;
  const before = height();
  page.dataset.code = state;
  scrollBy({ top: height() - before, behavior: "instant" });
}

/** Suit un choix fait dans un autre onglet, ou dans la page d'où l'on revient. */
function follow() {
  try {
    show(localStorage.getItem(KEY) ?? "on");
  } catch {} // sans stockage, le choix ne vaut que pour cette page
}

for (const button of switches) {
  button.addEventListener("click", () => {
    const state = page.dataset.code === "off" ? "on" : "off";
    show(state);
    try {
      localStorage.setItem(KEY, state);
    } catch {}
  });
}
addEventListener("storage", follow);
addEventListener("pageshow", follow);
