// Anime les activités d'un chapitre. Sans ce script, elles se lisent comme dans le PDF.

import { askCode } from "#site/code.js";
import { Frame } from "#site/frame.js";
import { askFlaw, askGrid, askOrder } from "#site/proofs.js";
import { askValue } from "#site/value.js";

/** @type {Record<string, (frame: Frame) => unknown>} */
const KINDS = {
  valeur: askValue,
  grille: askGrid,
  code: askCode,
  ordre: askOrder,
  faille: askFlaw,
};

for (const box of document.querySelectorAll("[data-activity]")) {
  const frame = new Frame(/** @type {HTMLElement} */ (box));
  KINDS[frame.data.kind](frame);
}
