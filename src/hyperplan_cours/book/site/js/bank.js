// Le catalogue de la page « Réviser », qu'écrit site/practice.py, et le texte de ses questions.

import { runScript, siteRoot } from "#site/dom.js";

/**
 * @typedef {{text: string, solution: string, targets: import("#site/rules.js").Target[]}} Part
 *   sans `targets`, la réponse se rédige
 * @typedef {{text: string, parts: Part[], choices: {text: string, right: boolean, why: string}[]}} Variant
 * @typedef {import("#site/schedule.js").Card & {title: string, label: string}} Card
 *   `label` : le titre, en HTML
 * @typedef {{number: string, name: string, title: string, script: string, cards: Card[],
 *   objectives: {text: string, sections: string[]}[]}} Chapter
 */

export const chapters = /** @type {Chapter[]} */ (Reflect.get(window, "practiceBank"));
export const cards = chapters.flatMap((chapter) => chapter.cards);

/** @param {Card} card */
export const chapterOf = (card) =>
  /** @type {Chapter} */ (chapters.find((chapter) => chapter.cards.includes(card)));

/** « Chapitre 5 », « Annexe A ». @param {Chapter} chapter */
export const nameOf = ({ number }) => `${Number(number) ? "Chapitre" : "Annexe"} ${number}`;

/** Le texte d'un chapitre n'est chargé qu'à sa première question. @param {Card} card @returns {Promise<Variant[]>} */
export async function variantsOf(card) {
  const texts = Reflect.get(window, "practiceTexts");
  if (!texts[card.id]) await runScript(siteRoot() + chapterOf(card).script);
  return texts[card.id];
}

/** L'adresse d'une activité, que frame.js remet à zéro si elle est à refaire. @param {Card} card @param {boolean} again */
export const addressOf = (card, again) =>
  `${chapterOf(card).name}.html${again ? `?refaire=${card.id}` : ""}#${card.anchor}`;
