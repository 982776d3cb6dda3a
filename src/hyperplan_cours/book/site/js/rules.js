// Ce qui est juste et ce qui ne l'est pas. Les carnets suivent les mêmes règles : voir values.py et
// proofs.py, dans exercises/.

import { readNumbers, Unreadable, writeNumbers } from "#site/numbers.js";

const UNKNOWN = "Cette erreur n'est pas reconnue : reprenez le calcul, étape par étape.";

/**
 * @typedef {{values: string[], gaps: number[], why: string | number}} Target
 *   `why` : un message, ou le rang d'une explication que la page contient
 * @typedef {{role: "step" | "route" | "false", links: number[]}} Line
 *   `links` : les prémisses d'une étape, ou les étapes que remplace une autre voie
 */

/** La première réponse connue qui ressemble à celle-ci. @param {Target[]} targets @param {number[]} given */
export const recognise = (targets, given) =>
  targets.find(
    ({ values, gaps }) =>
      values.length === given.length &&
      values.every((text, i) => given[i] === +text || Math.abs(given[i] - +text) <= gaps[i]),
  );

/** Juge une saisie, ou lève `Unreadable`. @param {Target[]} targets la bonne réponse d'abord @param {string} typed */
export function judge(targets, typed) {
  const count = targets[0].values.length;
  const given = readNumbers(typed, count);
  if (given.length !== count) {
    throw new Unreadable(`Il faut ${count} nombre${count > 1 ? "s" : ""}, et non ${given.length}.`);
  }
  const known = recognise(targets, given);
  return {
    passed: known === targets[0],
    read: `Lu : ${writeNumbers(given)}. `,
    why: known?.why ?? UNKNOWN,
  };
}

/** @param {Line[]} lines @param {Line["role"]} role */
const ranksOf = (lines, role) => lines.flatMap((line, rank) => (line.role === role ? [rank] : []));

/**
 * La première faute d'une démonstration, ou `null`.
 * @param {Line[]} lines @param {number[]} chosen
 * @returns {{fault: "false" | "early" | "unfinished", place: number} | null}
 */
export function firstFault(lines, chosen) {
  for (const [place, rank] of chosen.entries()) {
    const before = chosen.slice(0, place);
    if (lines[rank].role === "false") return { fault: "false", place };
    if (!lines[rank].links.every((link) => before.includes(link))) return { fault: "early", place };
  }
  const isWhole = ranksOf(lines, "step").every((rank) => chosen.includes(rank));
  return isWhole ? null : { fault: "unfinished", place: chosen.length };
}

/** Les étapes qui manquent à une grille, et les faux arguments cochés. @param {Line[]} lines @param {number[]} ticked */
export function review(lines, ticked) {
  const covered = ticked.flatMap((rank) => [rank, ...lines[rank].links]);
  return {
    missing: ranksOf(lines, "step").filter((rank) => !covered.includes(rank)),
    wrong: ranksOf(lines, "false").filter((rank) => ticked.includes(rank)),
  };
}
