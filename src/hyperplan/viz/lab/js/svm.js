// Le laboratoire de la SVM : on déplace les exemples, et la solution suit.
import { band } from "./band.js";
import {
  button,
  checkbox,
  choice,
  clamp,
  dials,
  element,
  fr,
  sentence,
  slider,
  sum,
} from "./controls.js";
import { Sheet, area, disc, label, line, marker, ticks } from "./drawing.js";
import { frame } from "./frame.js";
import { solveDual } from "./interior.js";
import { machine } from "./machine.js";
import { BETS } from "./svm-bets.js";

/** @import { Report } from "./controls.js" */
/** @import { Point } from "./drawing.js" */
/** @import { Machine, Problem } from "./machine.js" */
/**
 * @typedef {Omit<Problem, "C"> & {C: number | null, limits: number[], controls: string[],
 *   forces: boolean, springs: boolean, kkt: boolean, selected: number, max_examples: number,
 *   preset: string, test?: {X: Point[], y: number[]}}} Settings
 */

const PRICES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 100, 1000, Infinity];
const GAMMAS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256];
const KERNELS = { linear: "linéaire", poly: "quadratique", rbf: "gaussien" };
// En marge rigide, a ≤ 1/(2ρ²) : un multiplicateur n'atteint ce plafond que si ρ < 0,001.
const CEILING = 1e6;
const ON_MARGIN = 1e-3;

/** La solution, ou la phrase qui dit pourquoi il n'y en a pas. @param {Problem} problem */
function train(problem) {
  if (new Set(problem.y).size < 2) {
    return "Il faut au moins un exemple de chaque classe : ajoutez-en un.";
  }
  const a = solveDual({ ...problem, C: Math.min(problem.C, CEILING) });
  if (a.every((value) => value < CEILING)) return machine(problem, a);
  return `Avec ce noyau, ces exemples ne sont pas séparables, ou seulement par une marge inférieure \
à 0,001 : il n’y a pas de bande vide à montrer.`;
}

/** @param {number} signed le score signé y f(x) */
function regime(signed) {
  if (Math.abs(signed - 1) <= ON_MARGIN) return "sur la marge";
  if (signed > 1) return "au-delà de la marge";
  return signed > 0 ? "dans la marge" : "mal classé";
}

/** La direction, à l'écran, où le score croît le plus. @param {Machine} svm @param {Point} x */
function uphill({ score }, [x1, x2]) {
  const u = score([x1 + 1e-3, x2]) - score([x1 - 1e-3, x2]);
  const v = score([x1, x2 - 1e-3]) - score([x1, x2 + 1e-3]);
  const length = Math.hypot(u, v) || 1;
  return [u / length, v / length];
}

/**
 * Les coordonnées (le long, en travers) d'un trait qui part de `origin` dans une direction.
 * @param {Point} origin @param {Point} direction @param {number} sign
 */
const along =
  ([u, v], [du, dv], sign) =>
  (/** @type {number} */ t, across = 0) => [
    u + sign * t * du - across * dv,
    v + sign * t * dv + across * du,
  ];

/** Chaque vecteur de support pousse la bande. @param {Sheet} sheet @param {Problem} problem @param {Machine} svm */
function forces(sheet, { X, y }, svm) {
  const few = svm.support.length <= 6;
  const unit = (sheet.width * (few ? 0.14 : 0.06)) / Math.max(...svm.a);
  return svm.support.map((i) => {
    const at = along(sheet.at(X[i]), uphill(svm, X[i]), -y[i]);
    const tip = 10 + unit * svm.a[i];
    const head = area("green", at(tip + 6), at(tip - 2, 4.5), at(tip - 2, -4.5));
    const [u, v] = at(24, 24);
    const value = few ? label("halo", [u, v + 4], fr(svm.a[i], 3)) : "";
    return line("green thick", at(10), at(tip)) + head + value;
  });
}

/** Un ressort de longueur ξ/‖w‖ par exemple en faute. @param {Sheet} sheet @param {Problem} problem @param {Machine} svm */
function springs(sheet, { X, y }, svm) {
  const pixels = sheet.at([1, 0])[0] - sheet.at([0, 0])[0];
  return svm.support.map((i) => {
    const length = Math.min((pixels * svm.slacks[i]) / Math.sqrt(svm.norm2), 2 * sheet.width);
    if (!(length > 1)) return "";
    const at = along(sheet.at(X[i]), uphill(svm, X[i]), y[i]);
    const turns = Math.floor(length / 5);
    const coil = Array.from({ length: turns }, (_, n) =>
      at(((n + 0.5) * length) / turns, n % 2 ? 2 : -2),
    );
    return line("orange", at(0), ...coil, at(length));
  });
}

/**
 * Les conditions KKT en une image : chaque exemple doit se trouver sur l'escalier.
 * @param {Sheet} sheet @param {Problem} problem @param {Machine | null} svm @param {number} selected
 */
function drawStairs(sheet, { y, C }, svm, selected) {
  const top = Number.isFinite(C) ? C : 1.15 * Math.max(...(svm?.a ?? [1]));
  sheet.fit([-1.5, 3.5, 0, top], 185);
  const corners = [
    [-1.5, top],
    [1, top],
    [1, 0],
    [3.5, 0],
  ].slice(Number.isFinite(C) ? 0 : 1);
  const places = svm?.a.map((a, i) => sheet.at([clamp(svm.signed[i], -1.5, 3.5), a])) ?? [];
  sheet.draw(
    sheet.axes("score signé y f(x)", [-1, 0, 1, 2, 3], "multiplicateur a", ticks(0, top, 4)),
    line("stairs", ...corners.map((corner) => sheet.at(corner))),
    places.map((place, i) => marker(y[i], place, 4)),
    places[selected] ? disc("chosen", places[selected], 9) : "",
  );
}

/** @param {Problem} problem @param {Machine} svm @param {number} i */
function describe({ C, y }, svm, i) {
  if (i < 0) return "Saisissez un exemple et déplacez-le. Les vecteurs de support sont entourés.";
  const a = svm.a[i] === C ? `C = ${fr(C)}` : fr(svm.a[i]);
  const slack = Number.isFinite(C) ? ` ; ressort ξ = ${fr(svm.slacks[i], 2)}` : "";
  return `Cet exemple ${y[i] > 0 ? "positif" : "négatif"} est ${regime(svm.signed[i])} : \
y f(x) = ${fr(svm.signed[i], 2)} ; multiplicateur a = ${a}${slack}.`;
}

/** @param {Settings} settings @param {Problem} problem @param {Machine | null} svm */
function readings({ controls, test }, problem, svm) {
  const errors = (
    /** @type {Machine} */ { score },
    /** @type {{X: Point[], y: number[]}} */ { X, y },
  ) => X.filter((x, i) => score(x) > 0 !== y[i] > 0).length;
  /** @type {[string, (svm: Machine) => string][]} */
  const rows = [
    ["Marge", ({ norm2 }) => fr(norm2 > 1e-9 ? norm2 ** -0.5 : Infinity, 3)],
    ["Vecteurs de support", ({ support }) => `${support.length} sur ${problem.y.length}`],
    ["Erreurs", (model) => String(errors(model, problem))],
  ];
  if (controls.includes("C")) rows.push(["Somme des ressorts", ({ slacks }) => fr(sum(slacks), 2)]);
  if (test)
    rows.push([
      "Erreur de test",
      (model) => `${fr((100 * errors(model, test)) / test.y.length, 1)}\u00a0%`,
    ]);
  return rows.map(
    ([name, read]) => /** @type {[string, string]} */ ([name, svm ? read(svm) : "—"]),
  );
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  const initial = () => ({ ...structuredClone(settings), C: settings.C ?? Infinity, brush: 1 });
  let state = initial();
  /** @type {Machine | string} */
  let result = "";
  let pending = 0;

  /** Plusieurs gestes entre deux images ne coûtent qu'un calcul. */
  function change(changes = {}) {
    Object.assign(state, changes);
    pending ||= requestAnimationFrame(() => {
      [pending, result] = [0, train(state)];
      draw();
    });
  }
  /** @param {(i: number) => void} action */
  const onSelected = (action) => () => {
    if (state.selected >= 0) action(state.selected);
    change();
  };
  const flip = onSelected((i) => (state.y[i] *= -1));
  const remove = onSelected((i) => {
    for (const list of [state.X, state.y]) list.splice(i, 1);
    state.selected = -1;
  });
  function prune() {
    if (typeof result === "string") return;
    const { support } = result;
    change({ X: support.map((i) => state.X[i]), y: support.map((i) => state.y[i]), selected: -1 });
  }
  /** @param {Point} pixel */
  function add(pixel) {
    if (state.y.length >= settings.max_examples) {
      return status.show(
        `Ce laboratoire admet ${settings.max_examples} exemples : retirez-en un.`,
        "bad",
      );
    }
    state.X.push(plane.under(pixel));
    change({ selected: state.y.push(state.brush) - 1 });
  }
  /** @param {number} du @param {number} dv */
  const nudge = (du, dv) => () => {
    if (state.selected < 0) return browse(1)();
    const [u, v] = plane.at(state.X[state.selected]);
    state.X[state.selected] = plane.under([
      u + (du * plane.width) / 120,
      v + (dv * plane.width) / 120,
    ]);
    change();
  };
  /** @param {number} shift */
  const browse = (shift) => () => {
    const m = state.y.length;
    change({ selected: m ? (Math.max(state.selected + shift, -1) + m) % m : -1 });
  };

  const plane = new Sheet(
    "Le plan des exemples. Les touches sont décrites à la fin du laboratoire.",
  );
  plane.handle({
    find([u, v], reach) {
      const distances = state.X.map((x) => plane.at(x)).map(([p, q]) => Math.hypot(p - u, q - v));
      return distances.indexOf(Math.min(reach, ...distances));
    },
    grab: (selected) => change({ selected }),
    move: (pixel) => onSelected((i) => (state.X[i] = plane.under(pixel)))(),
    tap: add,
    keys: {
      ArrowLeft: nudge(-1, 0),
      ArrowRight: nudge(1, 0),
      ArrowUp: nudge(0, -1),
      ArrowDown: nudge(0, 1),
      s: browse(1),
      p: browse(-1),
      a: () => add([plane.width / 2, plane.height / 2]),
      " ": flip,
      Delete: remove,
      Backspace: remove,
    },
  });
  plane.node.classList.add("lab-plane");
  const stairs = new Sheet(
    "Le multiplicateur de chaque exemple selon son score signé.",
    [26, 8, 38, 42],
  );
  stairs.node.classList.add("lab-later");
  const [status, numbers, census] = [sentence(), dials(), element("p", "lab-note")];
  const controls = {
    kernel: choice("Noyau", KERNELS, (kernel) => change({ kernel })),
    C: slider("C", PRICES, (C) => change({ C })),
    gamma: slider("γ", GAMMAS, (gamma) => change({ gamma })),
  };
  const brush = choice("Ajouter", { 1: "● +1", "-1": "▲ −1" }, (y) => change({ brush: Number(y) }));
  const edits = [button("Changer de classe", flip), button("Retirer", remove)];
  const arrows = checkbox("Forces", (shown) => change({ forces: shown }));
  const coils = checkbox("Ressorts", (shown) => change({ springs: shown }));

  function draw() {
    if (pending) return;
    const { X, y, kernel, gamma, C, selected } = state;
    const svm = typeof result === "string" ? null : result;
    plane.fit(settings.limits);
    const size = clamp(plane.width / (40 + 0.6 * y.length), 4, 6);
    plane.draw(
      svm ? band(plane, svm.score) : "",
      svm && state.springs && kernel === "linear" ? springs(plane, state, svm) : "",
      svm?.support.map((i) => disc("ring", plane.at(X[i]), size + 4)) ?? "",
      svm && state.forces ? forces(plane, state, svm) : "",
      selected < 0 ? "" : disc("chosen", plane.at(X[selected]), size + 8),
      X.map((x, i) => marker(y[i], plane.at(x), size)),
    );
    const regimes = svm?.signed.map(regime) ?? [];
    if (settings.kkt) drawStairs(stairs, state, svm, selected);
    census.textContent = [2, 1, 0.5, 0]
      .map(regime)
      .map((name) => `${name}\u00a0:\u00a0${regimes.filter((other) => other === name).length}`)
      .join(" · ");
    numbers.show(readings(settings, state, svm));
    status.show(svm ? describe(state, svm, selected) : String(result), svm ? "" : "bad");
    controls.kernel.show(kernel);
    controls.C.show(C);
    controls.gamma.show(gamma);
    controls.gamma.input.disabled = kernel !== "rbf";
    brush.show(String(state.brush));
    for (const edit of edits) edit.disabled = selected < 0;
    arrows.input.checked = state.forces;
    Object.assign(coils.input, { checked: state.springs, disabled: kernel !== "linear" });
    report({
      X,
      y,
      kernel,
      gamma,
      C: Number.isFinite(C) ? C : null,
      a: svm?.a,
      b: svm?.b,
      regimes,
    });
  }

  const offered = Object.entries(controls).filter(([name]) => settings.controls.includes(name));
  const tools = element("div", "lab-row", brush.node, element("div", "lab-choice", ...edits));
  if (settings.preset === "accueil") tools.append(button("Ne garder que les entourés", prune));
  const views = settings.controls.includes("C") ? [arrows.node, coils.node] : [arrows.node];
  frame(
    root,
    {
      title: "La machine à vecteurs de support",
      help: `Un clic dans le vide ajoute un exemple. Au clavier, dans le plan\u00a0: S et P choisissent l’exemple \
suivant ou précédent, les flèches le déplacent, Espace change sa classe, Suppr le retire, A en ajoute un.`,
      bet: BETS[settings.preset],
      reset: () => change((state = initial())),
      draw,
    },
    element("div", "lab-row", ...offered.map(([, control]) => control.node)),
    element(
      "div",
      "lab-panels",
      element("div", "", plane.node, tools, status.node),
      element(
        "div",
        "",
        numbers.node,
        ...(settings.kkt ? [stairs.node, census] : []),
        element("div", "lab-row", ...views),
      ),
    ),
  );
  root.classList.toggle("lab-wide", !settings.kkt);
}
