// La page « Réviser » : elle tire la question qui presse le plus, et montre où en est le lecteur.

import { BadFile, exportProgress, importProgress } from "#site/backup.js";
import { addressOf, cards, chapterOf, chapters, nameOf, variantsOf } from "#site/bank.js";
import { askCard } from "#site/card.js";
import { button, make, saveFile, select } from "#site/dom.js";
import { masteryMap } from "#site/mastery.js";
import {
  attempts,
  forget,
  isSaved,
  readDraft,
  saveDraft,
  tallies,
  watch,
  watchDraft,
} from "#site/progress.js";
import { lessonLink } from "#site/quiz.js";
import { inDays, nextCard, remember, standing } from "#site/schedule.js";

/** @typedef {import("#site/bank.js").Card} Card */

const CHOSEN = "reviser:chapitres";
const SESSION = `marges-et-garanties:seance:${location.pathname}`;
const UNSAVED = "Ce navigateur ne garde pas vos progrès : exportez-les avant de quitter la page.";
const REASONS = { failed: "À reprendre", due: "À revoir", new: "Nouvelle", passed: "En avance" };

/**
 * Propre à l'onglet : elle survit à un rechargement, et à un aller-retour dans le cours.
 * @type {{mode: import("#site/schedule.js").Mode, shown: import("#site/schedule.js").Showing[],
 *   current?: import("#site/card.js").Work & {id: string, round: number, script: string,
 *     state: import("#site/schedule.js").State}}}
 */
let session = { mode: "due", shown: [] };
try {
  session = JSON.parse(sessionStorage.getItem(SESSION) ?? "null") ?? session;
} catch {
  // Sans stockage, la séance dure autant que la page.
}
function saveSession() {
  try {
    sessionStorage.setItem(SESSION, JSON.stringify(session));
  } catch {
    // De même.
  }
}

let memories = remember(attempts());
const statusOf = (/** @type {Card} */ card) => standing(card.subjects, memories, Date.now());
const isMissed = (/** @type {{id: string}} */ { id }) => memories.get(id)?.box === 0;
/** @param {Card[]} some @param {string[]} states */
const inState = (some, ...states) => some.filter((card) => states.includes(statusOf(card).state));

/** Les chapitres cochés ; avant tout choix, ceux qui sont commencés, ou le premier. */
function chosenChapters() {
  const stored = readDraft(CHOSEN);
  if (Array.isArray(stored)) return chapters.filter(({ number }) => stored.includes(number));
  const { chosen } = tallies();
  const begun = chapters.filter(
    (chapter) =>
      chosen.includes(Number(chapter.number)) || chapter.cards.some((card) => statusOf(card).last),
  );
  return begun.length ? begun : chapters.slice(0, 1);
}
const chosenCards = () => chosenChapters().flatMap((chapter) => chapter.cards);

/** @param {import("#site/bank.js").Chapter[]} chosen */
function choose(chosen) {
  saveDraft(
    CHOSEN,
    chosen.map(({ number }) => number),
  );
  const card = cards.find(({ id }) => id === session.current?.id);
  session.mode = "due";
  if (card && chosen.includes(chapterOf(card))) saveSession();
  else draw();
  refresh();
}

const boxes = chapters.map((chapter) =>
  make("input", {
    type: "checkbox",
    ariaLabel: `${nameOf(chapter)}, ${chapter.title}`,
    onchange: () => choose(chapters.filter((_, k) => boxes[k].checked)),
  }),
);
const agenda = make("p", { className: "practice-agenda" });
const sheet = make("div", {
  className: "practice-card",
  tabIndex: -1,
  role: "group",
  ariaLabel: "Question",
});
const score = make("span", { className: "practice-score" });
const warning = make("p", { className: "practice-verdict", role: "status" });
const errors = button("Refaire mes erreurs", () =>
  advance(session.mode === "errors" ? "due" : "errors"),
);
const map = masteryMap((card) => (show(card), goToSheet()));

function refresh() {
  const all = attempts();
  memories = remember(all);
  const [chosen, old] = [chosenChapters(), tallies().scores];
  boxes.forEach((box, k) => (box.checked = chosen.includes(chapters[k])));

  const scores = chapters.map(({ name, number }) => {
    const tried = all.filter(
      ({ chapter, kind }) => chapter === name && ["quiz", "probleme"].includes(kind),
    );
    const [right, total] = old[number] ?? [0, 0];
    return [right + tried.filter(({ passed }) => passed).length, total + tried.length];
  });
  const [right, tried] = [0, 1].map((k) => scores.reduce((sum, pair) => sum + pair[k], 0));
  score.textContent = `Score\u00a0: ${right} sur ${tried}`;
  map.refresh(memories, scores);

  const mine = chosenCards();
  const fresh = inState(mine, "new").filter(({ anchor }) => !anchor);
  const late = chapters.filter(
    (other) => !chosen.includes(other) && inState(other.cards, "failed", "due").length,
  );
  agenda.replaceChildren(
    `À reprendre\u00a0: ${inState(mine, "failed").length} · À revoir\u00a0: ${inState(mine, "due").length} · Nouvelles\u00a0: ${fresh.length}`,
  );
  if (late.length) {
    const text = `Cocher aussi ce qui attend (ch. ${late.map(({ number }) => number).join(", ")})`;
    agenda.append(
      " ",
      button(text, () => (choose([...chosen, ...late]), goToSheet()), "quiet"),
    );
  }
  errors.textContent = `Refaire mes erreurs (${inState(cards, "failed").length})`;
  errors.ariaPressed = String(session.mode === "errors");
  warning.textContent = isSaved() ? "" : UNSAVED;
}

/** Ce que dit la page quand il n'y a rien à tirer. */
function rest() {
  if (session.mode === "errors") {
    return [
      make("p", {}, "Aucune erreur à refaire."),
      button("Revenir à la révision", () => advance("due")),
    ];
  }
  const due = Math.min(...chosenCards().map((card) => statusOf(card).due));
  if (due === Infinity) return [make("p", {}, "Cochez au moins un chapitre.")];
  const text = `Vous êtes à jour dans ces chapitres. Prochaine révision\u00a0: ${inDays(due, Date.now())}.`;
  return [make("p", {}, text), button("Réviser en avance", () => advance("ahead"))];
}

/** @param {Card} card @param {NonNullable<typeof session.current>} current */
async function bodyOf(card, current) {
  if (card.anchor) {
    const failed = card.subjects.find(isMissed);
    const link = make(
      "a",
      { href: addressOf(card, true) },
      "Refaire cette activité dans son chapitre",
    );
    return [make("p", { className: "practice-bar" }, link, failed ? lessonLink(failed) : "")];
  }
  try {
    const variants = await variantsOf(card);
    return askCard(variants[current.round % variants.length], card.subjects, current, saveSession);
  } catch {
    return [
      make(
        "p",
        {},
        "Cette question n'a pas pu être chargée. Vérifiez la connexion, puis rechargez la page.",
      ),
    ];
  }
}

async function render() {
  const { current } = session;
  const card = cards.find(({ id }) => id === current?.id);
  sheet.ariaBusy = "true";
  const content = card && current ? await bodyOf(card, current) : rest();
  if (current !== session.current) return; // une autre a été demandée entre-temps
  if (card && current) {
    const chapter = chapterOf(card);
    content.unshift(
      make(
        "div",
        { className: "practice-title" },
        make("div", { innerHTML: card.label }),
        make(
          "span",
          {},
          `${REASONS[current.state]} · `,
          make("a", { href: `${chapter.name}.html` }, nameOf(chapter)),
        ),
      ),
    );
  }
  sheet.replaceChildren(...content);
  sheet.dataset.card = card?.id ?? "";
  sheet.ariaBusy = "false";
}

/** @param {Card | undefined} card */
function show(card) {
  session.current = undefined;
  if (card) {
    const [{ id, title }, { name, number, script }] = [card, chapterOf(card)];
    const { state, rounds } = statusOf(card);
    const round = rounds + (tallies().seen[`${number}/${title}`] ?? 0); // d'autres nombres à chaque fois
    const answers = card.subjects.map((subject) => ({ missed: isMissed(subject) }));
    session.current = { id, state, round, script, answers, picked: [] };
    session.shown = [{ id, chapter: name, time: Date.now() }, ...session.shown].slice(
      0,
      cards.length,
    );
  }
  saveSession();
  render();
}

function draw() {
  const pool = session.mode === "errors" ? cards : chosenCards();
  show(nextCard(pool, memories, { ...session, now: Date.now() }));
}

function goToSheet() {
  sheet.focus({ preventScroll: true });
  const { top } = sheet.getBoundingClientRect();
  if (top < 60 || top > innerHeight / 2) sheet.scrollIntoView();
}

function advance(mode = session.mode) {
  session.mode = mode;
  refresh();
  draw();
  goToSheet();
}

/** Reprend la question laissée, si elle attend encore et que le livre ne l'a pas changée. */
function resume() {
  refresh();
  const { current, shown } = session;
  const card = cards.find(({ id }) => id === current?.id);
  const isToday = new Date(shown[0]?.time).toDateString() === new Date().toDateString();
  if (!isToday) session.mode = "due";
  const isDone = card && (card.anchor || !isToday) && statusOf(card).last >= shown[0].time;
  if (!card || isDone || current?.script !== chapterOf(card).script) draw();
  else if (sheet.dataset.card !== card.id) render();
  errors.ariaPressed = String(session.mode === "errors");
}

function fileTools() {
  const report = make("p", { className: "practice-verdict", role: "status" });
  const picker = make("input", { type: "file", accept: ".json,application/json", hidden: true });
  picker.onchange = async () => {
    const file = picker.files?.[0];
    if (!file) return;
    try {
      const added = await importProgress(file);
      report.textContent = isSaved()
        ? `Fichier importé. Essais ajoutés aux vôtres\u00a0: ${added}.`
        : UNSAVED;
      resume();
    } catch (error) {
      if (!(error instanceof BadFile)) throw error;
      report.textContent = `${error.message} Vos progrès n'ont pas changé.`;
    }
    picker.value = "";
  };
  const save = () =>
    saveFile(
      `progres-${new Date().toLocaleDateString("sv")}.json`,
      exportProgress(),
      "application/json",
    );
  function erase() {
    if (
      !confirm("Effacer tous vos résultats de ce navigateur ? Vos réponses et votre code restent.")
    )
      return;
    forget();
    session = { mode: "due", shown: [] };
    resume();
    report.textContent = "Vos résultats sont effacés.";
  }
  const buttons = [
    button("Exporter", save),
    button("Importer", () => picker.click()),
    button("Effacer mes résultats", erase, "quiet"),
  ];
  return [make("p", { className: "practice-bar" }, ...buttons, picker), report];
}

const labels = chapters.map(({ number, title }, k) =>
  make("label", { title }, boxes[k], ` ${number}`),
);
select(".practice.questions")[0].replaceChildren(
  make(
    "fieldset",
    {},
    make("legend", {}, "Chapitres"),
    ...labels,
    button("Tous", () => choose(chapters), "quiet"),
    button("Aucun", () => choose([]), "quiet"),
  ),
  agenda,
  sheet,
  make(
    "p",
    { className: "practice-bar" },
    button("Une autre question", () => advance()),
    errors,
    score,
  ),
  warning,
);
select(".practice.objectives")[0].replaceChildren(map.element);
select(".practice.files")[0].replaceChildren(...fileTools());

watch(refresh);
watchDraft(CHOSEN, refresh);
addEventListener("pageshow", ({ persisted }) => persisted && resume());
document.addEventListener("visibilitychange", () => document.hidden || resume());
resume();
