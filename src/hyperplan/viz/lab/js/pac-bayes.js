// Le laboratoire PAC-Bayes : on modèle Q sur dix votants, et la borne répond.
import { divergence, mcallester, seeger } from "./bounds.js";
import {
  above,
  button,
  choice,
  dials,
  element,
  fr,
  frAbove,
  sentence,
  slider,
  sum,
} from "./controls.js";
import { Sheet, box, disc, label, line, marker, ticks } from "./drawing.js";
import { frame } from "./frame.js";
import { WEIGHTS_HELP, Weights, normalized, reweigh } from "./weights.js";

/** @import { Report } from "./controls.js" */
/** @import { Point } from "./drawing.js" */
/**
 * @typedef {{X: Point[], y: number[], W: Point[], b: number[], risks: number[], m: number,
 *   delta: number, limits: number[]}} Settings
 */

const FORMS = { mcallester: "McAllester", kl: "kl" };
const SIZES = [10, 20, 30, 50, 100, 200, 400];

/** @type {import("./frame.js").Bet} */
const BET = {
  question: "Sur ces 30 exemples, quels poids donnent la plus petite borne ?",
  choices: [
    [
      "Tout sur le meilleur votant",
      "C’est le plus petit risque empirique, mais la plus grande divergence : hésiter un peu rapporte plus que cela ne coûte.",
    ],
    [
      "Un partage entre les meilleurs",
      "Le deuxième n’a qu’une erreur de plus : lui laisser un peu de poids coûte peu, et fait baisser la divergence.",
    ],
    [
      "Le même poids pour tous",
      "La divergence est nulle, mais les mauvais votants font monter le risque empirique bien davantage.",
    ],
  ],
  right: 1,
  task: "Tirez les barres, et cherchez la plus petite borne. Recommencez avec 400 exemples.",
};

/**
 * Ce que les m premiers exemples disent des votants.
 * @param {Settings} settings @param {number} m @param {string} form
 */
function study({ X, y, W, b, risks, delta }, m, form) {
  const errors = W.map(
    ([w1, w2], j) =>
      X.filter(([x1, x2], i) => i < m && w1 * x1 + w2 * x2 + b[j] > 0 !== y[i] > 0).length,
  );
  const P = normalized(errors.map(() => 1));
  const bound = (form === "kl" ? seeger : mcallester)(m, delta);
  const judge = (/** @type {number[]} */ Q) => {
    const [gibbs, kl] = [sum(Q.map((q, j) => q * errors[j])) / m, divergence(Q, P)];
    return { Q, gibbs, kl, bound: bound(gibbs, kl), risk: sum(Q.map((q, j) => q * risks[j])) };
  };
  // À risque empirique égal, la divergence est minimale pour Q ∝ exp(−C × erreurs) : l'optimum est
  // de cette forme, et il ne reste qu'à chercher C, sur des grilles de plus en plus fines.
  const fewest = Math.min(...errors);
  const gibbsFamily = (/** @type {number} */ logC) =>
    judge(normalized(errors.map((k) => Math.exp((fewest - k) * Math.exp(logC)))));
  let logC = 0;
  for (const step of [0.25, 0.01, 0.0004]) {
    const grid = Array.from({ length: 51 }, (_, n) => logC + step * (n - 25));
    const bounds = grid.map((value) => gibbsFamily(value).bound);
    logC = grid[bounds.indexOf(Math.min(...bounds))];
  }
  return { m, form, errors, P, judge, optimum: gibbsFamily(logC), winner: errors.indexOf(fewest) };
}

/** @typedef {ReturnType<typeof study>} Study */

/** @param {Sheet} sheet @param {Settings} settings @param {number} m @param {number[]} Q */
function drawVoters(sheet, { X, y, W, b, limits }, m, Q) {
  sheet.fit(limits);
  const voters = W.map(([w1, w2], j) => {
    const ends = [-50, 50].map((t) => sheet.at([-b[j] * w1 + t * w2, -b[j] * w2 - t * w1]));
    return `<g stroke-width="${0.5 + 7 * Q[j]}" opacity="${0.15 + 0.85 * Math.sqrt(Q[j])}">${line("purple voter", ...ends)}</g>`;
  });
  sheet.draw(
    X.slice(0, m).map((x, i) => marker(y[i], sheet.at(x), m > 100 ? 2.5 : 4)),
    voters,
  );
}

/** La borne, coupée en deux : le risque empirique, puis ce que coûte la garantie. @param {Sheet} sheet @param {Study} sample @param {number[]} Q */
function drawGauge(sheet, { judge, optimum }, Q) {
  const { gibbs, bound, risk } = judge(Q);
  sheet.fit([0, 1, 0, 1], 84);
  const [best, truth] = [sheet.at([optimum.bound, 1]), sheet.at([risk, 0.5])];
  sheet.draw(
    box("track", sheet.at([0, 0]), sheet.at([1, 1])),
    box("green pale", sheet.at([0, 0]), sheet.at([bound, 1])),
    box("blue", sheet.at([0, 0]), sheet.at([gibbs, 1])),
    sheet.axes("bleu : empirique · ○ : vrai · vert : borne", ticks(0, 1, 5), "", []),
    line("thick", [best[0], best[1] - 6], sheet.at([optimum.bound, 0])),
    label("start", [Math.max(0, best[0] - 60), 12], `borne à battre : ${frAbove(optimum.bound)}`),
    disc("knob", truth, 5),
  );
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  let sample = study(settings, settings.m, "mcallester");
  const weights = new Weights(draw);

  /** @param {number} m */
  function restudy(m, form = sample.form) {
    sample = study(settings, m, form);
    draw();
  }
  const plane = new Sheet(
    "Les exemples, et les dix droites, d’autant plus épaisses qu’elles pèsent.",
  );
  plane.node.classList.add("lab-plane");
  const gauge = new Sheet(
    "Le risque de Gibbs empirique, le vrai et la borne, sur une règle.",
    [24, 8, 38, 8],
  );
  gauge.node.classList.add("lab-later");
  const size = slider("Exemples m", SIZES, restudy);
  const forms = choice("Forme", FORMS, (form) => restudy(sample.m, form));
  const [status, numbers] = [sentence(), dials()];

  function draw() {
    const { Q, selected } = weights;
    const { gibbs, kl, bound, risk } = sample.judge(Q);
    const excess = above(bound) - above(sample.optimum.bound);
    weights.show(sample.P, sample.errors, `erreurs de chaque votant, sur ${sample.m} exemples`);
    drawVoters(plane, settings, sample.m, Q);
    drawGauge(gauge, sample, Q);
    size.show(sample.m);
    forms.show(sample.form);
    numbers.show([
      ["Risque empirique", fr(gibbs, 3), "blue"],
      ["Divergence KL", fr(kl, 3), "purple"],
      ["Borne", frAbove(bound), "green"],
      ["Vrai risque", fr(risk, 3)],
    ]);
    const held = selected < 0 ? "" : `Le votant ${selected + 1} pèse ${fr(Q[selected], 2)}. `;
    const promise = `Avec une confiance de ${fr(100 - 100 * settings.delta)} %, le risque de Gibbs est d’au plus ${frAbove(bound)}.`;
    const close = Math.min(excess, bound - sample.optimum.bound) < 5e-4;
    const verdict = close
      ? "Aucune distribution ne gagne un millième de plus."
      : `Vous pouvez encore gagner ${fr(excess, 3)}.`;
    status.show(`${held}${promise} ${verdict}`, close ? "good" : "");
    report({ Q, m: sample.m, errors: sample.errors, bound, optimum: sample.optimum.bound });
  }

  const buttons = [
    button("Tout sur le meilleur", () => weights.set(reweigh(weights.Q, sample.winner, 1))),
    button("Montrer l’optimum", () => weights.set(sample.optimum.Q)),
  ];
  frame(
    root,
    {
      title: "La borne PAC-Bayes",
      help: `${WEIGHTS_HELP} Les risques sont ceux du classificateur de Gibbs, sur des données simulées.`,
      bet: BET,
      reset() {
        sample = study(settings, settings.m, "mcallester");
        weights.set(sample.P);
      },
      draw,
    },
    element("div", "lab-row", size.node, forms.node),
    element(
      "div",
      "lab-panels",
      element("div", "", weights.node, gauge.node),
      element("div", "", numbers.node, plane.node),
    ),
    element("div", "lab-row", ...buttons),
    status.node,
  );
  root.classList.add("lab-voters"); // un diaporama le dispose à sa façon
}
