// Ce que le lecteur a réussi, manqué ou commencé. Tout reste dans son navigateur.
//
// Chaque essai a sa propre clé, écrite une fois pour toutes : deux onglets ne peuvent pas s'écraser,
// et importer deux fois le même fichier ne change rien.

/**
 * @typedef {object} Subject
 * @property {string} id stable, et unique dans le livre
 * @property {string} kind « valeur », « grille », « code », « ordre », « faille »…
 * @property {string} chapter le nom de la page, comme « 05-borne-test »
 * @property {string} section l'ancre, dans cette page, de la section qui l'enseigne
 * @typedef {Subject & {passed: boolean, helped: boolean, time: number}} Attempt
 *   `helped` : la réponse était sous les yeux du lecteur ; `time` : comme `Date.now()`
 */

const ATTEMPT = "marges-et-garanties:essai:";
const DRAFT = "marges-et-garanties:brouillon:";
const TALLIES = "marges-et-garanties/reviser"; // les scores de la version 0.2, par chapitre
const LAST_DATE = Date.UTC(3000, 0);

/** Ce que le navigateur a refusé de garder : la page s'en souvient tant qu'elle est ouverte. */
const unsaved = /** @type {Map<string, string>} */ (new Map());
const watchers = /** @type {Set<() => void>} */ (new Set());

/** @param {string} key @param {unknown} value @returns {boolean} faux si le navigateur refuse */
function put(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unsaved.delete(key);
    return true;
  } catch {
    unsaved.set(key, JSON.stringify(value));
    return false;
  }
}

/** @param {string} key @returns {any} */
function get(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

function keys() {
  try {
    return new Set([...Object.keys(localStorage), ...unsaved.keys()]);
  } catch {
    return new Set(unsaved.keys());
  }
}

/** @param {any} value @returns {value is Attempt} */
export const isAttempt = (value) =>
  ["id", "kind", "chapter", "section"].every((name) => typeof value?.[name] === "string") &&
  typeof value.passed === "boolean" &&
  Number.isFinite(value.time) &&
  Math.abs(value.time) < LAST_DATE;

/** Tous les essais, ou ceux d'une activité, du plus ancien au plus récent. @param {string} [id] */
export function attempts(id) {
  return [...keys()]
    .filter((key) => key.startsWith(id === undefined ? ATTEMPT : `${ATTEMPT}${id}:`))
    .map(get)
    .filter(isAttempt)
    .toSorted((a, b) => a.time - b.time);
}

/** Ajoute des essais, et renvoie le nombre de ceux qui étaient lisibles. @param {unknown[]} list */
export function merge(list) {
  const valid = list.filter(isAttempt);
  for (const { id, kind, chapter, section, passed, helped, time } of valid) {
    const attempt = { id, kind, chapter, section, passed, helped: Boolean(helped), time };
    put(`${ATTEMPT}${id}:${time}:${Number(passed)}`, attempt);
  }
  for (const watcher of watchers) watcher();
  return valid.length;
}

/** @param {Subject} subject @param {boolean} passed */
export function record(subject, passed, helped = false) {
  const time = Math.max(Date.now(), (attempts(subject.id).at(-1)?.time ?? 0) + 1);
  merge([{ ...subject, passed, helped, time }]);
}

/** Appelle `watcher` à chaque essai, d'ici ou d'un autre onglet, et au retour sur la page. */
export function watch(/** @type {() => void} */ watcher) {
  watchers.add(watcher);
  addEventListener("storage", ({ key }) => key?.startsWith(DRAFT) || watcher());
  addEventListener("pageshow", ({ persisted }) => persisted && watcher());
}

/** Efface les essais et les scores ; les brouillons restent. */
export function forget() {
  for (const key of keys()) {
    if (!key.startsWith(ATTEMPT) && key !== TALLIES) continue;
    if (!unsaved.delete(key)) localStorage.removeItem(key);
  }
  for (const watcher of watchers) watcher();
}

/** Faux si le navigateur a refusé de garder quelque chose. */
export const isSaved = () => !unsaved.size;

/**
 * Ce que gardait la version 0.2 : les chapitres cochés ; par chapitre, [justes, tentées] ; par
 * question, le nombre de ses sorties. Ce qui n'a pas cette forme est écarté.
 * @param {any} stored
 * @returns {{chosen: number[], scores: Record<string, number[]>, seen: Record<string, number>}}
 */
export function tallies(stored = get(TALLIES)) {
  const isCount = (/** @type {any} */ n) => Number.isSafeInteger(n) && n >= 0;
  const isScore = (/** @type {any} */ pair) =>
    Array.isArray(pair) && pair.length === 2 && pair.every(isCount);
  /** @param {any} table @param {(value: any) => boolean} isValid */
  const only = (table, isValid) =>
    Object.fromEntries(Object.entries(table ?? {}).filter(([, value]) => isValid(value)));
  return {
    chosen: Array.isArray(stored?.chosen) ? stored.chosen.filter(isCount) : [],
    scores: only(stored?.scores, isScore),
    seen: only(stored?.seen, isCount),
  };
}

/** Garde, pour chaque chapitre, le score qui compte le plus d'essais. @param {unknown} stored */
export function mergeTallies(stored) {
  const [mine, theirs] = [tallies(), tallies(stored ?? {})];
  const longer = Object.entries(theirs.scores).filter(
    ([chapter, [, tried]]) => tried > (mine.scores[chapter]?.[1] ?? 0),
  );
  if (longer.length)
    put(TALLIES, { ...mine, scores: { ...mine.scores, ...Object.fromEntries(longer) } });
}

/** Tous les brouillons, par identifiant. @returns {Record<string, unknown>} */
export const drafts = () =>
  Object.fromEntries(
    [...keys()]
      .filter((key) => key.startsWith(DRAFT))
      .map((key) => [key.slice(DRAFT.length), get(key)]),
  );

/** Le travail en cours sur une activité, ou `null`. @param {string} id */
export const readDraft = (id) => get(DRAFT + id);

/** @param {string} id @param {unknown} draft @returns {boolean} faux si le navigateur refuse */
export const saveDraft = (id, draft) => put(DRAFT + id, draft);

/** Suit ce qu'un autre onglet fait d'un brouillon. @param {string} id @param {() => void} watcher */
export function watchDraft(id, watcher) {
  addEventListener("storage", ({ key }) => key === DRAFT + id && watcher());
}
