// Ajuste chaque diapositive à son cadre, numérote ses étapes, puis lance reveal.js.
{
  const globals = /** @type {any} */ (window);
  const SMALLEST = 12; // en pixels : plutôt un texte trop petit qu'un texte coupé

  /** @param {ParentNode} parent @param {string} selector @returns {HTMLElement[]} */
  const all = (parent, selector) => Array.from(parent.querySelectorAll(selector));

  /** @param {HTMLElement} body */
  const overflows = (body) =>
    body.scrollHeight > body.clientHeight + 1 || body.scrollWidth > body.clientWidth + 1;

  /** Prend le plus gros texte qui tienne. @param {HTMLElement} body */
  const fit = (body) => {
    const image = /** @type {HTMLImageElement | null} */ (body.querySelector("figure img"));
    if (image && body.children.length > 1 && all(body, "figure").length === 1) {
      // Le texte va dessous ou à côté, selon ce qui laisse la plus grande figure.
      const scale = () =>
        Math.min(image.clientWidth / image.naturalWidth, image.clientHeight / image.naturalHeight);
      const above = scale();
      body.classList.add("beside");
      body.classList.toggle("beside", scale() > above && !overflows(body));
    }
    let size = parseFloat(getComputedStyle(body).fontSize);
    while (overflows(body) && size > SMALLEST) body.style.fontSize = `${(size -= 1)}px`;
  };

  /** Une étape par pause, par ligne d'un calcul et par bonne réponse. @param {HTMLElement} body */
  const pace = (body) => {
    let step = -1;
    const hold = (/** @type {HTMLElement} */ node) => {
      node.classList.add("fragment");
      node.dataset.fragmentIndex = String(step);
    };
    for (const block of all(body, ":scope > *")) {
      if (block.matches(".pause")) step++;
      else if (step >= 0) hold(block);
      const rows = block.matches(".steps") ? block.querySelector("mtable")?.children : null;
      for (const node of [...Array.from(rows ?? []).slice(1), ...all(block, ".right")]) {
        step++;
        node.classList.toggle("custom", node.matches(".right")); // visible, puis mise en valeur
        hold(/** @type {HTMLElement} */ (node));
      }
    }
  };

  // Une télécommande envoie des flèches ou Page suivante, là où le dernier clic a laissé le focus.
  // Seul celui qui entre dans un laboratoire par la touche Tab lui réserve les flèches.
  let tabbed = false;
  addEventListener("pointerdown", () => (tabbed = false), true);
  addEventListener(
    "keydown",
    (event) => {
      tabbed ||= event.key === "Tab";
      const focused = /** @type {HTMLElement} */ (event.target);
      const page = event.key.startsWith("Page") || event.key === "Escape";
      if (!focused.closest?.(".sheet") || event.ctrlKey || event.metaKey || event.altKey) return;
      if (!page && (tabbed || !/^(Arrow.*|[ .bfs])$/.test(event.key))) return;
      event.preventDefault();
      event.stopPropagation();
      focused.blur();
      globals.Reveal.triggerKey(event.keyCode);
    },
    true,
  );

  addEventListener("load", async () => {
    await document.fonts.ready;
    for (const body of all(document, ".body")) {
      fit(body);
      pace(body);
    }
    for (const live of all(document, ".bench, .slider")) live.dataset.preventSwipe = "";
    await globals.Reveal.initialize({
      width: 1280,
      height: 720,
      margin: 0,
      maxScale: 4,
      center: false,
      controls: false,
      hash: true,
      help: false,
      navigationMode: "linear",
      transition: "none",
      scrollActivationWidth: null,
      viewDistance: 999, // un laboratoire masqué perdrait ses dimensions
      mobileViewDistance: 999,
      keyboardCondition: () => !document.activeElement?.closest(".lab, .slider"),
    });
    document.body.dataset.ready = "true";
    dispatchEvent(new Event("deckready"));
  });
}
