// Fait tenir une formule trop large : un calcul perd son alignement, ou elle se réduit un peu.
// Les autres vont à la ligne sans script (book/linebreaks.py).

import { select } from "#site/dom.js";

const COMFORTABLE_SCALE = 0.85; // en deçà, mieux vaut couper une formule que la réduire
const SMALLEST_SCALE = 0.7;

/** L'échelle d'une formule dont cette part est visible. @param {number} visible */
export const scaleFor = (visible) => (visible < 1 ? Math.max(SMALLEST_SCALE, visible - 0.02) : 1);

/** La place qu'avait chaque formule à son dernier ajustement, et l'état des polices. */
const rooms = new WeakMap();

/**
 * Ajuste celles des formules de `root` dont la place a changé. Chaque passe lit toutes les largeurs
 * avant d'écrire : une seule mise en page pour toutes.
 * @param {HTMLElement} root
 */
export function fitFormulas(root) {
  const formulas = select(".formula", root).filter((formula) => {
    const width = formula.parentElement?.clientWidth;
    const [before, now] = [rooms.get(formula), `${width} ${document.fonts.status}`];
    rooms.set(formula, now);
    return width && now !== before;
  });
  const measure = () => formulas.map((formula) => formula.clientWidth / formula.scrollWidth);
  for (const formula of formulas) {
    formula.classList.remove("wrapped");
    formula.style.removeProperty("--fit");
  }
  measure().forEach((scale, k) => {
    if (scale < COMFORTABLE_SCALE && formulas[k].querySelector(".lines"))
      formulas[k].classList.add("wrapped");
  });
  measure().forEach((scale, k) => {
    if (scale < 1) formulas[k].style.setProperty("--fit", `${scaleFor(scale)}`);
  });
}
