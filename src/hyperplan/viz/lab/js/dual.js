// Le laboratoire du dual : on règle les multiplicateurs à la main, ou l'on fait avancer SMO.
import { band } from "./band.js";
import { button, choice, clamp, dials, element, fr, sentence, slider, sum } from "./controls.js";
import { Sheet, area, box, disc, label, line, marker, ticks } from "./drawing.js";
import { frame } from "./frame.js";
import { kernelOf, machine } from "./machine.js";

/** @import { Report } from "./controls.js" */
/** @import { Machine, Problem } from "./machine.js" */
/** @typedef {Omit<Problem, "C"> & {C: number | null, a: number[], limits: number[], ceiling: number, preset: string}} Settings */

const TOLERANCE = 1e-3; // sur l'écart KKT, comme dans la bibliothèque
const MAX_STEPS = 2000;
const MULTIPLIERS = Array.from({ length: 81 }, (_, n) => n / 100);
const RULES = { first: "violation maximale", second: "second ordre" };

/** @type {Record<string, import("./frame.js").Bet>} */
const BETS = {
  main: {
    question: "Au meilleur réglage, quels exemples auront un multiplicateur non nul ?",
    choices: [
      [
        "Les six",
        "Un exemple qui respecte sa contrainte sans qu’on l’y force n’a pas besoin de tarif.",
      ],
      [
        "2 et 4, les plus proches",
        "À eux seuls, ils inclinent la bande, et l’exemple 1 s’y retrouve : il faut le tarifer aussi.",
      ],
      [
        "1, 2 et 4",
        "Ce sont les trois qui touchent la plus large bande. Ils portent 0,2, 0,3 et 0,5.",
      ],
      [
        "3, 5 et 6, les plus sûrs",
        "Le tarif va aux contraintes qui gênent, non aux exemples faciles.",
      ],
    ],
    right: 2,
    task: "Réglez les multiplicateurs jusqu’à ce que le dual rejoigne le primal.",
  },
  smo: {
    question: "Chaque pas de SMO fait monter le dual. Que fait le primal ?",
    choices: [
      [
        "Il descend à chaque pas",
        "SMO ne regarde que le dual : un pas peut déplacer la frontière et tendre d’autres ressorts.",
      ],
      [
        "Il remonte parfois",
        "Rien ne le force à descendre. Il reste au-dessus du dual, et ne le rejoint qu’à la fin.",
      ],
      [
        "Il passe parfois sous le dual",
        "La dualité faible l’interdit, que l’on soit à l’optimum ou non.",
      ],
    ],
    right: 1,
    task: "Avancez pas à pas, et suivez les deux courbes.",
  },
};

/** Le plus petit score signé des positifs, puis des négatifs. @param {number[]} y @param {number[]} signed */
const closest = (y, signed) =>
  [1, -1].map((side) => Math.min(...signed.filter((_, i) => y[i] === side)));

/**
 * Les deux objectifs. En marge rigide, le primal est celui de la plus large bande vide de même
 * direction que w ; il est infini si aucune droite de cette direction ne sépare.
 * @param {Problem} problem @param {Machine} svm
 */
function objectives({ y, C }, { a, norm2, slacks, signed }) {
  const dual = sum(a) - norm2 / 2;
  if (Number.isFinite(C)) return { dual, primal: norm2 / 2 + C * sum(slacks) };
  const width = sum(closest(y, signed));
  return { dual, primal: width > 1e-12 ? (2 * norm2) / width ** 2 : Infinity };
}

/**
 * La bande que mesure le primal de la marge rigide, et sa marge ; sans bande vide, sa direction.
 * @param {Sheet} sheet @param {number[]} y @param {Machine} svm
 */
function emptyBand(sheet, y, { score, signed, norm2 }) {
  const [high, low] = closest(y, signed);
  const [middle, half] = [(high - low) / 2, (high + low) / 2];
  const origin = score([0, 0]);
  const w = [score([1, 0]) - origin, score([0, 1]) - origin];
  if (norm2 < 1e-12) return "";
  const at = (/** @type {number} */ level, along = 0) =>
    sheet.at(
      w.map((value, n) => (value * (middle + level - origin) + along * [-w[1], w[0]][n]) / norm2),
    );
  if (half <= 1e-12)
    return line("muted dashed", at(0, -9 * Math.sqrt(norm2)), at(0, 9 * Math.sqrt(norm2)));
  const [foot, tip] = [at(0), at(half)];
  return [
    band(sheet, (x) => (score(x) - middle) / half),
    line("purple thick", foot, tip) + disc("purple", foot, 2.5) + disc("purple", tip, 2.5),
    label(
      "purple start halo",
      [tip[0] + 8, tip[1] + 4],
      `marge ρ = ${fr(half / Math.sqrt(norm2), 3)}`,
    ),
  ];
}

/**
 * La paire que choisit SMO, et les multiplicateurs après son pas (chapitre 15).
 * @param {Problem} problem @param {Machine} svm @param {string} rule
 */
function smoStep(problem, { a, r, rising, falling, rMax, rMin }, rule) {
  if (rMax - rMin <= TOLERANCE) return null;
  const { X, y, C } = problem;
  const k = kernelOf(problem);
  const [i] = rising.filter((n) => r[n] === rMax);
  const eta = (/** @type {number} */ n) => k(X[i], X[i]) + k(X[n], X[n]) - 2 * k(X[i], X[n]);
  const gain = (/** @type {number} */ n) =>
    rule === "first" ? rMax - r[n] : (rMax - r[n]) ** 2 / eta(n);
  const j = falling
    .filter((n) => r[n] < rMax)
    .reduce((best, n) => (gain(n) > gain(best) ? n : best));
  const t = Math.min(
    (r[i] - r[j]) / eta(j),
    y[i] > 0 ? C - a[i] : a[i],
    y[j] > 0 ? a[j] : C - a[j],
  );
  const next = a.map((value, n) => value + (n === i ? y[i] * t : n === j ? -y[j] * t : 0));
  return {
    pair: [i, j],
    next: next.map((value) => (value < 1e-12 ? 0 : value > C - 1e-12 ? C : value)),
  };
}

/**
 * Donne une valeur à a[i] ; l'autre classe suit en proportion, pour garder Σ a y = 0.
 * @param {number[]} a @param {number[]} y @param {number} i @param {number} value
 */
function rebalance(a, y, i, value) {
  const wanted = value + sum(a.filter((_, n) => n !== i && y[n] === y[i]));
  const others = a.filter((_, n) => y[n] !== y[i]);
  const share = (/** @type {number} */ old) =>
    sum(others) > 0 ? old / sum(others) : 1 / others.length;
  return a.map((old, n) => (n === i ? value : y[n] === y[i] ? old : wanted * share(old)));
}

/** @param {Sheet} sheet @param {{dual: number, primal: number}[]} history @param {number} ceiling */
function drawHistory(sheet, history, ceiling) {
  const span = Math.max(8, history.length - 1);
  sheet.fit([0, span, 0, ceiling], 185);
  const curve = (/** @type {"dual" | "primal"} */ key) =>
    history.map((values, n) => sheet.at([n, clamp(values[key], 0, ceiling)]));
  const [primal, dual] = [curve("primal"), curve("dual")];
  const [top, bottom] = [primal[primal.length - 1], dual[dual.length - 1]];
  sheet.draw(
    sheet.axes("pas", ticks(0, span, 5), "objectifs", ticks(0, ceiling, 4)),
    area("gap", ...primal, ...dual.toReversed()),
    line("dashed", top, bottom),
    line("purple thick", ...primal) + disc("purple", top, 4),
    line("green thick", ...dual) + disc("green", bottom, 4),
    label("purple start halo", [top[0] + 7, top[1] - 3], "primal"),
    label("green start halo", [bottom[0] + 7, bottom[1] + 10], "dual"),
  );
}

/** Les résidus, rangés selon le sens où l'exemple peut bouger. @param {Sheet} sheet @param {number[]} y @param {Machine} svm @param {number[]} pair */
function drawResiduals(sheet, y, { r, rising, falling, rMax, rMin, b }, pair) {
  const reach = Math.max(2, Math.ceil(Math.max(...r.map(Math.abs))));
  sheet.fit([-0.5, 2.5, -reach, reach], 185);
  const places = r.map((value, i) => {
    const column = 1 + Number(falling.includes(i)) - Number(rising.includes(i));
    return sheet.at([column + 0.7 * (i / (y.length - 1) - 0.5), value]);
  });
  const names = ["peut monter", "libre", "peut descendre"];
  sheet.draw(
    sheet.axes("", [], "résidus r, et biais b en tireté", ticks(-reach, reach, 4)),
    box("gap", sheet.at([-0.5, rMax]), sheet.at([2.5, rMin])),
    line("dashed", sheet.at([-0.5, b]), sheet.at([2.5, b])),
    names.map((name, n) => label("muted", [sheet.at([n, 0])[0], sheet.height - 6], name)),
    pair.map((i) => disc("chosen", places[i], 9)),
    places.map((place, i) => marker(y[i], place, 4)),
  );
}

/** @param {{dual: number, primal: number}} values @param {boolean} finished @param {number} steps */
function comment({ dual, primal }, finished, steps) {
  if (finished)
    return `L’optimum est atteint, à la tolérance près, en ${steps} pas : les conditions KKT sont remplies.`;
  if (primal === Infinity)
    return "Aucune droite de cette direction ne sépare les classes : rien ne majore l’optimum.";
  return `Sans le connaître, vous savez déjà que l’optimum est entre ${fr(dual, 3)} et ${fr(primal, 3)}.`;
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  const problem = { ...settings, C: settings.C ?? Infinity };
  const { X, y } = problem;
  const byHand = settings.C === null;
  let path = [machine(problem, settings.a)];
  let [rule, held] = ["second", -1];
  const current = () => path[path.length - 1];

  function advance(count = 1) {
    for (let n = 0; n < count; n++) {
      const step = smoStep(problem, current(), rule);
      if (!step) break;
      path.push(machine(problem, step.next));
    }
    rewind(path.length);
  }
  /** Ne garde que les premiers états. @param {number} length */
  function rewind(length) {
    [path, held] = [path.slice(0, Math.max(1, length)), -1];
    draw();
  }
  const sliders = (byHand ? y : []).map((side, i) => {
    const name = `${side > 0 ? "●" : "▲"} a${String.fromCodePoint(0x2081 + i)}`;
    const control = slider(name, MULTIPLIERS, (value) => {
      // Tant qu'on tient le même curseur, c'est le même pas qui se corrige.
      if (held === i) path.pop();
      path.push(machine(problem, rebalance(current().a, y, i, value)));
      held = i;
      draw();
    });
    control.node.classList.add(side > 0 ? "blue" : "orange");
    return control;
  });
  const plane = new Sheet("Les exemples, et la bande que donnent les multiplicateurs.");
  plane.node.classList.add("lab-plane");
  const curves = new Sheet("Les objectifs du primal et du dual, pas après pas.", [26, 48, 38, 32]);
  const residuals = new Sheet("Le résidu de chaque exemple.", [26, 4, 24, 24]);
  curves.node.classList.toggle("lab-later", !byHand);
  const [status, numbers] = [sentence(), dials()];
  const rules = choice("Paire", RULES, (key) => {
    rule = key;
    draw();
  });
  const buttons = [
    button("Un pas de SMO", () => advance(), "lab-main"),
    button("Jusqu’au bout", () => advance(MAX_STEPS)),
    button("Revenir", () => rewind(path.length - 1)),
  ];

  function draw() {
    const svm = current();
    const history = path.map((state) => objectives(problem, state));
    const { dual, primal } = history[history.length - 1];
    const step = smoStep(problem, svm, rule);
    const pair = byHand || !step ? [] : step.pair;
    plane.fit(settings.limits);
    const places = X.map((x) => plane.at(x));
    const largest = byHand ? 0.5 : problem.C;
    plane.draw(
      byHand ? emptyBand(plane, y, svm) : band(plane, svm.score),
      svm.support.map((i) =>
        disc("ring", places[i], 8 + (byHand ? 12 : 6) * Math.sqrt(svm.a[i] / largest)),
      ),
      pair.map((i) => disc("chosen", places[i], 13)),
      places.map((place, i) => marker(y[i], place, byHand ? 6 : 5)),
      sliders.map((_, i) =>
        label("halo", [places[i][0] + 26 * y[i], places[i][1] + 4], String(i + 1)),
      ),
    );
    drawHistory(curves, history, settings.ceiling);
    if (!byHand) drawResiduals(residuals, y, svm, pair);
    sliders.forEach((control, i) => control.show(svm.a[i], fr(svm.a[i], 3)));
    numbers.show([
      [byHand ? "Primal, 1/(2ρ²)" : "Primal", fr(primal, 3), "purple"],
      ["Dual", fr(dual, 3), "green"],
      ["Saut de dualité", fr(primal - dual, 3)],
      byHand
        ? ["Σ aᵢ yᵢ", fr(sum(svm.a.map((a, i) => a * y[i])), 3)]
        : ["Écart KKT Δ", fr(svm.rMax - svm.rMin, 3)],
    ]);
    status.show(comment({ dual, primal }, !step, path.length - 1), step ? "" : "good");
    rules.show(rule);
    report({ a: svm.a, b: svm.b, steps: path.length - 1 });
  }

  const help = byHand
    ? "Quand vous réglez un multiplicateur, ceux de l’autre classe suivent en proportion, pour que la somme des aᵢ\u00a0yᵢ reste nulle. Un cercle grandit avec son multiplicateur. La bande est la plus large qui soit vide et perpendiculaire à w."
    : "La prochaine paire est surlignée. La bande jaune des résidus a pour hauteur l’écart KKT. Un cercle grandit avec son multiplicateur.";
  const below = byHand
    ? element("div", "lab-columns", ...sliders.map(({ node }) => node))
    : residuals.node;
  frame(
    root,
    {
      title: byHand ? "Le dual à la main" : "SMO pas à pas",
      help,
      bet: BETS[settings.preset],
      reset: () => rewind(1),
      draw,
    },
    element("div", "lab-row", ...buttons, ...(byHand ? [] : [rules.node])),
    element(
      "div",
      "lab-panels",
      element("div", "", plane.node, below),
      element("div", "", numbers.node, curves.node),
    ),
    status.node,
  );
  root.classList.add(byHand ? "lab-dual" : "lab-smo"); // un diaporama le dispose à sa façon
}
