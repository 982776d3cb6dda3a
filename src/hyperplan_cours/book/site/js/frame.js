// Ce que partagent toutes les activités : leurs blocs, leur verdict, leur brouillon, leur résultat.

import { make } from "#site/dom.js";
import { attempts, readDraft, record, saveDraft, watch } from "#site/progress.js";

/** @param {number} rank */
export const letter = (rank) => String.fromCharCode(65 + rank);

const redone = new URLSearchParams(location.search).get("refaire");
if (redone) history.replaceState(null, "", location.pathname + location.hash);

export class Frame {
  /** @param {HTMLElement} box un bloc qu'a écrit site/activities.py */
  constructor(box) {
    this.box = box;
    /** @type {import("#site/progress.js").Subject & {
     *   targets: import("#site/rules.js").Target[], lines: import("#site/rules.js").Line[],
     *   task: string, starter: string }} selon le genre, une partie de ces champs */
    this.data = JSON.parse(box.dataset.activity ?? "");
    this.key = /** @type {HTMLDetailsElement} */ (this.find(".key"));
    this.verdict = make("div", { className: "verdict", role: "status" });
    this.lastAnswer = "";
    // Une question que « Réviser » fait refaire repart de zéro ; un programme n'est jamais effacé.
    const isRedone = this.data.id.split("/")[0] === redone;
    if (isRedone && this.data.kind !== "code") this.keep(null);
    if (isRedone)
      box.append(
        make(
          "p",
          { className: "aside" },
          make("a", { href: "reviser.html" }, "Retourner à « Réviser »"),
        ),
      );
    const badge = make("p", { className: "badge-state" });
    const refresh = () => {
      const last = attempts(this.data.id).at(-1);
      box.dataset.state = last ? (last.passed ? "passed" : "failed") : "";
      badge.textContent = last ? (last.passed ? "✓ Réussi" : "À reprendre") : "";
    };
    box.prepend(badge);
    box.classList.add("live");
    refresh();
    watch(refresh);
  }

  /** @param {string} selector */
  find(selector) {
    return /** @type {HTMLElement} */ (this.box.querySelector(selector));
  }

  /** Une copie de l'explication d'un élément, formules comprises. @param {number} rank */
  why(rank) {
    return this.key.querySelector(`:scope > .why-${rank}`)?.cloneNode(true) ?? "";
  }

  /** Nomme un contrôle par un bloc, dont les formules ne sont pas du texte. @param {HTMLElement} control @param {string} name */
  label(control, name) {
    control.setAttribute("aria-labelledby", (this.find(`.${name}`).id = `${this.box.id}-${name}`));
    return control;
  }

  get draft() {
    return readDraft(this.data.id);
  }

  /** @param {unknown} draft */
  keep(draft) {
    return saveDraft(this.data.id, draft);
  }

  /** Les rangs d'un brouillon, s'il a été fait sur ces mêmes éléments. @returns {number[]} */
  get ranks() {
    return this.draft?.edition === this.box.dataset.edition ? (this.draft?.ranks ?? []) : [];
  }

  set ranks(ranks) {
    this.keep({ edition: this.box.dataset.edition, ranks });
  }

  /** Un message qui ne juge rien ; sans argument, efface le verdict. @param {(Node | string)[]} content */
  say(...content) {
    this.verdict.className = "verdict";
    this.verdict.replaceChildren(...content);
  }

  /**
   * Rend un verdict et l'enregistre, une seule fois pour une même réponse.
   * @param {boolean} passed @param {unknown} answer @param {(Node | string)[]} content
   */
  conclude(passed, answer, ...content) {
    this.say(make("strong", {}, passed ? "✓ Juste. " : "✗ Pas encore. "), ...content);
    this.verdict.classList.add(passed ? "passed" : "failed");
    if (!passed) {
      const link = make("a", { href: `#${this.data.section}` }, "Revoir le passage du cours");
      this.verdict.append(make("p", { className: "aside" }, link));
    }
    if (JSON.stringify(answer) === this.lastAnswer) return;
    this.lastAnswer = JSON.stringify(answer);
    record(this.data, passed, this.#isAnswerShown());
  }

  /** Une grille se coche ouverte ; la solution d'un exercice suit ses activités. */
  #isAnswerShown() {
    let next = this.box.nextElementSibling;
    while (next?.matches(".activity")) next = next.nextElementSibling;
    return (
      (this.key.open && this.data.kind !== "grille") || Boolean(next?.matches("details[open]"))
    );
  }
}
