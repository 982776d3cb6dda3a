// Un seuil entre deux densités : le vrai risque est une aire, le risque empirique un décompte.
import { normalTail } from "./bounds.js";
import { button, clamp, dials, element, fr, sentence, slider, sum } from "./controls.js";
import { Sheet, area, disc, label, line, marker, ticks } from "./drawing.js";
import { frame } from "./frame.js";

/** @import { Report } from "./controls.js" */
/** @typedef {{x: number[], y: number[]}} Sample */
/** @typedef {{edible: number[], toxic: number[], threshold: number, sample?: Sample}} Settings */

const [SMALLEST, LARGEST] = [2, 15]; // les chapeaux que montre le dessin, en cm
const [LOWEST, HIGHEST] = [5, 11]; // la course du seuil
const PRIORS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
const SIZES = [15, 50, 200, 1000];

/** @type {import("./frame.js").Bet} */
const NEXT_ONE = {
  question: "Aucune erreur sur 15 champignons. Sur les suivants, ce seuil en fera environ…",
  choices: [
    ["1 sur 100", "Quinze réussites ne promettent pas tant : regardez l’aire bleue."],
    ["1 sur 10", "Les deux aires font 0,091 ; une cueillette sur quatre n’en montre rien."],
    ["1 sur 3", "Les aires colorées ne font pas le tiers de ce que couvrent les courbes."],
  ],
  right: 1,
  task: "Refaites la cueillette, agrandissez-la, et tirez le seuil.",
};

/** @type {import("./frame.js").Bet} */
const BEST_ONE = {
  question: "Où placer le seuil pour se tromper le moins souvent ?",
  choices: [
    ["À mi-chemin", "À 8 cm, le risque vaut 0,091 : les deux cloches sont inégales."],
    ["À aires d’erreur égales", "À 7,33 cm, le risque vaut 0,091 : c’est leur somme qui compte."],
    [
      "Au croisement des courbes",
      "De chaque côté de 7,66 cm, on parie sur la classe qui y domine : 0,085.",
    ],
  ],
  right: 2,
  task: "Cherchez le plus petit risque, puis changez la part des comestibles.",
};

/** @param {number} z */
const bell = (z) => Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);

/** @param {number} low @param {number} high */
const range = (low, high, steps = 120) =>
  Array.from({ length: steps + 1 }, (_, k) => low + ((high - low) * k) / steps);

/** Le point où `cost` est le plus petit. @param {number[]} places @param {(t: number) => number} cost */
function cheapest(places, cost) {
  const costs = places.map(cost);
  return places[costs.indexOf(Math.min(...costs))];
}

/** La forêt, quand une part `prior` de ses champignons est comestible. @param {Settings} settings @param {number} prior */
function forest({ edible: [mean, spread], toxic: [center, width] }, prior) {
  const plus = (/** @type {number} */ x) => (prior * bell((x - mean) / spread)) / spread;
  const minus = (/** @type {number} */ x) => ((1 - prior) * bell((x - center) / width)) / width;
  const errors = (/** @type {number} */ t) => [
    prior * normalTail((mean - t) / spread),
    (1 - prior) * normalTail((t - center) / width),
  ];
  const risk = (/** @type {number} */ t) => sum(errors(t));
  /** @param {number} m @returns {Sample} */
  function pick(m) {
    const y = Array.from({ length: m }, () => (Math.random() < prior ? 1 : -1));
    const normal = () =>
      Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
    return { x: y.map((s) => (s > 0 ? mean + spread * normal() : center + width * normal())), y };
  }
  const best = cheapest(range(LOWEST, HIGHEST, 600), risk);
  return { prior, plus, minus, errors, risk, pick, best, peak: minus(center) };
}

/** @typedef {ReturnType<typeof forest>} Forest */

/** @param {Sample} sample @param {number} t */
const mistakes = ({ x, y }, t) => x.filter((size, i) => size > t !== y[i] > 0).length;

/** @param {Sheet} sheet @param {Forest} world @param {number} t @param {Sample | undefined} sample */
function drawBells(sheet, { plus, minus, best, peak }, t, sample) {
  const top = Math.max(0.23, 1.12 * peak);
  sheet.fit(
    [SMALLEST, LARGEST, sample ? -0.26 * top : 0, top],
    sheet.node.clientWidth < 380 ? 215 : 245,
  );
  const curve = (/** @type {(x: number) => number} */ q, low = SMALLEST, high = LARGEST) =>
    range(low, high).map((x) => sheet.at([x, q(x)]));
  const ground = () => 0;
  const [[u, v], [, foot]] = [sheet.at([t, top]), sheet.at([t, sheet.limits[2]])];
  const picked = sample?.x.map((x, i) => {
    const [y, few] = [sample.y[i], sample.x.length <= 50];
    const row = (y > 0 ? 0.075 : 0.185) + (few ? 0 : 0.07 * (((i * 0.618) % 1) - 0.5));
    const place = sheet.at([clamp(x, SMALLEST, LARGEST), -row * top]);
    return (
      marker(y, place, few ? 4.5 : 2.2) + (few && x > t !== y > 0 ? disc("ring", place, 8) : "")
    );
  });
  const [left, right] = [sheet.at([4.9, minus(4.9)]), sheet.at([11.4, plus(11.4)])];
  sheet.draw(
    sheet.axes("diamètre du chapeau (cm)", [2, 4, 6, 8, 10, 12, 14], "", []),
    area("blue pale", ...curve(plus, SMALLEST, t), ...curve(ground, t, SMALLEST)),
    area("orange pale", ...curve(minus, t, LARGEST), ...curve(ground, LARGEST, t)),
    sample ? "" : area("avoidable lab-later", ...curve(plus, t, best), ...curve(minus, best, t)),
    line("axis", ...curve(ground)),
    line("orange thick dashed", ...curve(minus)),
    line("blue thick", ...curve(plus)),
    label("orange halo end", [left[0] - 4, left[1] - 4], "vénéneux"),
    label("blue halo start", [right[0], right[1] - 9], "comestibles"),
    picked ?? "",
    line("thick", [u, v - 12], [u, foot]),
    disc("knob", [u, v - 12], 8),
    label("end", [u - 14, v - 8], "← on jette"),
    label("start", [u + 14, v - 8], "on mange →"),
  );
}

/** @param {Sheet} sheet @param {Forest} world @param {number} t @param {Sample | undefined} sample */
function drawRisks(sheet, { risk }, t, sample) {
  const seen = (/** @type {number} */ s) => (sample ? mistakes(sample, s) / sample.x.length : 0);
  const places = range(LOWEST, HIGHEST, 240);
  const top = Math.max(0.5, ...places.map(risk), ...places.map(seen));
  sheet.fit([LOWEST, HIGHEST, 0, top], sheet.node.clientWidth > 280 ? 135 : 175);
  const trace = (/** @type {string} */ kind, /** @type {(t: number) => number} */ f) =>
    line(kind, ...places.map((s) => sheet.at([s, f(s)]))) + disc("knob", sheet.at([t, f(t)]), 4);
  const legend = sample ? "risques : vrai ━, observé ┅" : "risque";
  sheet.draw(
    sheet.axes("seuil (cm)", [6, 8, 10], legend, ticks(0, top, 3)),
    sample ? trace("muted thick dashed", seen) : "",
    `<g class="lab-later">${trace("thick", risk)}</g>`,
  );
}

/** @param {Forest} world @param {number} t @param {Sample} sample */
function tally({ risk }, t, sample) {
  const [k, m] = [mistakes(sample, t), sample.x.length];
  const seen = `À ${fr(t, 2)} cm, le seuil ${k ? `fait ${k} erreur${k > 1 ? "s" : ""}` : "ne fait aucune erreur"} \
sur les ${m} champignons cueillis.`;
  const gap = k / m - risk(t);
  const verdict =
    Math.abs(gap) < 0.01 ? "dit à peu près vrai" : gap < 0 ? "est optimiste" : "est pessimiste";
  return `${seen} Dans toute la forêt, il en fait ${fr(100 * risk(t), 1)} % : cette cueillette ${verdict}.`;
}

/** @param {Forest} world @param {number} t */
function advice({ errors, risk, best }, t) {
  const [thrown, eaten] = errors(t).map((share) => fr(1000 * share, 0));
  const edible = Number(thrown) > 1 ? "comestibles" : "comestible";
  const seen = `À ${fr(t, 2)} cm, sur 1 000 champignons, on jette ${thrown} ${edible} et l’on mange ${eaten} vénéneux.`;
  if (t === best)
    return `${seen} Les courbes se croisent sur le seuil : aucun autre ne fait mieux.`;
  const [side, kind] = t > best ? ["gauche", "comestibles"] : ["droite", "vénéneux"];
  return `${seen} Juste à sa ${side}, les ${kind} dominent : l’aire jaune, ${fr(risk(t) - risk(best), 3)}, est évitable.`;
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  let [world, t, sample] = [forest(settings, 0.5), settings.threshold, settings.sample];

  /** @param {number} threshold */
  function place(threshold) {
    t = clamp(Math.round(100 * threshold) / 100, LOWEST, HIGHEST);
    if (!sample && Math.abs(t - world.best) < 0.03) t = world.best;
    draw();
  }
  /** @param {number} m */
  function gather(m) {
    sample = world.pick(m);
    draw();
  }
  const bells = new Sheet(
    "Les deux densités et le seuil, que déplacent les flèches.",
    [24, 8, 38, 8],
  );
  bells.handle({
    find: ([u], reach) => (Math.abs(u - bells.at([t, 0])[0]) < 1.5 * reach ? 0 : -1),
    grab() {},
    move: (pixel) => place(bells.under(pixel)[0]),
    tap: (pixel) => place(bells.under(pixel)[0]),
    keys: { ArrowLeft: () => place(t - 0.05), ArrowRight: () => place(t + 0.05) },
  });
  const risks = new Sheet("Le risque de chaque seuil.", [22, 6, 36, 28]);
  const [status, numbers] = [sentence(), dials()];
  const size = slider("Champignons cueillis", SIZES, gather);
  const share = slider("Part des comestibles", PRIORS, (prior) => {
    world = forest(settings, prior);
    draw();
  });

  function draw() {
    const [thrown, eaten] = world.errors(t);
    const seen = sample && mistakes(sample, t) / sample.x.length;
    drawBells(bells, world, t, sample);
    drawRisks(risks, world, t, sample);
    numbers.show(
      seen === undefined
        ? [
            ["Risque", fr(thrown + eaten, 3)],
            ["Minimum", fr(world.risk(world.best), 3)],
          ]
        : [
            ["Observé", fr(seen, 3), "muted"],
            ["Vrai risque", fr(thrown + eaten, 3)],
          ],
    );
    if (sample) status.show(tally(world, t, sample));
    else status.show(advice(world, t), t === world.best ? "good" : "");
    size.show(sample?.x.length ?? 0);
    share.show(world.prior, `${fr(100 * world.prior)}\u00a0%`);
    report({ threshold: t, prior: world.prior, thrown, eaten, best: world.best, ...sample });
  }

  const again = button("Autre cueillette", () => gather(sample?.x.length ?? 0));
  frame(
    root,
    {
      title: sample ? "Un seuil, deux risques" : "Le meilleur seuil",
      help: "Tirez le seuil ; au clavier, ← et → le déplacent. Les champignons sont simulés.",
      bet: sample ? NEXT_ONE : BEST_ONE,
      reset() {
        [world, sample] = [forest(settings, 0.5), settings.sample];
        place(settings.threshold);
      },
      draw,
    },
    element(
      "div",
      "lab-panels",
      element("div", "", bells.node),
      element("div", "", numbers.node, risks.node),
    ),
    element("div", "lab-row", ...(sample ? [size.node, again] : [share.node])),
    status.node,
  );
}
