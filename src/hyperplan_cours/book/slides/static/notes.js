// Les notes de l'orateur : dans une seconde fenêtre (touche S), ou sur papier.
addEventListener("deckready", () => {
  const { Reveal } = /** @type {any} */ (window);
  /** @type {HTMLElement[]} */
  const slides = Reveal.getSlides();
  const notesOf = (/** @type {HTMLElement} */ slide) => slide.querySelector(".notes")?.innerHTML;
  const clock = (/** @type {number} */ minutes) =>
    `${Math.floor(minutes)}:${String(Math.floor((minutes % 1) * 60)).padStart(2, "0")}`;

  const lengths = slides.map((slide) => Number(slide.dataset.minutes));
  const total = lengths.reduce((sum, minutes) => sum + minutes, 0);
  let start = 0;
  slides.forEach((slide, rank) => {
    const span = `De ${clock(start)} à ${clock((start += lengths[rank]))}, sur ${clock(total)}`;
    const timing = total ? `<p class="timing">${span}</p>` : "";
    slide.querySelector(".notes")?.insertAdjacentHTML("afterbegin", timing);
  });

  /** @type {Window | null} */
  let desk = null;
  const refresh = () => {
    const page = desk?.closed ? null : desk?.document.querySelector("main");
    if (!page) return;
    const rank = Reveal.getIndices().h;
    const title = (/** @type {number} */ k) => slides[k]?.querySelector("h1, h2")?.innerHTML;
    const next = Reveal.availableFragments().next ? "une étape de plus" : title(rank + 1);
    page.innerHTML = `<h1>${rank + 1}. ${title(rank)}</h1>${notesOf(slides[rank])}
      <p class="next">Ensuite\u00a0: ${next ?? "fin"}</p>`;
  };
  const openDesk = () => {
    if (desk && !desk.closed) return desk.focus();
    desk = open("", "", "width=760,height=560");
    if (!desk) return;
    const { head, body, documentElement } = desk.document;
    head.innerHTML = "<title>Notes</title>";
    for (const { href } of document.styleSheets)
      if (href) head.insertAdjacentHTML("beforeend", `<link rel="stylesheet" href="${href}">`);
    [documentElement.lang, body.className] = ["fr", "desk"];
    body.innerHTML = `<button title="Remettre à zéro">0:00</button><main></main>`;
    const timer = /** @type {HTMLElement} */ (body.firstChild);
    let since = Date.now();
    timer.onclick = () => (since = Date.now());
    desk.setInterval(() => (timer.textContent = clock((Date.now() - since) / 60000)), 500);
    desk.onkeydown = (event) => {
      if (!/^(Arrow|Page|[ .b]$)/.test(event.key)) return;
      event.preventDefault();
      Reveal.triggerKey(event.keyCode);
    };
    refresh();
  };
  Reveal.addKeyBinding(83, openDesk); // S
  for (const name of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(name, refresh);
  addEventListener("pagehide", () => desk?.close());

  document.getElementById("annotate")?.addEventListener("click", () => {
    document.body.classList.add("annotated");
    print();
  });
  addEventListener("afterprint", () => document.body.classList.remove("annotated"));
});
