// Le cadre d'un laboratoire, et le pari qu'il prend avant de se laisser manier.
import { button, element, unbroken } from "./controls.js";

/**
 * @typedef {object} Bet
 * @property {string} question
 * @property {[text: string, reason: string][]} choices de deux à quatre, chacun avec sa raison
 * @property {number} right le rang du bon choix
 * @property {string} task l'expérience qui tranche
 */

/**
 * Prend le pari. `root.dataset.bet` passe de "open" à "placed", puis à "settled" quand le lecteur
 * demande la réponse ; chaque passage émet l'événement "bet". Avant le pari, `parts` est inerte,
 * et lab.css en masque les commandes, les nombres et ce qui porte la classe "lab-later".
 * @param {HTMLElement} root @param {Bet} bet @param {HTMLElement[]} parts
 */
function takeBet(root, { question, choices, right, task }, parts) {
  let chosen = -1;
  const texts = [...choices.map(([text]) => text), "Je ne sais pas"];
  const options = texts.map((text, i) => button(unbroken(text), () => pick(i)));
  const asked = element("p", "lab-question", unbroken(question));
  const group = element("div", "lab-options", ...options);
  const reply = Object.assign(element("p", "lab-reply"), { ariaLive: "polite" });
  const reveal = button("Réponse", () =>
    enter(root.dataset.bet === "placed" ? "settled" : "placed"),
  );
  const node = element(
    "div",
    "lab-bet",
    asked,
    group,
    element("div", "lab-outcome", reply, reveal),
  );
  Object.assign(group, { role: "group", ariaLabel: question });

  /** @param {string} lead @param {string} text */
  const say = (lead, text) => reply.replaceChildren(element("b", "", lead), unbroken(` ${text}`));

  /** Une fois la réponse connue, chaque choix donne sa raison. @param {number} i */
  function explain(i) {
    const [answer, why] = choices[right];
    if (i === right) say(i === chosen ? "Pari gagné." : "C’est la réponse.", why);
    else if (!choices[i]) say(unbroken(`Réponse : « ${answer} ».`), why);
    else say(i === chosen ? "Pari perdu." : "Non.", `${choices[i][1]} Réponse : « ${answer} ».`);
  }
  /** @param {number} i */
  function pick(i) {
    if (root.dataset.bet === "settled") return explain(i);
    if (chosen >= 0) return;
    chosen = i;
    enter("placed");
  }
  /** @param {string} stage */
  function enter(stage) {
    root.dataset.bet = stage;
    for (const part of parts) part.inert = stage === "open";
    options.forEach((option, i) => {
      option.ariaPressed = String(i === chosen);
      option.ariaDisabled = String(stage === "placed");
      option.dataset.mark = stage === "settled" && choices[i] ? (i === right ? "✓" : "✗") : "";
    });
    reveal.ariaExpanded = String(stage === "settled");
    if (stage === "placed") say("À vous.", task);
    if (stage === "settled") explain(chosen);
    root.dispatchEvent(new Event("bet", { bubbles: true }));
  }
  // Qui touche le dessin trop tôt est ramené à la question.
  root.addEventListener("click", ({ target }) => {
    if (chosen >= 0 || target !== root) return;
    say("Pariez d’abord.", "Le dessin s’animera ensuite.");
    node.scrollIntoView({ block: "nearest" });
  });
  enter("open");
  return node;
}

/**
 * Remplit le cadre d'un laboratoire, et le redessine quand sa largeur change.
 * @param {HTMLElement} root
 * @param {{title: string, help: string, bet?: Bet, reset: () => void, draw: () => void}} lab
 * @param {HTMLElement[]} parts
 */
export function frame(root, { title, help, bet, reset, draw }, ...parts) {
  const name = element("span", "", element("b", "", "Laboratoire"), title);
  const head = element("div", "lab-head", name, button("Recommencer", reset));
  root.replaceChildren(head, ...parts, element("p", "lab-help", help));
  if (bet) head.after(takeBet(root, bet, parts));
  reset();
  root.addEventListener("bet", draw); // ce qui était masqué n'avait pas de largeur
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(head);
}
