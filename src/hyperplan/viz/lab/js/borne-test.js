// Le laboratoire de la borne sur l'ensemble test : les bornes s'empilent contre le vrai risque.
import { binomial, tailBound } from "./bounds.js";
import {
  button,
  checkbox,
  dials,
  element,
  fr,
  frAbove,
  sentence,
  slider,
  sum,
} from "./controls.js";
import { Sheet, box, disc, label, line, ticks } from "./drawing.js";
import { frame } from "./frame.js";

/** @import { Report } from "./controls.js" */
/** @typedef {{risk: number, n: number, delta: number, N: number, union: boolean, luck: number[], choose: boolean, preset: string}} Settings */

const MAX_DRAWS = 20000;
const RECENT = 10; // tirages dessinés un par un

/** @type {Record<string, import("./frame.js").Bet>} */
const BETS = {
  couverture: {
    question:
      "Quelques bornes sont fausses. Avec des ensembles test dix fois plus grands, leur part sera…",
    choices: [
      [
        "Dix fois moindre",
        "La borne se rapproche du taux observé à mesure qu’il se précise : elle dépense tout ce qu’elle gagne.",
      ],
      [
        "Environ trois fois moindre",
        "C’est la largeur de la pile qui est divisée par √10, non la part qui dépasse à gauche.",
      ],
      [
        "À peu près la même",
        "Elle reste un peu sous δ. Les exemples achètent de la précision ; la confiance, c’est vous qui la fixez.",
      ],
    ],
    right: 2,
    task: "Tirez quelques milliers de tests, puis faites passer n de 100 à 1\u00a0000.",
  },
  meilleur: {
    question:
      "On publie la borne à 95 % du meilleur de N candidats. À partir de quel N la garantie est-elle rompue ?",
    choices: [
      [
        "2",
        "Un seul candidat dépense déjà presque tout δ. Avec deux, 8,7 % des bornes sont fausses.",
      ],
      ["20, soit 1/δ", "Avec vingt candidats, la borne est déjà fausse plus d’une fois sur deux."],
      [
        "100, soit n",
        "La taille du test ne protège pas : chaque candidat a sa chance d’être flatté, quel que soit n.",
      ],
      [
        "Jamais : aucun n’a appris sur le test",
        "Choisir, c’est déjà apprendre : le gagnant dépend de l’ensemble test.",
      ],
    ],
    right: 0,
    task: "Augmentez N. Cochez ensuite la case qui remplace δ par δ/N.",
  },
};

/**
 * La loi du nombre d'erreurs du meilleur de N classificateurs indépendants, et la borne de chacun
 * de ces nombres, calculée à la demande.
 * @param {Settings} settings
 */
function experiment({ risk, n, delta, N, union }) {
  const level = union ? delta / N : delta;
  let tail = 0;
  const tails = binomial(n, risk).map((mass) => Math.min(1, (tail += mass)));
  const best = tails.map((F) => 1 - (1 - F) ** N);
  /** @type {number[]} */
  const known = [];
  return {
    errors: (/** @type {number} */ luck) => best.findIndex((F, k) => F >= luck || k === n),
    bound: (/** @type {number} */ k) => (known[k] ??= tailBound(k, n, level)),
    // La borne est fausse exactement quand k est « trompeur » : F(k, n, R) < δ.
    failure: best.findLast((_, k) => tails[k] < level) ?? 0,
  };
}

/**
 * En haut, les derniers tirages, du taux observé à la borne ; en bas, la pile de toutes les bornes.
 * @param {Sheet} sheet @param {Settings} settings @param {number[]} counts @param {number[]} limits
 */
function drawPile(sheet, { risk, n }, counts, limits) {
  const right = Math.min(1, Math.max(2.5 * risk, 1.05 * Math.max(...limits, 0)));
  /** @type {Map<number, number>} */
  const pile = new Map();
  for (const limit of limits) pile.set(limit, (pile.get(limit) ?? 0) + 1);
  const top = Math.max(5, ...pile.values());
  sheet.fit([0, right, 0, top], 330);
  const tone = (/** @type {boolean} */ holds) => (holds ? "green" : "orange");
  const half = Math.min(0.35 / n, right / 100);
  const bars = [...pile].map(([limit, height]) =>
    box(tone(limit >= risk), sheet.at([limit - half, 0]), sheet.at([limit + half, height])),
  );
  const u = (/** @type {number} */ r) => sheet.at([r, 0])[0];
  const recent = counts
    .slice(-RECENT)
    .toReversed()
    .map((k, age) => {
      const [limit, v] = [limits[limits.length - 1 - age], 44 + 10 * age];
      const [from, to, kind] = [[u(k / n), v], [u(limit), v], tone(limit >= risk)];
      const end = limit >= risk ? disc(kind, to, 3.5) : label(`${kind} cross`, [to[0], v + 5], "×");
      return `<g opacity="${1 - 0.06 * age}">${line(age ? kind : `${kind} thick`, from, to)}${disc("blue", from, 2.5)}${end}</g>`;
    });
  sheet.draw(
    sheet.axes(
      "risque",
      ticks(0, right, 6),
      "derniers tirages : de k/n à la borne",
      ticks(0, top, 4),
    ),
    label("muted start", [0, 156], "pile des bornes"),
    bars,
    recent,
    line("thick", [u(risk), 34], sheet.at([risk, 0])),
    label("halo", [u(risk), 30], "vrai risque"),
  );
}

/** @param {HTMLElement} root @param {Settings} settings @param {Report} report */
export function mount(root, settings, report) {
  let state = settings;
  let trial = experiment(state);

  /** Chaque tirage garde sa chance, un nombre entre 0 et 1, quand les réglages changent. */
  function change(changes = {}) {
    state = { ...state, ...changes };
    trial = experiment(state);
    draw();
  }
  const more = (/** @type {number} */ length) => () =>
    change({ luck: [...state.luck, ...Array.from({ length }, Math.random)].slice(-MAX_DRAWS) });
  const sliders = {
    n: slider("Taille n", [10, 20, 50, 100, 200, 500, 1000], (n) => change({ n })),
    delta: slider("δ", [0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5], (delta) => change({ delta })),
    risk: slider("Vrai risque", [0.02, 0.05, 0.1, 0.13, 0.2, 0.3, 0.4, 0.5], (risk) =>
      change({ risk }),
    ),
    N: slider("Meilleur de N", [1, 2, 5, 10, 20, 50, 100, 200], (N) => change({ N })),
  };
  const union = checkbox("Payer ce choix : δ/N", (checked) => change({ union: checked }));
  const sheet = new Sheet(
    "Les bornes obtenues, de part et d’autre du vrai risque.",
    [168, 12, 38, 38],
  );
  const [status, numbers] = [sentence(), dials()];

  function draw() {
    const { risk, n, delta, N } = state;
    const counts = state.luck.map(trial.errors);
    const limits = counts.map(trial.bound);
    const wrong = sum(limits.map((limit) => Number(limit < risk)));
    const percent = (/** @type {number} */ share) => `${fr(100 * share, 1)}\u00a0%`;
    const broken = trial.failure > delta;
    drawPile(sheet, state, counts, limits);
    numbers.show([
      ["Tirages", String(counts.length)],
      ["Bornes fausses", `${wrong} (${percent(wrong / counts.length)})`, "orange"],
      ["Fausses à la longue", percent(trial.failure), broken ? "orange" : "green"],
      ["Promis : au plus", percent(delta)],
    ]);
    const [k, limit] = [counts[counts.length - 1], limits[limits.length - 1]];
    const last = `Dernier tirage : ${k} erreur${k > 1 ? "s" : ""} sur ${n}, d’où la borne ${frAbove(limit)}, qui est ${limit < risk ? "fausse" : "vraie"}.`;
    const verdict = ` La garantie est rompue : le meilleur des ${N} a été choisi en regardant l’ensemble test.`;
    status.show(broken ? last + verdict : last, broken ? "bad" : "");
    for (const key of /** @type {const} */ (["n", "delta", "risk", "N"]))
      sliders[key].show(state[key]);
    union.input.checked = state.union;
    report({ risk, n, delta, N, union: state.union, errors: counts, bounds: limits });
  }

  const buttons = [
    button("Tirer un test", more(1), "lab-main"),
    button("100 tests", more(100)),
    button("1\u00a0000 tests", more(1000)),
  ];
  const knobs = [
    sliders.n,
    sliders.delta,
    sliders.risk,
    ...(settings.choose ? [sliders.N, union] : []),
  ];
  frame(
    root,
    {
      title: "La borne sur l’ensemble test",
      help: `Les ensembles test sont simulés. Une borne est fausse quand elle tombe à gauche du vrai risque, que l’on \
ne connaît jamais en pratique.${settings.choose ? " Les N classificateurs ont le même vrai risque et se trompent indépendamment." : ""}`,
      bet: BETS[settings.preset],
      reset: () => change(settings),
      draw,
    },
    element("div", "lab-row", ...buttons),
    element(
      "div",
      "lab-panels",
      sheet.node,
      element("div", "lab-stack", ...knobs.map(({ node }) => node), numbers.node),
    ),
    status.node,
  );
}
