// Fait tenir une formule trop large : elle se réduit un peu, ou va à la ligne.

const COMFORTABLE_SCALE = 0.88; // en deçà, mieux vaut couper une formule que la réduire
const SMALLEST_SCALE = 0.72;

/** L'échelle d'une formule dont cette part est visible. @param {number} visible */
export const scaleFor = (visible) => (visible < 1 ? Math.max(SMALLEST_SCALE, visible - 0.01) : 1);

/**
 * Range des symboles en groupes ; `isBreak` dit, d'après la profondeur des parenthèses, où en ouvrir un.
 * @template T
 * @param {T[]} symbols @param {(symbol: T, depth: number) => unknown} isBreak
 * @param {(symbol: T) => number} depthChange
 */
export function grouped(symbols, isBreak, depthChange) {
  const groups = /** @type {T[][]} */ ([]);
  let depth = 0;
  for (const symbol of symbols) {
    if (!groups.length || isBreak(symbol, depth)) groups.push([]);
    groups.at(-1)?.push(symbol);
    depth = Math.max(0, depth + depthChange(symbol));
  }
  return groups;
}

/** +1 pour une parenthèse, un crochet ou une accolade qui s'ouvre, −1 s'ils se ferment. @param {Element} symbol */
const nesting = (symbol) =>
  symbol.querySelectorAll(".mjx-c28, .mjx-c5B, .mjx-c7B").length -
  symbol.querySelectorAll(".mjx-c29, .mjx-c5D, .mjx-c7D").length;

/**
 * Les endroits où couper une formule, du meilleur au moins bon : après une large espace, avant une
 * relation, avant une opération ; d'abord hors des parenthèses.
 * @type {((symbol: Element, depth: number) => boolean | undefined)[]}
 */
const BREAKS = [
  (symbol, depth) =>
    !depth &&
    symbol.previousElementSibling?.matches(
      ":has(> mjx-mspace:is([style*='width: 1em'], [style*='width: 2em']))",
    ),
  (symbol, depth) => !depth && symbol.matches("mjx-mo[space='4']:not(:has(.mjx-c28))"),
  (symbol, depth) => !depth && symbol.matches("mjx-mo[space='3']"),
  (symbol) => symbol.matches("mjx-mo:is([space='3'], [space='4']), mjx-munderover, mjx-munder"),
];

/**
 * MathJax 3 ne coupe pas les lignes. On range donc les symboles dans des groupes emboîtés, entre
 * lesquels le navigateur peut aller à la ligne ; un tableau d'alignement se défait de même.
 * @param {Element} row
 */
function allowBreaks(row, level = 0) {
  const symbols = [...row.children].filter((child) => !child.matches("mjx-tstrut"));
  if (symbols.length === 1 && symbols[0].matches("mjx-mtable")) {
    symbols[0].classList.add("lines");
    for (const cell of symbols[0].querySelectorAll(":scope > * > * > mjx-mtr > mjx-mtd"))
      allowBreaks(cell);
  } else if (level < BREAKS.length && symbols.length > 1) {
    const groups = grouped(symbols, BREAKS[level], nesting);
    row.classList.add("breakable");
    row.replaceChildren();
    for (const group of groups)
      row.appendChild(document.createElement("mjx-group")).append(...group);
    for (const group of row.children) allowBreaks(group, level + 1);
  }
}

/** Chaque passe lit toutes les largeurs avant d'écrire : une seule mise en page pour toutes. @param {HTMLElement[]} formulas */
export function fitFormulas(formulas) {
  const measure = () => formulas.map((formula) => formula.clientWidth / formula.scrollWidth);
  for (const formula of formulas) {
    formula.classList.remove("wrapped");
    formula.style.removeProperty("--fit");
  }
  measure().forEach((scale, k) => {
    const math = formulas[k].firstElementChild;
    if (scale >= COMFORTABLE_SCALE || !math) return;
    if (!math.querySelector("mjx-group, .lines")) allowBreaks(math);
    formulas[k].classList.add("wrapped");
  });
  measure().forEach((scale, k) => {
    if (scale < 1) formulas[k].style.setProperty("--fit", `${scaleFor(scale)}`);
  });
}
