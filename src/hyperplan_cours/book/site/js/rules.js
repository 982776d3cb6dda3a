// Ce qui est juste et ce qui ne l'est pas. Les carnets suivent les mêmes règles : voir values.py et
// proofs.py, dans exercises/.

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
