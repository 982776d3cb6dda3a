// Le changement de mesure : on modèle Q, et l'écart entre les deux membres se referme.
import { divergence } from "./bounds.js";
import { button, choice, dials, element, fr, sentence, sum } from "./controls.js";
import { Sheet, box, label, line } from "./drawing.js";
import { frame } from "./frame.js";
import { motion } from "./motion.js";
import { WEIGHTS_HELP, Weights, normalized, reweigh } from "./weights.js";

/** @import { Report } from "./controls.js" */
/** @typedef {{psi: number[], priors: Record<string, number[]>}} Settings */

const CLOSED = 0.005; // un écart que l'on peut atteindre à la main

/** @type {import("./frame.js").Bet} */
const BET = {
  question: "Quelle distribution Q rend les deux membres égaux ?",
  choices: [
    [
      "Tout sur le mieux noté",
      "La note moyenne est alors la plus haute, mais la divergence a monté plus encore.",
    ],
    [
      "Pencher vers les bien notés",
      "Il faut multiplier chaque poids de P par l’exponentielle de la note. L’écart est la divergence entre Q et cette cible, Q*.",
    ],
    ["Aucune", "Une distribution, et une seule, y parvient : on ne peut pas améliorer le lemme."],
  ],
  right: 1,
  task: "Tirez les barres, et réduisez l’écart orange autant que vous le pouvez.",
};

/** Les termes du lemme. @param {number[]} psi @param {number[]} P @param {number[]} Q */
function members(psi, P, Q) {
  const tilted = P.map((p, j) => p * Math.exp(psi[j]));
  const [mean, kl] = [sum(Q.map((q, j) => q * psi[j])), divergence(Q, P)];
  const [logZ, target] = [Math.log(sum(tilted)), normalized(tilted)];
  return { mean, kl, logZ, target, gap: kl + logZ - mean };
}

/** Les deux membres, côte à côte. @param {Sheet} sheet @param {ReturnType<typeof members>} terms */
function drawMembers(sheet, { mean, kl, logZ }) {
  sheet.fit([0, 2.2, 0, 4.4], 205);
  /** @type {(tone: string, left: number, low: number, high: number, name: string) => string} */
  const block = (tone, left, low, high, name) => {
    const [[u, v], foot] = [sheet.at([left + 0.5, (low + high) / 2]), sheet.at([left, low])];
    const value = `${name} = ${fr(high - low, 2)}`;
    const text = foot[1] - v > 7 ? label("strong", [u, v + 4], value) : "";
    return box(`${tone} tint`, foot, sheet.at([left + 1, high])) + text;
  };
  const under = (/** @type {number} */ x) => [sheet.at([x, 0])[0], sheet.height - 6];
  sheet.draw(
    block("blue", 0, 0, mean, "note"),
    block("orange", 0, mean, logZ + kl, "écart"),
    block("green", 1.2, 0, logZ, "ln Z"),
    block("purple", 1.2, logZ, logZ + kl, "KL"),
    line("dashed", sheet.at([0, logZ + kl]), sheet.at([2.2, logZ + kl])),
    label("muted", under(0.5), "note moyenne"),
    label("strong", under(1.1), "≤"),
    label("muted", under(1.7), "KL + ln Z"),
  );
}

/** Où le poids manque le plus, et où il est de trop. @param {number[]} Q @param {number[]} target */
function advice(Q, target) {
  const lack = target.map((share, j) => share - Q[j]);
  const [to, from] = [Math.max, Math.min].map((pick) => lack.indexOf(pick(...lack)) + 1);
  return `Passer un peu de poids du votant ${from} au votant ${to} le réduirait.`;
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, { psi, priors }, report) {
  const names = Object.keys(priors);
  let [prior, found] = [names[0], false];

  const glide = motion(draw);
  const weights = new Weights(() => {
    glide.stop();
    draw();
  });
  /** @param {string} name */
  function restart(name) {
    [prior, found] = [name, false];
    weights.set(priors[name]);
  }
  function close() {
    const { Q } = weights;
    const { target } = members(psi, priors[prior], Q);
    let step = 0;
    [found, weights.selected] = [true, -1];
    glide.start(() => {
      const t = ++step / 50;
      weights.Q = Q.map((q, j) => (1 - t) * q + t * target[j]);
      return t < 1;
    });
  }
  const balance = new Sheet("Les deux membres de l’inégalité, et leur écart.", [2, 1, 24, 1]);
  const choices = choice("A priori", Object.fromEntries(names.map((n) => [n, n])), restart);
  const [status, numbers] = [sentence(), dials()];

  function draw() {
    const { Q, selected } = weights;
    const terms = members(psi, priors[prior], Q);
    const { gap, target } = terms;
    found ||= gap < CLOSED || root.dataset.bet === "settled";
    weights.show(priors[prior], psi, "note ψ de chaque votant", found ? target : []);
    drawMembers(balance, terms);
    choices.show(prior);
    numbers.show([
      ["Écart", fr(gap, 3), "orange"],
      found
        ? ["KL(Q‖Q*)", fr(divergence(Q, target), 3), "orange"]
        : ["KL(Q‖P)", fr(terms.kl, 3), "purple"],
    ]);
    const held = selected < 0 ? "" : `Le votant ${selected + 1} pèse ${fr(Q[selected], 2)}. `;
    const verdict =
      gap < CLOSED
        ? `${gap < 5e-4 ? "Les deux membres sont égaux" : "Vous y êtes presque"} : la cible Q* est proportionnelle à P × exp(ψ). Éloignez-vous-en, et comparez les deux cadrans.`
        : `L’écart vaut ${fr(gap, 3)}${found ? " : c’est la divergence entre Q et la cible Q*" : ""}. ${advice(Q, target)}`;
    status.node.ariaBusy = String(glide.running);
    status.show(held + verdict, gap < CLOSED ? "good" : "");
    report({ Q, P: priors[prior], ...terms });
  }

  const best = psi.indexOf(Math.max(...psi));
  frame(
    root,
    {
      title: "Le changement de mesure",
      help: `${WEIGHTS_HELP} Z est la moyenne, sous P, de l’exponentielle des notes.`,
      bet: BET,
      reset: () => restart(names[0]),
      draw,
    },
    element("div", "lab-panels", weights.node, element("div", "", balance.node, numbers.node)),
    element(
      "div",
      "lab-row",
      button(`Tout sur le votant ${best + 1}`, () => weights.set(reweigh(weights.Q, best, 1))),
      button("Réduire l’écart", close),
      choices.node,
    ),
    status.node,
  );
}
