// Un renvoi montre sa cible sur place : au survol, au focus ou au toucher. Voir previews.py.

import { button, make, runScript, select, siteRoot } from "#site/dom.js";
import { fitFormulas } from "#site/formulas.js";

const SITE = siteRoot();
const PATIENCE = 250; // en ms : une souris qui ne fait que passer n'ouvre ni ne ferme rien
const GAP = 8;

/** @type {Record<string, Record<string, string>>} */
const previews = {};
Reflect.set(window, "previews", previews);

/** L'aperçu ouvert de chaque lien. @type {Map<HTMLAnchorElement, HTMLElement>} */
const opened = new Map();
/** @type {HTMLAnchorElement | null} */
let wanted = null;
let pointer = "";
let timer = 0;

/** Le bloc que vise un lien, tel qu'il se lit depuis une autre page. @param {HTMLAnchorElement} link */
async function blockOf(link) {
  const page = link.href.slice(SITE.length).replace(/[?#].*/, "");
  if (!previews[page]) await runScript(`${SITE}apercus/${page}.js`).catch(() => {});
  const html = previews[page]?.[decodeURIComponent(link.hash.slice(1))];
  if (!html) return null;
  const block = make("div", {
    innerHTML: html.startsWith("<tr") ? `<table>${html}</table>` : html,
  });
  for (const anchor of select(".headerlink, .backrefs", block)) anchor.remove();
  for (const named of select("[id]", block)) named.removeAttribute("id");
  for (const [selector, name] of [
    ["a[href]", "href"],
    ["img[src]", "src"],
  ])
    for (const node of select(selector, block))
      node.setAttribute(name, new URL(node.getAttribute(name) ?? "", SITE + page).href);
  return block;
}

/** Sous le lien, ou au-dessus s'il n'y a de place que là. @param {HTMLElement} box @param {Element} link */
function place(box, link) {
  const lines = [...link.getClientRects()];
  const [{ top, left }, { bottom }] = [lines[0], lines[lines.length - 1]];
  const [above, below] = [top - 8 * GAP, innerHeight - bottom - 2 * GAP];
  const under = box.offsetHeight <= below || below >= above;
  box.style.maxHeight = `${under ? below : above}px`;
  const room = document.documentElement.clientWidth - box.offsetWidth - GAP;
  box.style.left = `${scrollX + Math.max(GAP, Math.min(left - 5 * GAP, room))}px`;
  box.style.top = `${scrollY + (under ? bottom + GAP : top - GAP - box.offsetHeight)}px`;
}

/** Ouvre l'aperçu d'un lien, et dit s'il en a un. @param {HTMLAnchorElement} link */
async function show(link) {
  wanted = link;
  const block = await blockOf(link);
  if (!block || wanted !== link || opened.has(link)) return Boolean(block);
  const box = make("div", { className: "apercu", popover: "auto", role: "note" }, block);
  const way = link.matches(".term") ? "Ouvrir le lexique" : "Voir à sa place";
  const close = button("Fermer", () => box.hidePopover());
  box.append(make("p", { className: "way" }, make("a", { href: link.href }, way), close));
  box.addEventListener("beforetoggle", ({ newState }) => {
    if (newState === "open") return;
    opened.delete(link);
    link.removeAttribute("aria-describedby");
    setTimeout(() => box.remove());
  });
  // Dans un aperçu, un renvoi en ouvre un autre, que le navigateur laisse par-dessus le premier.
  link.closest(".apercu, article")?.append(box);
  opened.set(link, box);
  box.showPopover();
  fitFormulas(box);
  block.id = `apercu-${opened.size}`;
  link.setAttribute("aria-describedby", block.id);
  place(box, link);
  await Promise.allSettled([...block.querySelectorAll("img")].map((image) => image.decode()));
  if (box.isConnected) place(box, link);
  return true;
}

/** Ne laisse ouverts que les aperçus où l'on est, et celui du lien visé. @param {EventTarget | null} target */
function attend(target) {
  const link = linkAt(target);
  wanted = null;
  for (const [other, box] of opened)
    if (other !== link && !box.contains(/** @type {Node} */ (target))) box.hidePopover();
  if (link) show(link);
}

/** @param {EventTarget | null} target @returns {HTMLAnchorElement | null} */
const linkAt = (target) => (target instanceof Element ? target.closest("article a.preview") : null);

/** @param {Element} target */
const concerned = (target) => opened.size > 0 || linkAt(target);

if ("showPopover" in HTMLElement.prototype) {
  /** @type {Element | null} */
  let hovered = null;
  addEventListener("pointermove", (event) => {
    // Un défilement passe aussi sous la souris : seul compte un vrai mouvement.
    const target = /** @type {Element} */ (event.target);
    if (event.pointerType !== "mouse" || target === hovered) return;
    hovered = target;
    clearTimeout(timer);
    wanted = null;
    if (concerned(target)) timer = setTimeout(attend, PATIENCE, target);
  });
  addEventListener("focusin", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (target.matches(":focus-visible")) attend(target);
  });
  addEventListener("pointerdown", (event) => (pointer = event.pointerType));
  addEventListener("click", async (event) => {
    const link = linkAt(event.target);
    if (link && event.detail && pointer !== "mouse") {
      event.preventDefault(); // un doigt ne survole pas : toucher montre, et l'aperçu mène à la page
      if (!(await show(link))) location.assign(link.href);
    } else if (/** @type {Element} */ (event.target).closest("a")) {
      clearTimeout(timer);
      attend(null);
    }
  });
}
