// Sur un écran étroit : les formules se replient, les figures s'agrandissent au toucher, et ce qui
// défile le montre.

import { make, select } from "#site/dom.js";
import { fitFormulas } from "#site/formulas.js";

const SCROLLERS = "pre, .output, .formula, .pst-scrollable-table-container, .zoom";

/** Signale le côté où il reste à voir, et rend le bloc accessible au clavier. @param {HTMLElement} block */
function showScrolling(block) {
  const hidden = block.scrollWidth - block.clientWidth;
  if (hidden <= 3 || getComputedStyle(block).overflowX === "visible")
    return block.removeAttribute("data-more");
  const sides = [block.scrollLeft > 3 && "left", block.scrollLeft < hidden - 3 && "right"];
  block.dataset.more = sides.filter(Boolean).join(" ");
  block.tabIndex = 0;
}

/** Une figure trop réduite pour être lue reprend sa taille, et défile. @param {HTMLImageElement} image */
function offerZoom(image) {
  const frame = make("div", { className: "zoom" });
  const toggle = make("button", {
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

addEventListener("load", async () => {
  await document.fonts.ready;
  const article = document.querySelector("article");
  if (!article) return;
  const widths = new WeakMap();
  // Les blocs sont cherchés à chaque fois : la page « Réviser » en ajoute après son chargement.
  const refresh = () => {
    fitFormulas(article);
    const blocks = select(SCROLLERS, article);
    const changed = blocks.filter(
      (block) => block.clientWidth && widths.get(block) !== block.clientWidth,
    );
    for (const block of changed) {
      widths.set(block, block.clientWidth);
      block.onscroll = () => showScrolling(block);
    }
    changed
      .filter((block) => block.scrollWidth > block.clientWidth || "more" in block.dataset)
      .forEach(showScrolling);
    document.documentElement.dataset.fitted = "";
  };
  new ResizeObserver(() => requestAnimationFrame(refresh)).observe(article);
  document.fonts.addEventListener("loadingdone", refresh);
});
