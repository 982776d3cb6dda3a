// Un champ où taper un nombre ou un vecteur.

import { make } from "#site/dom.js";
import { Unreadable } from "#site/numbers.js";
import { judge } from "#site/rules.js";

/** @param {import("#site/frame.js").Frame} frame */
export function askValue(frame) {
  const { targets } = frame.data;
  const count = targets[0].values.length;
  const field = make("input", {
    value: typeof frame.draft === "string" ? frame.draft : "",
    placeholder: count > 1 ? Array(count).fill("…").join(" ; ") : "0,25 ou 1/3, ln 4, √2",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    oninput() {
      frame.keep(field.value);
      frame.say();
    },
  });

  function check() {
    const { passed, read, why } = judge(targets, field.value);
    const aside = make("span", { className: "aside" }, read);
    frame.conclude(passed, read, aside, typeof why === "number" ? frame.why(why) : why);
  }

  const form = make(
    "form",
    {
      className: "bar",
      onsubmit(event) {
        event.preventDefault();
        try {
          check();
        } catch (error) {
          if (!(error instanceof Unreadable)) throw error;
          frame.say(error.message);
        }
      },
    },
    frame.label(field, "prompt"),
    make("button", { className: "main" }, "Vérifier"),
  );
  frame.key.before(form, frame.verdict);
}
