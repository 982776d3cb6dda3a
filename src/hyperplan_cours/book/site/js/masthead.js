// Autour du texte : le thème, la recherche au clavier, le plan qui suit la lecture, « Copier ».

import { button, select } from "#site/dom.js";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (system.matches ? "dark" : "light");
const [themeButton] = select(".theme-button");

/** @param {string | undefined} theme */
function showTheme(theme) {
  root.dataset.theme = theme;
  themeButton.ariaPressed = String(theme === "dark");
}

showTheme(root.dataset.theme);
system.addEventListener("change", () => {
  if (!["dark", "light"].includes(localStorage.mode)) showTheme(systemTheme());
});
themeButton.addEventListener("click", () => {
  const theme = root.dataset.theme === "dark" ? "light" : "dark";
  showTheme(theme);
  // Revenir au thème du système, c'est le suivre de nouveau.
  localStorage.mode = theme === systemTheme() ? "auto" : theme;
});

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.isContentEditable || target.matches("input, textarea, select");
  if (isTyping || event.key !== (event.ctrlKey || event.metaKey ? "k" : "/")) return;
  event.preventDefault();
  select(".search-button")[0].click();
});

for (const panel of select("nav[popover]")) {
  panel.addEventListener("click", ({ target }) => {
    if (/** @type {Element} */ (target).closest("a")) panel.togglePopover(false);
  });
  panel.addEventListener("toggle", () => {
    select("a.current", panel)[0]?.scrollIntoView({ block: "nearest" });
  });
}

// La section en cours est la dernière qui traverse le haut de l'écran.
const entries = new Map(
  /** @type {HTMLAnchorElement[]} */ (select("#plan li li a")).map((link) => [
    document.getElementById(decodeURIComponent(link.hash.slice(1))),
    link,
  ]),
);
const crossing = new Set();
const reader = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes)
      crossing[isIntersecting ? "add" : "delete"](target);
    const current = [...entries.keys()].findLast((section) => crossing.has(section));
    for (const [section, link] of entries) link.ariaCurrent = section === current ? "true" : null;
  },
  { rootMargin: "-20% 0px -79% 0px" },
);
for (const section of entries.keys()) if (section) reader.observe(section);

for (const block of navigator.clipboard ? select("div.highlight:not(.cell_output *)") : []) {
  const copy = button(
    "Copier",
    async () => {
      await navigator.clipboard.writeText(select("pre", block)[0].textContent?.trimEnd() ?? "");
      copy.textContent = "Copié";
      setTimeout(() => (copy.textContent = "Copier"), 1500);
    },
    "copy",
  );
  block.append(copy);
}
