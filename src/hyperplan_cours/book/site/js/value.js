// Un champ où taper un nombre ou un vecteur.

import { make } from "#site/frame.js";
import { readNumbers, Unreadable, writeNumbers } from "#site/numbers.js";
import { recognise } from "#site/rules.js";

const UNKNOWN = "Cette erreur n'est pas reconnue : reprenez le calcul, étape par étape.";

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
    const given = readNumbers(field.value, count);
    if (given.length !== count) {
      throw new Unreadable(
        `Il faut ${count} nombre${count > 1 ? "s" : ""}, et non ${given.length}.`,
      );
    }
    const known = recognise(targets, given);
    const why = typeof known?.why === "number" ? frame.why(known.why) : (known?.why ?? UNKNOWN);
    const read = make("span", { className: "aside" }, `Lu : ${writeNumbers(given)}. `);
    frame.conclude(known === targets[0], given, read, why);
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
