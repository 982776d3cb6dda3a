// Ce que le lecteur sait, et quand le lui redemander : des boîtes de Leitner, déduites de ses essais.

/**
 * @typedef {import("#site/progress.js").Subject} Subject
 * @typedef {{box: number, due: number, last: number, count: number}} Memory
 *   `box` : 0 après un échec, puis le rang dans DAYS ; `last` et `count` : ses essais
 * @typedef {Map<string, Memory>} Memories
 * @typedef {{id: string, subjects: Subject[], anchor?: string}} Card
 *   avec `anchor`, elle se fait dans son chapitre
 * @typedef {"failed" | "due" | "new" | "passed"} State
 * @typedef {"due" | "errors" | "ahead"} Mode
 * @typedef {{id: string, chapter: string, time: number}} Showing
 */

const DAYS = [0, 1, 3, 7, 16, 35];
const DAWN = 4; // h : pour qui révise tard, demain ne commence pas à minuit
const GAP = 2; // questions à intercaler avant d'en reposer une
const LONG_GAP = 5; // de même, si le lecteur l'a passée
const RUN = 2; // questions de suite dans un même chapitre
const SKIPPED = 3600_000; // ms pendant lesquelles une question passée attend derrière les autres

/** Le matin qui vient tant de jours après `time`. @param {number} time @param {number} days */
function morning(time, days) {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days, DAWN).getTime();
}

/** @param {import("#site/progress.js").Attempt[]} attempts du plus ancien au plus récent */
export function remember(attempts) {
  const memories = /** @type {Memories} */ (new Map());
  for (const { id, passed, helped, time } of attempts) {
    const before = memories.get(id);
    let { box, due } = before ?? { box: 0, due: time };
    if (!passed) [box, due] = [0, time];
    else if (!box || (time >= due && !helped)) {
      // Réussie d'emblée et sans aide, une question saute la première boîte.
      box = before || helped ? Math.min(box + 1, DAYS.length - 1) : 2;
      due = morning(time, DAYS[box]);
    }
    memories.set(id, { box, due, last: time, count: (before?.count ?? 0) + 1 });
  }
  return memories;
}

/**
 * Où en sont des questions : une seule erreur, ou une seule échéance, vaut pour toutes.
 * @param {Subject[]} subjects @param {Memories} memories @param {number} now
 */
export function standing(subjects, memories, now) {
  const known = subjects.flatMap(({ id }) => memories.get(id) ?? []);
  const due = Math.min(...known.map((memory) => memory.due));
  const passed = known.filter(({ box }) => box).length;
  /** @type {State} */
  const state = !known.length
    ? "new"
    : passed < known.length
      ? "failed"
      : due <= now
        ? "due"
        : "passed";
  return {
    state,
    due,
    passed,
    /** Trois réussites qui ne doivent rien à un corrigé tout juste lu, ou toutes s'il y en a moins. */
    isMastered:
      state === "passed" &&
      known.filter(({ box }) => box > 1).length >= Math.min(3, subjects.length),
    last: Math.max(0, ...known.map((memory) => memory.last)),
    rounds: Math.max(0, ...known.map((memory) => memory.count)),
  };
}

/** @type {Record<Mode, State[]>} ce que l'on tire, du plus pressé au moins pressé */
const WANTED = {
  due: ["failed", "due", "new"],
  errors: ["failed"],
  ahead: ["failed", "due", "new", "passed"],
};

/**
 * La prochaine question, ou `undefined` s'il n'y a plus rien à faire.
 * @template {Card} T
 * @param {T[]} cards @param {Memories} memories
 * @param {{mode: Mode, shown: Showing[], now: number}} session `shown` : la plus récente d'abord
 */
export function nextCard(cards, memories, { mode, shown, now }, random = Math.random) {
  const run = shown.slice(0, RUN).map(({ chapter }) => chapter);
  const ranked = cards.flatMap((card) => {
    const { state, last, due } = standing(card.subjects, memories, now);
    // Un exercice se découvre dans son chapitre ; il ne vient ici que pour être refait.
    if (!WANTED[mode].includes(state) || (card.anchor && state === "new")) return [];
    const age = shown.findIndex(({ id }) => id === card.id);
    const time = shown[age]?.time ?? 0;
    const isWaiting = time > now - SKIPPED && (time > last || state === "passed");
    const { chapter } = card.subjects[0];
    const keys = [
      age < 0 ? 0 : Math.max(0, (isWaiting ? LONG_GAP : GAP) - age),
      Number(run.filter((other) => other === chapter).length === RUN),
      isWaiting ? time : 0,
      WANTED[mode].indexOf(state),
      Number(chapter === run[0]),
      state === "new" ? 0 : due,
      random(),
    ];
    return [{ card, keys }];
  });
  return ranked.toSorted((a, b) => a.keys.map((key, k) => key - b.keys[k]).find(Boolean) ?? 0).at(0)
    ?.card;
}

/** « demain », « dans 3 jours ». @param {number} due @param {number} now */
export function inDays(due, now) {
  const days = Math.round((morning(due, 0) - morning(now, 0)) / 86_400_000);
  return new Intl.RelativeTimeFormat("fr", { numeric: days < 2 ? "auto" : "always" }).format(
    days,
    "day",
  );
}
