// Un curseur choisit parmi des images calculées à la construction du livre.

import { make, select } from "#site/dom.js";

/** Le rang d'une image ; le dernier curseur varie le plus vite. @param {number[]} positions @param {number[]} sizes */
export const frameAt = (positions, sizes) =>
  positions.reduce((index, position, k) => index * sizes[k] + position, 0);

export function startSliders() {
  for (const slider of select(".slider")) {
    /** @type {{texts: string[][], frames: [string, string][]}} */
    const { texts, frames } = JSON.parse(select("script", slider)[0].textContent ?? "");
    const inputs = /** @type {HTMLInputElement[]} */ (select("input", slider));
    const show = () => {
      const positions = inputs.map((input) => input.valueAsNumber);
      inputs.forEach((input, k) => {
        select("b", slider)[k].textContent = input.ariaValueText = texts[k][positions[k]];
      });
      const [picture, caption] =
        frames[
          frameAt(
            positions,
            texts.map(({ length }) => length),
          )
        ];
      select("img", slider)[0].setAttribute("src", picture);
      select("p", slider)[0].textContent = caption;
    };
    slider.addEventListener("input", show);
    // Les autres images attendent que le lecteur s'approche des réglages.
    let fetched;
    const preload = () => (fetched ??= frames.map(([src]) => make("img", { src })));
    for (const event of ["pointerenter", "focusin"]) slider.addEventListener(event, preload);
    show();
  }
}
