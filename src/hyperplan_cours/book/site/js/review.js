// La page « Réviser » : tire une question parmi les chapitres cochés, la corrige, tient le score.
{
  /** @typedef {{text: string, solution: string, answer: number | null, tolerance: number}} Part */
  /** @typedef {{text: string, right: boolean, why: string}} Choice */
  /** @typedef {{text: string, parts: Part[], choices: Choice[]}} Variant */
  /** @typedef {{title: string, variants: Variant[]}} Card */
  /** @typedef {{number: number, title: string, page: string, cards: Card[]}} Chapter */

  const globals = /** @type {any} */ (window);
  const bank = /** @type {Chapter[]} */ (globals.practiceBank);
  const KEY = "marges-et-garanties/reviser";

  const hasProblems = (/** @type {Chapter} */ { cards }) =>
    cards.some((card) => card.variants[0].parts.length);

  /** Par chapitre, [justes, tentées] ; par question, le nombre de fois où elle est sortie.
   * @type {{chosen: number[], scores: Record<number, number[]>, seen: Record<string, number>}} */
  let state = { chosen: [(bank.find(hasProblems) ?? bank[0])?.number], scores: {}, seen: {} };
  try {
    state = { ...state, ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    // Sans stockage (navigation privée), le score dure le temps de la visite.
  }

  /** @template {keyof HTMLElementTagNameMap} K
   * @param {Element} parent @param {K} tag @param {object} properties */
  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  const root = /** @type {HTMLElement} */ (document.querySelector(".practice"));
  root.replaceChildren();
  const picker = add(root, "fieldset");
  add(picker, "legend", { textContent: "Chapitres" });
  const sheet = add(root, "div", { className: "practice-card", tabIndex: -1 });
  const bar = add(root, "p", { className: "practice-bar" });
  add(bar, "button", { textContent: "Une autre question", onclick: () => (draw(), sheet.focus()) });
  const score = add(bar, "span", { className: "practice-score", role: "status" });
  add(bar, "button", {
    textContent: "Effacer le score",
    className: "quiet",
    onclick: () => ((state.scores = {}), save()),
  });

  const tallies = bank.map(({ number, title }) => {
    const label = add(picker, "label", { title });
    const onchange = () => {
      state.chosen = [...picker.querySelectorAll("input")]
        .filter((box) => box.checked)
        .map((box) => +box.value);
      draw();
    };
    const ariaLabel = `Chapitre ${number}, ${title}`;
    add(label, "input", {
      type: "checkbox",
      value: number,
      checked: state.chosen.includes(number),
      ariaLabel,
      onchange,
    });
    label.append(` ${number} `);
    return add(label, "small");
  });

  function save() {
    const [right, tried] = [0, 1].map((k) =>
      Object.values(state.scores).reduce((sum, pair) => sum + pair[k], 0),
    );
    score.textContent = `Score : ${right} sur ${tried}`;
    bank.forEach(
      ({ number }, k) => (tallies[k].textContent = state.scores[number]?.join("/") ?? ""),
    );
    try {
      localStorage.setItem(KEY, JSON.stringify(state));
    } catch {
      score.textContent += " (ce navigateur ne le garde pas)";
    }
  }

  /** @param {Chapter} chapter @param {boolean} right */
  function count(chapter, right) {
    const [before, tried] = state.scores[chapter.number] ?? [0, 0];
    state.scores[chapter.number] = [before + Number(right), tried + 1];
    save();
  }

  /** Lit « 0,75 », « −3/4 » ou « 75 % » ; NaN pour le reste. @param {string} text */
  function readNumber(text) {
    const clean = text
      .replace(/[−–]/g, "-")
      .replaceAll(",", ".")
      .replace(/(?<=\d)\s(?=\d{3}\b(?!\s*\/))/g, "");
    const match = /^\s*([-+]?)\s*(\d+\.?\d*|\.\d+)\s*(?:\/\s*(-?\d+\.?\d*)|(%))?\s*$/.exec(clean);
    return match ? Number(match[1] + match[2]) / (match[4] ? 100 : Number(match[3] ?? 1)) : NaN;
  }

  /** @param {Element} item @param {Part} part @param {Chapter} chapter */
  function showPart(item, { text, solution, answer, tolerance }, chapter) {
    add(item, "div", { innerHTML: text });
    const form = add(item, "form");
    const steps = add(item, "details", { className: "fold" });
    add(steps, "summary", {
      textContent: answer === null ? "Comparer à une réponse modèle" : "Voir les étapes",
    });
    add(steps, "div", { innerHTML: solution });
    if (answer === null) return;
    const input = add(form, "input", { ariaLabel: "Votre réponse", autocomplete: "off", size: 9 });
    add(form, "button", { textContent: "Vérifier" });
    const verdict = add(form, "span", { role: "status" });
    let counted = false; // seul compte un premier essai, fait sans avoir vu les étapes
    steps.ontoggle = () => (counted = true);
    form.onsubmit = (event) => {
      event.preventDefault();
      const value = readNumber(input.value);
      const right = Math.abs(value - answer) <= tolerance + 1e-9;
      verdict.className = right ? "right" : "wrong";
      if (!Number.isFinite(value)) {
        verdict.textContent = "Écrivez un nombre, comme 0,75 ou 3/4.";
        return;
      }
      verdict.textContent = right ? "✓ Juste." : "✗ Non. Réessayez, ou regardez les étapes.";
      if (!counted) count(chapter, right);
      counted = true;
      steps.open ||= right;
    };
  }

  /** @param {Choice[]} choices @param {Chapter} chapter */
  function showChoices(choices, chapter) {
    const quiz = add(sheet, "div", { className: "quiz" });
    let counted = false;
    for (const { text, right, why } of choices) {
      const choice = add(quiz, "details", { className: `fold ${right ? "right" : "wrong"}` });
      add(choice, "summary", { innerHTML: text });
      add(choice, "div", {
        innerHTML: why.replace("<p>", `<p><b>${right ? "Oui." : "Non."}</b> `),
      });
      choice.ontoggle = () => {
        if (!counted) count(chapter, right);
        counted = true;
      };
    }
  }

  /** Tire l'une des questions les moins vues, et en montre la variante suivante. */
  function draw() {
    const pool = bank
      .filter(({ number }) => state.chosen.includes(number))
      .flatMap((chapter) =>
        chapter.cards.map((card) => ({ chapter, card, key: `${chapter.number}/${card.title}` })),
      );
    const least = Math.min(...pool.map(({ key }) => state.seen[key] ?? 0));
    const fresh = pool.filter(({ key }) => (state.seen[key] ?? 0) === least);
    globals.MathJax?.typesetClear?.([sheet]);
    sheet.replaceChildren();
    if (fresh.length) {
      const { chapter, card, key } = fresh[Math.floor(Math.random() * fresh.length)];
      const { text, parts, choices } = card.variants[least % card.variants.length];
      state.seen[key] = least + 1;
      const heading = add(sheet, "p", { className: "practice-title" });
      add(heading, "b", { textContent: card.title });
      add(heading, "a", { href: chapter.page, textContent: `Chapitre ${chapter.number}` });
      add(sheet, "div", { innerHTML: text });
      const list = add(sheet, "ol", { type: "a" });
      for (const part of parts) showPart(add(list, "li"), part, chapter);
      showChoices(choices, chapter);
      globals.MathJax?.typesetPromise?.([sheet]);
    } else add(sheet, "p", { textContent: "Cochez au moins un chapitre." });
    save();
  }

  draw();
}
