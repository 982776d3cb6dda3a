// Un problème ou un quiz de la page « Réviser ». Seul le premier essai de chaque question compte.

import { button, make, select } from "#site/dom.js";
import { Unreadable } from "#site/numbers.js";
import { record } from "#site/progress.js";
import { askQuiz, lessonLink } from "#site/quiz.js";
import { judge } from "#site/rules.js";

/**
 * @typedef {import("#site/progress.js").Subject} Subject
 * @typedef {{missed: boolean, typed?: string, checked?: boolean, open?: boolean, seen?: boolean, first?: boolean}} Answer
 *   `missed` : la dernière fois ; `seen` : la solution a été dépliée ; `first` : le résultat qui a compté
 * @typedef {{answers: Answer[], picked: number[]}} Work de quoi retrouver la question comme on l'a laissée
 */

/** @param {import("#site/bank.js").Part} part @param {Subject} subject @param {Answer} answer @param {() => void} save */
function askPart({ text, solution, targets }, subject, answer, save) {
  const question = make("div", { innerHTML: text, id: `enonce-${subject.id}` });
  if (answer.missed)
    question.append(make("p", { className: "practice-missed" }, "Manquée la dernière fois."));
  const verdict = make("p", { className: "practice-verdict", role: "status", tabIndex: -1 });
  const count = (/** @type {boolean} */ passed) => {
    if (answer.first === undefined) record(subject, (answer.first = passed));
    own.hidden = true;
    save();
  };
  /** @param {boolean} passed @param {string} title */
  const say = (passed, title, details = "") => {
    verdict.dataset.state = passed ? "passed" : "failed";
    verdict.replaceChildren(
      make("strong", {}, title),
      ` ${details} `,
      passed ? "" : lessonLink(subject),
    );
  };
  const sayOwn = () =>
    say(Boolean(answer.first), answer.first ? "✓ Noté comme réussi." : "✗ Noté à reprendre.");
  /** @param {string} label @param {boolean} passed */
  const admit = (label, passed) => button(label, () => (count(passed), sayOwn(), verdict.focus()));
  // Qui a travaillé sur papier se juge lui-même, devant la solution.
  const own = make(
    "p",
    { className: "practice-bar", hidden: answer.first !== undefined },
    admit("J'avais trouvé", true),
    admit("Je n'avais pas trouvé", false),
  );
  const steps = make(
    "details",
    { className: "fold", open: Boolean(answer.open) },
    make("summary", {}, targets.length ? "Voir les étapes" : "Comparer à une réponse modèle"),
    make("div", { innerHTML: solution }),
    own,
  );
  steps.ontoggle = () => {
    answer.open = steps.open;
    answer.seen ||= steps.open;
    save();
  };
  if (answer.first !== undefined && !answer.typed) sayOwn();
  if (!targets.length) return make("li", {}, question, steps, verdict);

  const field = make("input", {
    value: answer.typed ?? "",
    placeholder: "0,75 ou 3/4, ln 4",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    oninput() {
      Object.assign(answer, { typed: field.value, checked: false });
      verdict.replaceChildren();
      save();
    },
  });
  field.setAttribute("aria-labelledby", question.id);
  function check() {
    try {
      const { passed, read, why } = judge(targets, field.value);
      say(passed, passed ? "✓ Juste." : "✗ Pas encore.", read + why);
      answer.checked = true;
      if (!passed || !answer.seen) count(passed); // recopier la solution ne prouve rien
      steps.open ||= passed;
      save();
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      verdict.dataset.state = "";
      verdict.replaceChildren(error.message);
    }
  }
  if (answer.checked) check();
  const form = make(
    "form",
    { onsubmit: (event) => (event.preventDefault(), check()) },
    field,
    make("button", {}, "Vérifier"),
  );
  return make("li", {}, question, form, verdict, steps);
}

/** @param {import("#site/bank.js").Variant} variant @param {Subject[]} subjects @param {Work} work @param {() => void} save */
export function askCard({ text, parts, choices }, subjects, work, save) {
  const statement = make("div", { innerHTML: text });
  if (parts.length) {
    const items = parts.map((part, k) => askPart(part, subjects[k], work.answers[k], save));
    return [statement, make("ol", { type: "a" }, ...items)];
  }
  const quiz = make("div", { className: "quiz" });
  for (const { text: label, right, why } of choices) {
    const reason = make("div", { innerHTML: why });
    select("p", reason)[0]?.prepend(make("strong", {}, right ? "Oui." : "Non."), " ");
    const className = `fold ${right ? "right" : "wrong"}`;
    quiz.append(make("details", { className }, make("summary", { innerHTML: label }), reason));
  }
  askQuiz(quiz, subjects[0], work.picked, save);
  return [statement, quiz];
}
