// « Où vous en êtes » : l'état de chaque objectif, d'après les questions que ses sections enseignent.

import { addressOf, chapters } from "#site/bank.js";
import { button, make } from "#site/dom.js";
import { standing } from "#site/schedule.js";

/**
 * @typedef {import("#site/bank.js").Card} Card
 * @typedef {import("#site/bank.js").Chapter} Chapter
 * @typedef {(subjects: import("#site/progress.js").Subject[]) => ReturnType<typeof standing>} Judge
 */

const NAMES = {
  new: "○ À découvrir",
  passed: "◐ En cours",
  mastered: "✓ Acquis",
  due: "↻ À revoir",
  failed: "✗ À reprendre",
};

/** @param {ReturnType<Judge>} standing */
const levelOf = ({ state, isMastered }) => (isMastered ? "mastered" : state);

/** Les objectifs d'un chapitre, puis ce qu'aucun d'eux ne couvre. @param {Chapter} chapter */
function rowsOf({ objectives, cards }) {
  const subjects = cards.flatMap((card) => card.subjects);
  const covered = objectives.flatMap(({ sections }) => sections);
  const others = subjects
    .map(({ section }) => section)
    .filter((section) => !covered.includes(section));
  return [
    ...objectives,
    ...(others.length ? [{ text: "<p>Autres questions</p>", sections: others }] : []),
  ].map((row) => ({
    ...row,
    subjects: subjects.filter(({ section }) => row.sections.includes(section)),
  }));
}

/** @param {Chapter} chapter @param {(card: Card) => void} ask */
function chapterView(chapter, ask) {
  const [dots, tally] = [make("span", { className: "dots", ariaHidden: "true" }), make("small")];
  const list = make("ul");
  const heading = make("span", {}, `${chapter.number}. ${chapter.title}`);
  const element = make(
    "details",
    { className: "fold" },
    make("summary", {}, heading, dots, tally),
    list,
  );
  const rows = rowsOf(chapter).map(({ text, sections, subjects }) => {
    const [dot, badge] = [make("span"), make("span", { className: "practice-state" })];
    const entries = chapter.cards
      .filter((card) => card.subjects.some((subject) => subjects.includes(subject)))
      .map((card) => {
        const control = card.anchor ? make("a") : button("", () => ask(card));
        const mark = make("span", { role: "img" });
        control.innerHTML = card.label.replace(/^<p>|<\/p>$/g, "");
        control.prepend(mark, " ");
        return { card, control, mark };
      });
    const lesson = make(
      "a",
      { href: `${chapter.name}.html#${sections[0] ?? ""}` },
      "Lire le cours",
    );
    const links = make(
      "p",
      { className: "practice-links" },
      lesson,
      ...entries.map(({ control }) => control),
    );
    dots.append(dot);
    list.append(make("li", {}, make("div", { innerHTML: text }), badge, links));
    return { subjects, dot, badge, entries };
  });

  /** @param {Judge} judge @param {number[]} score */
  function refresh(judge, [right, tried]) {
    const levels = rows
      .map(({ subjects, dot, badge, entries }) => {
        const status = judge(subjects);
        const level = levelOf(status);
        dot.dataset.state = badge.dataset.state = level;
        dot.textContent = subjects.length ? NAMES[level][0] : "";
        badge.textContent = subjects.length
          ? `${NAMES[level]} · ${status.passed} sur ${subjects.length}`
          : "Sans question";
        for (const { card, control, mark } of entries) {
          const own = judge(card.subjects.filter((subject) => subjects.includes(subject)));
          const name = own.state === "passed" ? "✓ Réussi" : NAMES[own.state];
          Object.assign(mark, { textContent: name[0], ariaLabel: name.slice(2) }).dataset.state =
            own.state;
          if (card.anchor)
            control.setAttribute("href", addressOf(card, ["failed", "due"].includes(own.state)));
        }
        return subjects.length ? level : null;
      })
      .filter(Boolean);
    const mastered = levels.filter((level) => level === "mastered").length;
    tally.textContent = [
      levels.some((level) => level !== "new") &&
        `Objectifs acquis\u00a0: ${mastered} sur ${levels.length}`,
      tried && `Score\u00a0: ${right} sur ${tried}`,
    ]
      .filter(Boolean)
      .join(" · ");
  }
  return { element, refresh };
}

/** @param {(card: Card) => void} ask pose une question choisie dans la liste */
export function masteryMap(ask) {
  const views = chapters.map((chapter) => chapterView(chapter, ask));
  return {
    element: make("div", { className: "practice-map" }, ...views.map(({ element }) => element)),
    /** @param {import("#site/schedule.js").Memories} memories @param {number[][]} scores par chapitre */
    refresh(memories, scores) {
      views.forEach((view, k) =>
        view.refresh((subjects) => standing(subjects, memories, Date.now()), scores[k]),
      );
    },
  };
}
