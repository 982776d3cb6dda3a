// Un quiz, dans son chapitre ou sur la page « Réviser ». Seul le premier choix compte.

import { make, select } from "#site/dom.js";
import { record } from "#site/progress.js";

/** @typedef {import("#site/progress.js").Subject} Subject */

/** Le lien vers la section qui enseigne une question. @param {Subject} subject */
export const lessonLink = ({ chapter, section }) =>
  make("a", { href: `${chapter}.html#${section}` }, "Revoir le passage du cours");

/**
 * Un clic, et non `toggle` : chercher un mot dans la page déplie aussi des choix.
 * @param {HTMLElement} quiz @param {Subject} subject
 * @param {number[]} picked les rangs déjà choisis, que cette fonction tient à jour
 */
export function askQuiz(quiz, subject, picked = [], onpick = () => {}) {
  /** @type {HTMLDetailsElement[]} */ (select(":scope > details", quiz)).forEach((choice, rank) => {
    const isRight = choice.matches(".right");
    if (!isRight) choice.append(make("p", {}, lessonLink(subject)));
    choice.open ||= picked.includes(rank);
    choice.firstElementChild?.addEventListener("click", () => {
      if (picked.includes(rank)) return;
      if (picked.push(rank) === 1) record(subject, isRight);
      onpick();
    });
  });
}

export function startQuizzes() {
  for (const { parentElement, dataset } of select("[data-quiz]")) {
    if (parentElement) askQuiz(parentElement, JSON.parse(dataset.quiz ?? ""));
  }
}
