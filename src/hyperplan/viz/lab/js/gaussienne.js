// Une gaussienne de séparateurs descend sa propre borne : PBGD1, dans le plan (chapitre 17).
import { normalTail, seeger } from "./bounds.js";
import {
  above,
  button,
  clamp,
  dials,
  element,
  fr,
  frAbove,
  sentence,
  slider,
  sum,
} from "./controls.js";
import { Sheet, area, disc, label, line, marker } from "./drawing.js";
import { frame } from "./frame.js";
import { motion } from "./motion.js";

/** @import { Report } from "./controls.js" */
/** @import { Point } from "./drawing.js" */
/**
 * @typedef {{X: Point[], y: number[], w: Point, noise: Point[], mean: Point, delta: number}} Settings
 *   `noise` écarte de w les votants dessinés ; sous D, y·x est une gaussienne centrée en `mean`.
 */

const SPACE = [-3.5, 7.5, -2.5, 7]; // le plan des vecteurs w
const PLANE = [-4.4, 4.4, -3.8, 3.8]; // celui des exemples, de mêmes proportions
const LEVELS = [0.3, 0.35, 0.4, 0.5];
const CORNERS = [45, 50, 58, 8]; // où s'écrit chaque niveau, parmi les 60 points de sa ligne
const NORMS = Array.from({ length: 28 }, (_, k) => (k + 1) / 4);

/** @type {import("./frame.js").Bet} */
const BET = {
  question: "Quand la borne est au plus bas, à quoi ressemble le faisceau de votants ?",
  choices: [
    [
      "Presque une seule droite",
      "Il faudrait un w très long : le risque de Gibbs n’y gagne presque plus, et la divergence croît comme le carré de la norme.",
    ],
    [
      "Un éventail bien ouvert",
      "La descente s’arrête à une norme de 2,6 : resserrer le faisceau coûterait plus en divergence que cela ne rapporterait.",
    ],
    [
      "Toutes les directions",
      "C’est l’a priori : la divergence est nulle, mais un votant sur deux se trompe.",
    ],
  ],
  right: 1,
  task: "Tirez w pour abaisser la borne, puis laissez-le descendre seul.",
};

/** @param {Point} u @param {Point} v */
const dot = (u, v) => u[0] * v[0] + u[1] * v[1];

/** @param {Point} w @param {number} t @param {Point} d @returns {Point} */
const along = (w, t, d) => [w[0] + t * d[0], w[1] + t * d[1]];

/** @param {number} t */
const bell = (t) => Math.exp((-t * t) / 2) / Math.sqrt(2 * Math.PI);

/** @param {number} length */
const compass = (length) =>
  Array.from({ length }, (_, k) => [Math.cos, Math.sin].map((f) => f((2 * Math.PI * k) / length)));

/** La borne comme fonction de w. @param {Settings} settings */
function landscape({ X, y, mean, delta }) {
  const psi = X.map((x, i) => along([0, 0], y[i] / Math.hypot(...x), x));
  const limit = seeger(psi.length, delta);
  const judge = (/** @type {Point} */ w) => {
    const [gibbs, kl] = [sum(psi.map((p) => normalTail(dot(w, p)))) / psi.length, dot(w, w) / 2];
    return { gibbs, kl, bound: limit(gibbs, kl) };
  };
  /** Un petit pas à l'opposé du gradient ; rien, au fond de la cuvette. @param {Point} w */
  function step(w) {
    const { gibbs: G, bound: B } = judge(w);
    const c = Math.log((B * (1 - G)) / (G * (1 - B)));
    const slope = psi.reduce((total, p) => along(total, -c * bell(dot(w, p)), p), w);
    const steep = Math.hypot(...slope);
    return steep > 0.01 ? along(w, -Math.min(0.1, 0.05 / steep), slope) : undefined;
  }
  // Le vrai risque de Gibbs ne dépend que de la direction de y·x, dont on connaît la densité.
  const directions = compass(180);
  const density = directions.map(
    (u) => 1 + (dot(mean, u) * normalTail(-dot(mean, u))) / bell(dot(mean, u)),
  );
  const risk = (/** @type {Point} */ w) =>
    sum(directions.map((u, k) => density[k] * normalTail(dot(w, u)))) / sum(density);

  let lowest = mean;
  for (let next = step(lowest); next; next = step(lowest)) lowest = next;
  // Sur chaque rayon issu du minimum, le point où la borne franchit chaque niveau.
  const rays = compass(60).map((u) => {
    let [t, inner, outer] = [0, 0, judge(lowest).bound];
    return LEVELS.map((level) => {
      while (outer < level) [inner, outer] = [outer, judge(along(lowest, (t += 0.2), u)).bound];
      return along(lowest, t - (0.2 * (outer - level)) / (outer - inner), u);
    });
  });
  const rings = LEVELS.map((_, n) => rays.map((ray) => ray[n]));
  return { judge, step, risk, rings, lowest, best: judge(lowest).bound };
}

/** Un point par votant. @param {Sheet} sheet @param {Point[][]} rings @param {Point[]} path @param {Point[]} voters */
function drawSpace(sheet, rings, path, voters) {
  sheet.fit(SPACE);
  const at = (/** @type {Point} */ point) => sheet.at(point);
  const [origin, w] = [at([0, 0]), at(path[path.length - 1])];
  const radius = at([2, 0])[0] - origin[0];
  sheet.draw(
    rings.map((ring) => area("green level lab-later", ...ring.map(at))),
    rings.map((ring, n) =>
      n < 2 && sheet.width < 250
        ? ""
        : label("green halo lab-later", along(at(ring[CORNERS[n]]), 4, [0, 1]), fr(LEVELS[n])),
    ),
    disc("stroke dashed muted", origin, radius),
    label("muted halo", [origin[0], origin[1] + radius - 8], "a priori P"),
    disc("stroke purple", w, radius),
    voters.map((v) => disc("purple", at(v), 2)),
    line("purple thick", origin, w),
    line("dashed thick", ...path.map(at)),
    disc("knob", w, 9),
    label("strong", [w[0], w[1] + 4], "w"),
  );
}

/** Une droite par votant. @param {Sheet} sheet @param {Settings} settings @param {Point} w @param {Point[]} voters */
function drawBundle(sheet, { X, y }, w, voters) {
  sheet.fit(PLANE);
  const ends = (/** @type {Point} */ [a, b]) =>
    [-6, 6].map((t) => sheet.at(along([0, 0], t / (Math.hypot(a, b) || 1), [-b, a])));
  sheet.draw(
    voters.map((v) => line("purple pale", ...ends(v))),
    line("thick", ...ends(w)),
    X.map((x, i) => marker(y[i], sheet.at(x), 3)),
  );
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  const { judge, step, risk, rings, lowest, best } = landscape(settings);
  let [w, path] = [settings.w, [settings.w]];

  const descent = motion(draw);
  /** @param {Point} point */
  function place([a, b]) {
    descent.stop();
    w = [clamp(a, SPACE[0], SPACE[1]), clamp(b, SPACE[2], SPACE[3])];
    path = [w];
    draw();
  }
  function advance() {
    const next = step(w);
    if (next) path.push((w = next));
    return Boolean(next);
  }
  const space = new Sheet("Le vecteur w, entouré de ses votants. Les flèches le déplacent.");
  const nudge = (/** @type {Point} */ d) => () => place(along(w, 0.2, d));
  const move = (/** @type {Point} */ pixel) => place(space.under(pixel));
  space.handle({
    find: (pixel, reach) => (Math.hypot(...along(pixel, -1, space.at(w))) < 2 * reach ? 0 : -1),
    grab: () => place(w),
    move,
    tap: move,
    keys: {
      ArrowLeft: nudge([-1, 0]),
      ArrowRight: nudge([1, 0]),
      ArrowUp: nudge([0, 1]),
      ArrowDown: nudge([0, -1]),
    },
  });
  const bundle = new Sheet("Les exemples, traversés par les droites des mêmes votants.");
  for (const { node } of [space, bundle]) node.classList.add("lab-plane");
  const length = slider("Norme de w", NORMS, (norm) => {
    const angle = Math.atan2(w[1], w[0]);
    place(along([0, 0], norm, [Math.cos(angle), Math.sin(angle)]));
  });
  const go = button(
    "Laisser descendre",
    () => (descent.running ? place(w) : descent.start(advance)),
    "lab-main",
  );
  const [status, numbers] = [sentence(), dials()];
  numbers.node.classList.add("lab-four");

  function draw() {
    const { gibbs, kl, bound } = judge(w);
    const voters = settings.noise.map((z) => along(w, 1, z));
    const [norm, truth] = [Math.hypot(...w), risk(w)];
    drawSpace(space, rings, path, voters);
    drawBundle(bundle, settings, w, voters);
    length.show(norm, fr(norm, 2));
    go.textContent = descent.running ? "Arrêter" : "Laisser descendre";
    numbers.show([
      ["Gibbs empirique G", fr(gibbs, 3), "blue"],
      ["Divergence KL", fr(kl, 2), "purple"],
      ["Borne B", frAbove(bound), "green"],
      ["Vrai risque de Gibbs", fr(truth, 3)],
    ]);
    const low = above(bound) <= above(best);
    // Que gagne-t-on le plus à corriger : la direction de w, ou sa norme ?
    const ratio = norm / Math.hypot(...lowest);
    const turned =
      judge(along([0, 0], ratio, lowest)).bound < judge(along([0, 0], 1 / (ratio || 1), w)).bound;
    const verdict = low
      ? "Aucun w ne gagne un millième de plus."
      : turned
        ? "Le faisceau est mal orienté : tournez w pour faire baisser G."
        : judge(along(w, 0.01, w)).bound > bound
          ? "Raccourcir w ouvrirait le faisceau : la divergence baisserait assez pour compenser la hausse de G."
          : "Allonger w resserrerait le faisceau : G baisserait assez pour payer la divergence.";
    status.node.ariaBusy = String(descent.running);
    status.show(
      `Avec une confiance de ${fr(100 - 100 * settings.delta)} %, le risque de Gibbs est d’au plus ${frAbove(bound)}. ${descent.running ? "La garantie vaut à chaque pas." : verdict}`,
      low ? "good" : "",
    );
    report({ w, gibbs, kl, bound, risk: truth, rings });
  }

  const panel = (/** @type {string} */ title, /** @type {Sheet} */ { node }) =>
    element("div", "", element("div", "muted", title), node);
  frame(
    root,
    {
      title: "Une gaussienne descend sa borne",
      help: `Tirez w, touchez le plan ou servez-vous des flèches. Les lignes de niveau sont celles de la \
borne, et chaque cercle contient 86\u00a0% des votants de sa gaussienne. Les données sont simulées.`,
      bet: BET,
      reset: () => place(settings.w),
      draw,
    },
    element(
      "div",
      "lab-twins",
      panel("Un point par votant", space),
      panel("Une droite par votant", bundle),
    ),
    numbers.node,
    element("div", "lab-row", go, length.node),
    status.node,
  );
  root.classList.add("lab-gaussian");
}
