// Sur un écran étroit : les formules se replient, les figures s'agrandissent au toucher, et ce qui
// défile le montre.

const SCROLLERS = "pre, .output, div.math > mjx-container, .pst-scrollable-table-container, .zoom";
const COMFORTABLE_SCALE = 0.88; // en deçà, mieux vaut couper une formule que la réduire
const SMALLEST_SCALE = 0.72;

/** Signale le côté où il reste à voir, et rend le bloc accessible au clavier. @param {HTMLElement} block */
function showScrolling(block) {
  const hidden = block.scrollWidth - block.clientWidth;
  if (hidden <= 3 || getComputedStyle(block).overflowX === "visible")
    return block.removeAttribute("data-more");
  const sides = [block.scrollLeft > 3 && "left", block.scrollLeft < hidden - 3 && "right"];
  block.dataset.more = sides.filter(Boolean).join(" ");
  block.tabIndex = 0;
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
    let depth = 0;
    const starts = symbols.map((symbol, k) => {
      const start = !k || BREAKS[level](symbol, depth);
      depth = Math.max(0, depth + nesting(symbol));
      return start;
    });
    row.classList.add("breakable");
    row.replaceChildren();
    symbols.forEach((symbol, k) => {
      if (starts[k]) row.append(document.createElement("mjx-group"));
      row.lastElementChild?.append(symbol);
    });
    for (const group of row.children) allowBreaks(group, level + 1);
  }
}

/** Chaque passe lit toutes les largeurs avant d'écrire : une seule mise en page pour toutes. @param {HTMLElement[]} formulas */
function fitFormulas(formulas) {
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
    if (scale < 1)
      formulas[k].style.setProperty("--fit", `${Math.max(SMALLEST_SCALE, scale - 0.01)}`);
  });
}

/** Une figure trop réduite pour être lue reprend sa taille, et défile. @param {HTMLImageElement} image */
function offerZoom(image) {
  const frame = Object.assign(document.createElement("div"), { className: "zoom" });
  const toggle = Object.assign(document.createElement("button"), {
    className: "zoom-toggle",
    textContent: "Agrandir la figure",
  });
  image.replaceWith(frame, toggle);
  frame.append(image);
  const zoom = () => {
    if (!toggle.offsetParent) return; // sur un grand écran, le bouton est masqué
    toggle.textContent = frame.classList.toggle("enlarged")
      ? "Réduire la figure"
      : "Agrandir la figure";
    showScrolling(frame);
  };
  for (const target of [image, toggle]) target.addEventListener("click", zoom);
}

for (const image of document.querySelectorAll(".cell_output img"))
  offerZoom(/** @type {HTMLImageElement} */ (image));
// Une sortie passe à la ligne, sauf si elle est rangée en colonnes.
for (const output of document.querySelectorAll(".cell_output pre")) {
  output.classList.toggle("columns", /\S {3,}\S.*\n.*\S {3,}\S/.test(output.textContent ?? ""));
}

addEventListener("load", async () => {
  await Reflect.get(window, "MathJax")?.startup?.promise;
  await document.fonts.ready;
  const article = document.querySelector("article");
  if (!article) return;
  const widths = new WeakMap();
  // Les blocs sont cherchés à chaque fois : la page « Réviser » en ajoute après son chargement.
  const refresh = () => {
    const blocks = /** @type {HTMLElement[]} */ ([...article.querySelectorAll(SCROLLERS)]);
    const changed = blocks.filter(
      (block) => block.clientWidth && widths.get(block) !== block.clientWidth,
    );
    for (const block of changed) {
      widths.set(block, block.clientWidth);
      block.onscroll = () => showScrolling(block);
    }
    fitFormulas(changed.filter((block) => block.matches("mjx-container")));
    changed
      .filter((block) => block.scrollWidth > block.clientWidth || "more" in block.dataset)
      .forEach(showScrolling);
    document.documentElement.dataset.fitted = "";
  };
  new ResizeObserver(() => requestAnimationFrame(refresh)).observe(article);
});
