// La réponse qui suit un laboratoire reste fermée tant que le lecteur n'a pas parié.

import { make, select } from "#site/dom.js";

export function guardAnswers() {
  for (const answer of /** @type {HTMLDetailsElement[]} */ (select("details.answer"))) {
    const lab = /** @type {HTMLElement} */ (answer.previousElementSibling?.querySelector(".lab"));
    if (!lab) continue;
    const [summary] = select("summary", answer);
    const notice = make("span", {}, ", après votre pari");
    // Un laboratoire qui n'a pas démarré, ou qui ne prend pas de pari, ne verrouille rien.
    const follow = () => {
      const locked = lab.dataset.bet === "open";
      summary.ariaDisabled = String(locked);
      if (locked) summary.append(notice);
      else notice.remove();
      if (lab.dataset.bet === "settled") answer.open = true;
    };
    lab.addEventListener("bet", follow);
    follow();
    summary.addEventListener("click", (event) => {
      if (!notice.isConnected || answer.open) return;
      event.preventDefault();
      select(".lab-options button", lab)[0].focus();
    });
  }
}
