// Le primal, vu dans le plan des w : à biais donné, chaque exemple y interdit un demi-plan.
import { button, element, fr, sentence, slider } from "./controls.js";
import { Sheet, area, arrow, disc, label, line, marker } from "./drawing.js";
import { frame } from "./frame.js";
import { solveDual } from "./interior.js";
import { machine } from "./machine.js";
import { apart, clip, closest, corners, inner, nearest } from "./polygons.js";

/** @import { Report } from "./controls.js" */
/** @import { Point } from "./drawing.js" */
/** @typedef {{X: Point[], y: number[], limits: number[], w: Point}} Settings */

const BIASES = Array.from({ length: 101 }, (_, k) => (k - 50) / 50);
const VIEW = [-0.35, 2.15, -0.2, 1.55]; // ce que l'on voit du plan des w
const NEAR = corners([-4, 4, -4, 4]); // déborde des deux dessins
const FAR = corners([-2000, 2000, -2000, 2000]); // contient le w d'une marge de 0,001
const TOUCH = 1e-4; // à moins de cet écart de 1, un score signé est au bord de la bande

/** @type {import("./frame.js").Bet} */
const SAME_END = {
  question: "w raccourcit, en glissant le long des murs de la région verte. Où finit-il ?",
  choices: [
    [
      "Cela dépend du départ",
      "Il faudrait deux creux séparés par une bosse : une intersection de demi-plans n’en a qu’un.",
    ],
    [
      "Toujours au même point",
      "La région est convexe : un seul de ses points est le plus proche de 0.",
    ],
  ],
  right: 1,
  task: "Laissez glisser w depuis plusieurs départs, puis réglez le biais.",
};

/** Le plus proche des w que l'on voit. @param {Point} w */
const onView = (w) => closest(corners(VIEW), w);

/** La solution du primal, biais compris, s'il en a une. @param {Point[]} X @param {number[]} y */
function solvePrimal(X, y) {
  const problem = { X, y, kernel: "linear", gamma: 1, C: 1e6 };
  const { a, b, score } = machine(problem, solveDual(problem));
  if (a.includes(problem.C)) return null;
  return { w: [score([1, 0]) - b, score([0, 1]) - b], b };
}

/** @param {Settings} settings */
const start = ({ X, y, w }) => ({
  X: structuredClone(X),
  y,
  w,
  b: 0,
  selected: -1,
  optimum: solvePrimal(X, y),
  trails: /** @type {Point[][]} */ ([]),
});

/** @typedef {ReturnType<typeof start>} State */

/** Le jeu que w laisse à la contrainte i. @param {State} state @param {number} i @param {Point} w */
const play = ({ X, y, b }, i, w) => y[i] * (inner(w, X[i]) + b) - 1;

/** Le polygone des w admissibles, peut-être vide. @param {State} state */
const feasible = (state) =>
  state.y.reduce((zone, _, i) => clip(zone, (w) => play(state, i, w)), FAR);

/** @param {Sheet} sheet @param {State} state @param {number[]} limits */
function drawExamples(sheet, state, limits) {
  const { X, y, w, b, selected } = state;
  sheet.fit(limits);
  const side = (/** @type {string} */ kind, /** @type {number} */ sign, level = 1) => {
    const zone = clip(NEAR, (x) => sign * (inner(w, x) + b) - level);
    return zone.length ? area(`region ${kind}`, ...zone.map((x) => sheet.at(x))) : "";
  };
  const marks = X.map((x, i) => {
    const [place, gap] = [sheet.at(x), play(state, i, w)];
    const halo =
      gap < -TOUCH ? disc("violated", place, 10) : gap < TOUCH ? disc("ring", place, 9) : "";
    return halo + marker(y[i], place, 5);
  });
  sheet.draw(
    side("positive", 1),
    side("negative", -1),
    side("boundary", 1, 0),
    selected < 0 ? "" : disc("chosen", sheet.at(X[selected]), 13),
    marks,
    label("halo start", [8, 17], "Les exemples"),
  );
}

/** @param {Sheet} sheet @param {State} state @param {Point[]} zone */
function drawVectors(sheet, state, zone) {
  const { y, w, selected, trails } = state;
  sheet.fit(VIEW);
  const at = (/** @type {Point} */ point) => sheet.at(point);
  const [origin, tip] = [at([0, 0]), at(w)];
  const walls = y.map((sign, i) => {
    const banned = clip(NEAR, (v) => -play(state, i, v));
    const stressed = i === selected || play(state, i, w) < TOUCH;
    const kind = `wall ${sign > 0 ? "blue" : "orange"} ${stressed ? "stressed" : ""}`;
    return banned.length
      ? area(`${kind} ${i === selected ? "shaded" : ""}`, ...banned.map(at))
      : "";
  });
  const visible = clip(
    clip(zone, ([w1]) => VIEW[1] - w1),
    ([, w2]) => VIEW[3] - w2,
  );
  const corner = at([VIEW[1], VIEW[3]]);
  const named = visible.some((point) => apart(at(point), corner) < 1);
  sheet.draw(
    line("axis", at([VIEW[0], 0]), at([VIEW[1], 0])),
    line("axis", at([0, VIEW[2]]), at([0, VIEW[3]])),
    visible.length ? area("green feasible", ...visible.map(at)) : "",
    walls,
    disc("stroke purple dashed", origin, apart(origin, tip)),
    trails.map((trail) => line("thick dotted", ...trail.map(at))),
    arrow("purple", origin, tip),
    disc("knob", tip, 7),
    label("purple halo start", [tip[0] + 11, tip[1] - 7], "w"),
    label("halo end", [origin[0] - 5, origin[1] + 14], "0"),
    label("halo", [at([1, 0])[0], origin[1] + 14], "1"),
    label("halo end", [origin[0] - 5, at([0, 1])[1] + 4], "1"),
    label("halo end", [corner[0] - 8, origin[1] - 8], "Les vecteurs w"),
    named ? label("green halo end", [corner[0] - 8, 17], "admissibles") : "",
  );
}

/** @param {State} state @param {Point[]} zone @returns {[string, string?]} */
function verdict(state, zone) {
  const { y, w, optimum } = state;
  const [norm, gaps] = [Math.hypot(...w), y.map((_, i) => play(state, i, w))];
  if (!optimum)
    return ["Aucune droite ne sépare plus ces exemples : aucun w n’est admissible.", "bad"];
  if (!zone.length) return ["Avec ce biais, aucun w n’est admissible : changez-le.", "bad"];
  const size = `‖w‖ = ${fr(norm, 3)}`;
  const faults = gaps.filter((gap) => gap < -TOUCH).length;
  if (faults) {
    const what =
      faults > 1 ? `${faults} murs : autant d’exemples sont` : "un mur : son exemple est";
    return [`${size}, mais w a franchi ${what} dans la bande, ou au-delà.`, "bad"];
  }
  const empty = `${size} : la bande est vide, et sa demi-largeur vaut ${fr(1 / norm, 3)}.`;
  if (norm < (1 + TOUCH) * Math.hypot(...optimum.w)) {
    return [`${empty} Chaque classe la touche : c’est la marge maximale.`, "good"];
  }
  if (apart(w, closest(zone, [0, 0])) > 1e-6)
    return [`${empty} Il existe un w admissible plus court.`];
  const touching = new Set(y.filter((_, i) => gaps[i] < TOUCH));
  const hint = touching.size < 2 ? "une seule classe touche la bande" : "pas encore l’optimum";
  return [`${empty} C’est le mieux pour ce biais, mais ${hint} : changez b.`];
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  let state = start(settings);

  /** @param {Partial<State>} changes */
  function change(changes) {
    Object.assign(state, changes);
    draw();
  }
  /** Près du meilleur sommet, ou juste derrière un mur, w s'y colle. @param {Point} w @param {number} reach */
  function aim(w, reach) {
    const zone = feasible(state);
    const magnets = zone.length ? [closest(zone, [0, 0]), closest(zone, w)] : [];
    change({ w: magnets.find((point) => apart(point, w) < reach) ?? w });
  }
  /** Un gradient projeté : w raccourcit un peu, puis revient dans la région. */
  function slide() {
    const [zone, trail] = [feasible(state), [state.w]];
    for (let w = state.w; zone.length && trail.length < 2000; trail.push(w)) {
      const next = closest(zone, [0.97 * w[0], 0.97 * w[1]]);
      if (apart(next, w) < 1e-10) break;
      w = next;
    }
    change({ w: trail[trail.length - 1], trails: [...state.trails, trail] });
  }
  /** Le biais se colle à sa valeur optimale, et w suit le sommet où il est logé. @param {number} b */
  function shift(b) {
    const summit = () => closest(feasible(state), [0, 0]);
    const lodged = feasible(state).length && apart(state.w, summit()) < 1e-6;
    state.b = state.optimum && Math.abs(b - state.optimum.b) <= 0.01 ? state.optimum.b : b;
    change({ w: lodged && feasible(state).length ? onView(summit()) : state.w, trails: [] });
  }
  /** @param {Point} pixel */
  function carry(pixel) {
    state.X[state.selected] = plane.under(pixel);
    change({ optimum: solvePrimal(state.X, state.y), trails: [] });
  }
  /** @param {(du: number, dv: number) => void} step en pixels */
  const arrows = (step) => ({
    ArrowLeft: () => step(-3, 0),
    ArrowRight: () => step(3, 0),
    ArrowUp: () => step(0, -3),
    ArrowDown: () => step(0, 3),
  });
  const browse = (/** @type {number} */ step) => () =>
    change({ selected: (Math.max(state.selected + step, -1) + state.y.length) % state.y.length });

  const vectors = new Sheet("Le plan des vecteurs w ; les flèches y déplacent w.");
  const point = (/** @type {Point} */ pixel) => aim(vectors.under(pixel), 0.03);
  vectors.handle({
    find: (pixel, reach) => nearest([vectors.at(state.w)], pixel, 1.5 * reach),
    grab() {},
    move: point,
    tap: point,
    keys: arrows((du, dv) => aim(onView([state.w[0] + du / 150, state.w[1] - dv / 150]), 0.012)),
  });
  const plane = new Sheet(
    "Le plan des exemples ; S et P en choisissent un, que déplacent les flèches.",
  );
  plane.handle({
    find: (pixel, reach) =>
      nearest(
        state.X.map((x) => plane.at(x)),
        pixel,
        reach,
      ),
    grab: (selected) => change({ selected }),
    move: carry,
    tap: () => change({ selected: -1 }),
    keys: {
      s: browse(1),
      p: browse(-1),
      ...arrows((du, dv) => {
        if (state.selected < 0) return browse(1)();
        const [u, v] = plane.at(state.X[state.selected]);
        carry([u + du, v + dv]);
      }),
    },
  });
  for (const sheet of [vectors, plane]) sheet.node.classList.add("lab-plane");
  const status = sentence();
  const bias = slider("Biais b", BIASES, shift);
  const actions = [
    button("Laisser glisser w", slide),
    button("Montrer l’optimum", () => change({ ...state.optimum, trails: [] })),
  ];

  function draw() {
    const [zone, { X, y, w, b, optimum }] = [feasible(state), state];
    drawVectors(vectors, state, zone);
    drawExamples(plane, state, settings.limits);
    bias.show(b, fr(b, 2));
    status.show(...verdict(state, zone));
    report({ X, y, w, b, optimum, region: zone });
  }

  frame(
    root,
    {
      title: "Le plus court vecteur admissible",
      help: `Tirez w, ou un exemple\u00a0: son demi-plan interdit se colore. Au clavier, les flèches \
déplacent w, ou l’exemple que choisissent S et P.`,
      bet: SAME_END,
      reset: () => change((state = start(settings))),
      draw,
    },
    element("div", "lab-pair", vectors.node, plane.node),
    element("div", "lab-row", bias.node, ...actions),
    status.node,
  );
}
