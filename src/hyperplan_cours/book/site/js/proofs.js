// Les démonstrations : une grille à cocher, une ligne fausse à trouver, des étapes à ordonner.

import { button, make } from "#site/dom.js";
import { letter } from "#site/frame.js";
import { firstFault, review } from "#site/rules.js";

/** @typedef {import("#site/frame.js").Frame} Frame */

/** Met une case devant chaque élément. @param {Frame} frame @param {"checkbox" | "radio"} type */
function addBoxes(frame, type) {
  /** @returns {number[]} */
  const ticked = () => boxes.flatMap((box, rank) => (box.checked ? [rank] : []));
  /** @type {HTMLInputElement[]} */
  const boxes = frame.data.lines.map((_, rank) => {
    const item = frame.find(`.item-${rank}`);
    const box = make("input", { type, name: frame.box.id, checked: frame.ranks.includes(rank) });
    box.onchange = () => {
      frame.ranks = ticked();
      frame.say();
    };
    const row = make("label", { className: "row-choice" }, box);
    item.replaceWith(row);
    row.append(item);
    return box;
  });
  return ticked;
}

/** @param {Frame} frame */
export function askGrid(frame) {
  const ticked = addBoxes(frame, "checkbox");
  function check() {
    if (!ticked().length) return frame.say("Cochez d'abord ce que contient votre réponse.");
    const { missing, wrong } = review(frame.data.lines, ticked());
    const passed = !missing.length && !wrong.length;
    const plural = missing.length > 1 ? "les étapes" : "l'étape";
    const lack = missing.length
      ? `Il vous manque ${plural} ${missing.map(letter).join(", ")}.`
      : "";
    const text = passed ? "D'après ce que vous avez coché, rien ne manque." : lack;
    frame.conclude(passed, ticked(), text, ...[...missing, ...wrong].map((k) => frame.why(k)));
  }
  const bar = make("div", { className: "bar" }, button("Faire le bilan", check, "main"));
  frame.key.append(bar, frame.verdict);
}

/** @param {Frame} frame */
export function askFlaw(frame) {
  const ticked = addBoxes(frame, "radio");
  function check() {
    const [rank] = ticked();
    if (rank === undefined) return frame.say("Choisissez d'abord une ligne.");
    frame.conclude(frame.data.lines[rank].role === "false", rank, frame.why(rank));
  }
  frame.key.before(
    make("div", { className: "bar" }, button("Vérifier", check, "main")),
    frame.verdict,
  );
}

/** @param {Frame} frame */
export function askOrder(frame) {
  const { lines } = frame.data;
  const pool = make("ul", { className: "pool", ariaLabel: "Étapes proposées" });
  const proof = make("ol", { className: "built", ariaLabel: "Votre démonstration" });
  let chosen = frame.ranks;
  let dragged = -1;

  /** Met une étape à cette place de la démonstration, ou l'en retire. @param {number} rank @param {number | null} place */
  function move(rank, place) {
    chosen = chosen.filter((other) => other !== rank);
    if (place !== null) chosen.splice(place, 0, rank);
    frame.ranks = chosen;
    draw();
    const where = place === null ? "retirée" : `en position ${chosen.indexOf(rank) + 1}`;
    frame.say(make("span", { className: "visually-hidden" }, `Étape ${letter(rank)} ${where}.`));
  }

  const cards = lines.map((_, rank) => {
    /** @param {string} text @param {string} verb @param {() => number | null} place */
    function control(text, verb, place) {
      const made = button(text, () => {
        const offered = [...pool.children].indexOf(card);
        move(rank, place());
        // Le focus reste là où l'on travaille : sur l'étape déplacée, ou sur la suivante à choisir.
        const next = pool.children[Math.min(offered, pool.children.length - 1)] ?? card;
        const target = made.offsetParent ? made : visibleButton(next);
        target?.focus({ preventScroll: true });
      });
      made.ariaLabel = made.title = `${verb} l'étape ${letter(rank)}`;
      made.className = verb === "Ajouter" ? "add" : "arrange";
      return made;
    }
    const tools = make(
      "div",
      { className: "tools" },
      control("Ajouter", "Ajouter", () => chosen.length),
      control("↑", "Monter", () => Math.max(0, chosen.indexOf(rank) - 1)),
      control("↓", "Descendre", () => chosen.indexOf(rank) + 1),
      control("✕", "Retirer", () => null),
    );
    const card = make("li", { draggable: true }, frame.find(`.item-${rank}`), tools);
    card.ondragstart = (event) => {
      dragged = rank;
      event.dataTransfer?.setData("text/plain", letter(rank));
    };
    card.ondragend = () => (dragged = -1);
    return card;
  });

  for (const list of [pool, proof]) {
    list.ondragover = (event) => void (dragged >= 0 && event.preventDefault());
    list.ondrop = (event) => {
      event.preventDefault();
      const above = chosen.filter((rank) => {
        const { top, height } = cards[rank].getBoundingClientRect();
        return rank !== dragged && top + height / 2 < event.clientY;
      });
      move(dragged, list === proof ? above.length : null);
    };
  }

  function draw() {
    for (const card of cards) card.className = "";
    proof.replaceChildren(...chosen.map((rank) => cards[rank]));
    pool.replaceChildren(...cards.filter((_, rank) => !chosen.includes(rank)));
  }

  function check() {
    if (!chosen.length) return frame.say("Ajoutez d'abord des étapes à votre démonstration.");
    const found = firstFault(lines, chosen);
    const end = found?.place ?? chosen.length;
    chosen.forEach((rank, k) => (cards[rank].className = k < end ? "good" : k > end ? "" : "bad"));
    if (!found) {
      const discarded = lines.flatMap((line, rank) => (line.role === "false" ? [rank] : []));
      return frame.conclude(true, chosen, "Tout se suit.", ...discarded.map((k) => frame.why(k)));
    }
    const messages = {
      false: () => frame.why(chosen[end]),
      early: () => `L'étape ${letter(chosen[end])} s'appuie sur un résultat pas encore établi.`,
      unfinished: () => "Tout est juste jusqu'ici, mais la démonstration n'est pas finie.",
    };
    frame.conclude(false, chosen, messages[found.fault]());
  }

  function restart() {
    frame.ranks = chosen = [];
    draw();
    frame.say();
  }

  frame.key.before(
    pool,
    make("p", { className: "caption-built" }, "Votre démonstration"),
    proof,
    make(
      "div",
      { className: "bar" },
      button("Vérifier", check, "main"),
      button("Recommencer", restart),
    ),
    frame.verdict,
  );
  draw();
}

/** @param {Element} card */
const visibleButton = (card) => [...card.querySelectorAll("button")].find((b) => b.offsetParent);
