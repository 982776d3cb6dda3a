// Le noyau, calculé au sol, est le produit scalaire des deux points soulevés sur le bol.
import { camera, circle, heading, lifted, scenery } from "./bowl.js";
import { clamp, dials, element, fr, sentence } from "./controls.js";
import { Sheet, arrow, disc, label, line, marker } from "./drawing.js";
import { frame } from "./frame.js";
import { inner, nearest } from "./polygons.js";

/** @import { Report } from "./controls.js" */
/** @import { Point } from "./drawing.js" */
/** @typedef {{X: Point[], y: number[], pair: Point[]}} Settings */

const [HALF, RIM, TOP] = [4.5, 2.3, 5.3]; // une même échelle en hauteur et en largeur
const NAMES = ["x", "x′"];

/** @type {import("./frame.js").Bet} */
const OPPOSITE = {
  question: "Au sol, le produit scalaire de ces deux points vaut −4. Là-haut, il est…",
  choices: [
    ["négatif", "C’est oublier les hauteurs, qui ajoutent 4 × 4."],
    ["nul", "Il le serait à la distance 1 du centre : −1 + 1 × 1."],
    ["positif", "−4 + 4 × 4 = 12 : là-haut, les points de l’anneau extérieur se ressemblent tous."],
  ],
  right: 2,
  task: "Promenez x′ d’un anneau à l’autre, et comparez les deux calculs.",
};

/** Le noyau du bol : il ne connaît que le sol. @param {Point} p @param {Point} q */
const kernel = (p, q) => inner(p, q) + inner(p, p) * inner(q, q);

/** En degrés ; un vecteur nul n'en fait aucun. @param {Point} p @param {Point} q */
function angle(p, q) {
  const cosine = inner(p, q) / (Math.hypot(...p) * Math.hypot(...q));
  return Number.isNaN(cosine)
    ? "—"
    : `${fr((Math.acos(clamp(cosine, -1, 1)) * 180) / Math.PI, 0)}°`;
}

/** @param {Point} point */
const written = (point) => `(${point.map((value) => fr(value)).join(" ; ")})`;

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  let [pair, held] = [settings.pair, 1];

  /** Les coordonnées restent des dixièmes, que l'on peut multiplier à la main. @param {Point} x */
  function place(x) {
    const shrink = Math.min(1, RIM / Math.hypot(...x));
    pair = pair.with(
      held,
      x.map((value) => Math.round(10 * shrink * value) / 10),
    );
    draw();
  }
  const nudge = (/** @type {number} */ du, /** @type {number} */ dv) => () =>
    place([pair[held][0] + du, pair[held][1] + dv]);
  /** @param {number} index */
  function grab(index) {
    held = index;
    draw();
  }
  const ground = new Sheet("Deux points au sol : les flèches en déplacent un, S passe à l’autre.");
  ground.handle({
    find: (pixel, reach) =>
      nearest(
        pair.map((x) => ground.at(x)),
        pixel,
        1.5 * reach,
      ),
    grab,
    move: (pixel) => place(ground.under(pixel)),
    tap: (pixel) => place(ground.under(pixel)),
    keys: {
      ArrowLeft: nudge(-0.1, 0),
      ArrowRight: nudge(0.1, 0),
      ArrowUp: nudge(0, 0.1),
      ArrowDown: nudge(0, -0.1),
      s: () => grab(1 - held),
    },
  });
  const space = new Sheet("Les deux points soulevés, et leurs vecteurs.");
  for (const sheet of [space, ground]) sheet.node.classList.add("lab-plane");
  const [status, numbers] = [sentence(), dials()];

  function draw() {
    const [[p, q], images] = [pair, pair.map((x) => lifted(x))];
    const see = camera(space, HALF, TOP);
    const crowd = (/** @type {(x: Point) => Point} */ at) =>
      `<g opacity="0.3">${settings.X.map((x, i) => marker(settings.y[i], at(x), 3)).join("")}</g>`;
    const name = (/** @type {number} */ k, /** @type {Point} */ [u, v], text = NAMES[k]) =>
      label("halo purple", [u, v - 12], text);
    space.draw(
      scenery(see, HALF, RIM, 1),
      crowd((x) => see(lifted(x))),
      pair.map((x, k) => {
        const [origin, foot, tip] = [see([0, 0]), see(x), see(images[k])];
        const shadow = line("dashed purple", origin, foot, tip);
        const vector = arrow("purple", origin, tip) + name(k, tip, `φ(${NAMES[k]})`);
        return `${shadow}<g class="lab-later">${vector}</g>`;
      }),
      heading("Là-haut"),
    );
    const wide = Math.max(2.7, (2.7 * (ground.node.clientWidth || 400)) / space.height);
    ground.fit([-wide, wide, -2.7, 2.7]);
    ground.draw(
      crowd((x) => ground.at(x)),
      line("wire", ...circle([0, 0], RIM).map((x) => ground.at(x))),
      disc("chosen", ground.at(pair[held]), 12),
      pair.map((x, k) => {
        const tip = ground.at(x);
        return arrow("purple", ground.at([0, 0]), tip) + disc("knob", tip, 6) + name(k, tip);
      }),
      heading("Au sol"),
    );
    const [below, above] = [kernel(p, q), inner(images[0], images[1])];
    numbers.show([
      ["Angle là-haut", angle(images[0], images[1])],
      ["φ(x) · φ(x′)", fr(above, 2)],
      ["Angle au sol", angle(p, q)],
      ["Noyau k(x, x′)", fr(below, 2)],
    ]);
    const products = `Là-haut, ${images.map(written).join(" · ")} = ${fr(above, 2)}. Sans quitter le sol, \
x · x′ + ‖x‖² ‖x′‖² = ${fr(inner(p, q), 2)} + ${fr(inner(p, p))} × ${fr(inner(q, q))} = ${fr(below, 2)}.`;
    status.show(products);
    report({ pair, images, kernel: below });
  }

  frame(
    root,
    {
      title: "Un produit scalaire, sans monter",
      help: "Tirez x ou x′, au sol. Au clavier, les flèches déplacent un point, et S passe à l’autre.",
      bet: OPPOSITE,
      reset() {
        pair = settings.pair;
        grab(1);
      },
      draw,
    },
    element("div", "lab-panels", space.node, ground.node),
    numbers.node,
    status.node,
  );
  numbers.node.classList.add("lab-four");
}
