// Deux anneaux soulevés sur un bol : une coupe plane, là-haut, est une frontière courbe au sol.
import { camera, circle, heading, lifted, scenery, square } from "./bowl.js";
import { checkbox, clamp, element, fr, sentence, slider } from "./controls.js";
import { Sheet, area, disc, label, marker } from "./drawing.js";
import { frame } from "./frame.js";
import { clip, inner, nearest } from "./polygons.js";

/** @import { Report } from "./controls.js" */
/** @import { Point } from "./drawing.js" */
/** @typedef {{X: Point[], y: number[], height: number}} Settings */

const [HALF, RIM, TOP] = [3, 2.7, 7.3];
const SHARES = Array.from({ length: 21 }, (_, k) => k / 20);
const SHIFT = 0.5; // de combien l'on décentre les anneaux

/** @type {import("./frame.js").Bet} */
const TILTED = {
  question: "Ce plan coupe le bol, et trace un cercle au sol. Si on l’incline, il y trace…",
  choices: [
    ["une ellipse", "La coupe est une ellipse là-haut, mais son ombre au sol reste ronde."],
    [
      "un autre cercle",
      "Incliner le plan déplace le centre : les coupes de ce bol ne tracent que des cercles.",
    ],
    [
      "une parabole",
      "Il faudrait que la coupe reste ouverte, or le bol finit toujours par dépasser le plan.",
    ],
  ],
  right: 1,
  task: "Tout est retombé : soulevez les points, puis inclinez le plan.",
};

/** @param {Settings} settings */
const start = ({ X, y, height }) => ({ X, y, lift: 1, height, slope: 0, profile: false });

/** @typedef {ReturnType<typeof start>} State */

/** La hauteur du plan au-dessus de x. @param {State} state @param {Point} x */
const ceiling = ({ height, slope }, x) => height + slope * x[0];

/** Le score, positif sous le plan. @param {State} state @param {Point} x */
const clearance = (state, x) => ceiling(state, x) - state.lift * inner(x, x);

/** @param {State} state */
const misplaced = (state) => state.X.map((x, i) => clearance(state, x) > 0 !== state.y[i] > 0);

/**
 * La région positive, dans un carré : un disque, ou un demi-plan si rien n'est soulevé.
 * @param {State} state @param {number} half
 */
function outline(state, half) {
  const { lift, height, slope } = state;
  if (!lift) return clip(square(half), (x) => ceiling(state, x));
  const center = slope / (2 * lift);
  let zone = circle([center, 0], Math.sqrt(center ** 2 + height / lift));
  for (const k of [0, 1]) {
    for (const sign of [-1, 1]) zone = clip(zone, (x) => half + sign * x[k]);
  }
  return zone;
}

/** Les deux poignées du plan : l'une le monte, l'autre l'incline. @param {State} state */
const grips = (state) => [0, HALF].map((x1) => [x1, 0, ceiling(state, [x1, 0])]);

/** @param {Sheet} sheet @param {State} state */
function drawSpace(sheet, state) {
  const { X, y, lift, profile } = state;
  const see = camera(sheet, HALF, TOP, profile ? 0 : 1);
  const onPlane = (/** @type {Point} */ x) => see([...x, ceiling(state, x)]);
  const farFirst = [...y.keys()].toSorted((i, j) => X[j][1] - X[i][1]);
  const points = (/** @type {boolean} */ below) =>
    farFirst
      .filter((i) => clearance(state, X[i]) > 0 === below)
      .map((i) => marker(y[i], see(lifted(X[i], lift)), 4));
  const cut = outline(state, HALF);
  sheet.draw(
    scenery(see, HALF, RIM, lift),
    X.map((x) => disc("shadow", see(x), 1.5)),
    points(true),
    area("blade", ...square(HALF).map(onPlane)),
    lift ? area("stroke thick", ...cut.map(onPlane)) : "",
    points(false),
    grips(state)
      .map(see)
      .map(([u, v]) => disc("knob", [u, v], 8) + label("strong", [u, v + 4], "↕")),
    heading("Là-haut"),
  );
  return see;
}

/** @param {Sheet} sheet @param {State} state @param {number} height en pixels */
function drawGround(sheet, state, height) {
  const wide = (2.6 * (sheet.node.clientWidth || height)) / height;
  const [width, depth] = wide < HALF ? [HALF, (HALF * 2.6) / wide] : [wide, 2.6];
  sheet.fit([-width, width, -depth, depth]);
  const [zone, wrong] = [outline(state, 2 * HALF).map((x) => sheet.at(x)), misplaced(state)];
  sheet.draw(
    area("region negative", ...square(2 * HALF).map((x) => sheet.at(x))),
    area("region positive", ...zone) + area("region boundary", ...zone),
    state.X.map(
      (x, i) =>
        (wrong[i] ? disc("ring", sheet.at(x), 6.5) : "") + marker(state.y[i], sheet.at(x), 3.6),
    ),
    heading("Au sol"),
  );
}

/** @param {State} state @param {number} errors */
function comment({ lift, slope, y }, errors) {
  const count = errors
    ? `${errors} point${errors > 1 ? "s" : ""} sur ${y.length} ${errors > 1 ? "sont" : "est"} du mauvais côté (entouré${errors > 1 ? "s" : ""}).`
    : "Tous les ronds sont dessous, tous les triangles dessus : les anneaux sont séparés.";
  if (!lift)
    return `Tant que les points restent au sol, un plan n’y trace au mieux qu’une droite. ${count}`;
  const cut = slope
    ? `incliné coupe le bol, et trace au sol un cercle centré en (${fr(slope / (2 * lift), 2)} ; 0)`
    : "horizontal coupe le bol, et trace un cercle au sol";
  return `Le plan ${cut}. ${count}`;
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  let [state, held] = [start(settings), -1];
  let see = (/** @type {Point} */ point) => point;

  /** @param {Partial<State>} changes */
  function change(changes) {
    Object.assign(state, changes);
    state.lift = clamp(Math.round(100 * state.lift) / 100, 0, 1);
    state.height = clamp(state.height, 0.1, 6);
    const edge = clamp(state.height + HALF * state.slope, -1, TOP); // la poignée reste en vue
    state.slope = Math.round((50 * (edge - state.height)) / HALF) / 50;
    draw();
  }
  const targets = () => [...grips(state), ...state.X.map((x) => lifted(x, state.lift))];
  const space = new Sheet(
    "Les points soulevés et le plan : ↑ et ↓ le déplacent, ← et → l’inclinent.",
  );
  space.handle({
    find(pixel, reach) {
      const grip = nearest(grips(state).map(see), pixel, reach);
      return grip >= 0 ? grip : nearest(targets().map(see), pixel, reach);
    },
    grab: (index) => (held = index),
    move([, v]) {
      const x = targets()[held].slice(0, 2);
      const [foot, above] = [see(x)[1], see([...x, 1])[1]];
      const z = (v - foot) / (above - foot);
      if (held === 0) change({ height: z });
      else change(held === 1 ? { slope: (z - state.height) / HALF } : { lift: z / inner(x, x) });
    },
    keys: {
      ArrowUp: () => change({ height: state.height + 0.1 }),
      ArrowDown: () => change({ height: state.height - 0.1 }),
      ArrowLeft: () => change({ slope: state.slope - 0.1 }),
      ArrowRight: () => change({ slope: state.slope + 0.1 }),
    },
  });
  const ground = new Sheet("Les mêmes points, au sol, et la frontière que le plan y trace.");
  for (const sheet of [space, ground]) sheet.node.classList.add("lab-plane");
  const status = sentence();
  const raise = slider("Soulever", SHARES, (lift) => change({ lift }));
  const side = checkbox("De profil", (profile) => change({ profile }));
  const aside = checkbox("Décentrer les anneaux", (moved) =>
    change({ X: moved ? settings.X.map(([x1, x2]) => [x1 + SHIFT, x2]) : settings.X }),
  );

  function draw() {
    const errors = misplaced(state).filter(Boolean).length;
    see = drawSpace(space, state);
    drawGround(ground, state, space.height);
    raise.show(state.lift, `${fr(100 * state.lift)}\u00a0%`);
    side.input.checked = state.profile;
    aside.input.checked = state.X !== settings.X;
    status.show(comment(state, errors), errors ? "" : "good");
    report({ ...state, errors });
  }

  frame(
    root,
    {
      title: "Soulever, puis couper",
      help: `Tirez un point vers le haut, ou le plan par ses poignées. Au clavier, ↑ et ↓ déplacent le \
plan, ← et → l’inclinent.`,
      bet: TILTED,
      reset: () => change((state = start(settings))),
      draw,
    },
    element("div", "lab-panels", space.node, ground.node),
    element("div", "lab-row", raise.node, side.node, aside.node),
    status.node,
  );
  // Le pari se prend devant le bol achevé ; ensuite, c'est au lecteur de soulever.
  root.addEventListener("bet", () => change({ lift: 0 }), { once: true });
}
