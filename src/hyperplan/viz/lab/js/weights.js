// Une distribution Q sur quelques votants, que l'on modèle en tirant des barres.
import { clamp, sum } from "./controls.js";
import { Sheet, box, disc, label, line, ticks } from "./drawing.js";

export const WEIGHTS_HELP = `Tirez une barre\u00a0: les autres s’ajustent pour que la somme reste 1. \
Au clavier, ← et → choisissent un votant, ↑ et ↓ règlent son poids.`;

/** @param {number[]} values */
export const normalized = (values) => values.map((value) => value / sum(values));

/** Donne un poids au votant j ; les autres se partagent le reste. @param {number[]} Q @param {number} j @param {number} weight */
export function reweigh(Q, j, weight) {
  const others = Q.map((q, n) => (n === j ? 0 : q));
  const shares = normalized(sum(others) > 0 ? others : Q.map((_, n) => Number(n !== j)));
  return shares.map((share, n) => (n === j ? weight : (1 - weight) * share));
}

export class Weights extends Sheet {
  /** @type {number[]} */
  Q = [];
  selected = -1;

  /** @param {() => void} changed */
  constructor(changed) {
    super(
      "Le poids de chaque votant. Les touches sont décrites à la fin du laboratoire.",
      [28, 2, 62, 28],
    );
    this.changed = changed;
    const select = (/** @type {number} */ j) => this.set(this.Q, clamp(j, 0, this.Q.length - 1));
    const weigh = (/** @type {(old: number) => number} */ weight) => {
      const j = Math.max(this.selected, 0);
      this.set(reweigh(this.Q, j, clamp(weight(this.Q[j]), 0, 1)), j);
    };
    this.handle({
      find: (pixel) =>
        pixel[1] > this.at([0, 0])[1] + 14 ? -1 : Math.max(0, Math.round(this.under(pixel)[0])),
      grab: select,
      move: (pixel) => weigh(() => this.under(pixel)[1]),
      keys: {
        ArrowLeft: () => select(this.selected - 1),
        ArrowRight: () => select(this.selected + 1),
        ArrowUp: () => weigh((old) => old + 0.02),
        ArrowDown: () => weigh((old) => old - 0.02),
      },
    });
  }

  /** @param {number[]} Q */
  set(Q, selected = -1) {
    [this.Q, this.selected] = [Q, selected];
    this.changed();
  }

  /**
   * Dessine Q devant l'a priori, un nombre sous chaque votant, et le contour d'une cible.
   * @param {number[]} P @param {number[]} numbers @param {string} name @param {number[]} target
   */
  show(P, numbers, name, target = []) {
    this.fit([-0.5, P.length - 0.5, 0, 1], 265);
    const columns = this.Q.map((q, j) => {
      const [[u, v], left, right] = [this.at([j, 0]), j - 0.38, j + 0.38];
      const aim = [
        [left, 0],
        [left, target[j]],
        [right, target[j]],
        [right, 0],
      ];
      return [
        box(j === this.selected ? "gap" : "track", this.at([left, 0]), this.at([right, 1])),
        box("purple pale", this.at([left, 0]), this.at([right, q])),
        line("dashed", this.at([j - 0.5, P[j]]), this.at([j + 0.5, P[j]])),
        j in target ? line("orange thick", ...aim.map((corner) => this.at(corner))) : "",
        disc("knob", this.at([j, q]), 6),
        label("muted", [u, v + 21], `h<tspan dy="3" font-size="10">${j + 1}</tspan>`),
        label("blue strong", [u, v + 40], String(numbers[j])),
      ].join("");
    });
    const legend = `poids Q · P en tirets${target.length ? " · Q* en orange" : ""}`;
    this.draw(this.axes(name, [], legend, ticks(0, 1, 2)), columns);
  }
}
