// Les commandes et les cadrans que partagent les laboratoires.

/** @typedef {(state: object) => void} Report Reçoit l'état du laboratoire après chaque geste. */

/**
 * Écrit un nombre à la française ; sans `digits`, avec trois chiffres significatifs au plus.
 * @param {number} value @param {number} [digits]
 */
export function fr(value, digits) {
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "—";
  const short = Math.abs(value) < 1000 ? Number(value.toPrecision(3)) : Math.round(value);
  const text = digits === undefined ? String(short) : value.toFixed(digits);
  return text
    .replace(/^-(?=[0.]*$)/, "")
    .replace(".", ",")
    .replace("-", "−");
}

/** Rend insécables les espaces qui doivent l'être. @param {string} text */
export const unbroken = (text) => text.replace(/ (?=[:;?!%»=])|(?<=[«=]) /g, "\u00a0");

/** Une borne supérieure s'arrondit vers le haut. @param {number} bound */
export const above = (bound) => Math.ceil(bound * 1000) / 1000;

/** @param {number} bound */
export const frAbove = (bound) => fr(above(bound), 3);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** @param {string} text @param {() => void} action */
export function button(text, action, className = "") {
  return Object.assign(element("button", className, text), { type: "button", onclick: action });
}

/**
 * Un curseur qui parcourt `values`. `show` le place à la valeur la plus proche, sans agir.
 * @param {string} name @param {number[]} values @param {(value: number) => void} action
 */
export function slider(name, values, action) {
  const input = Object.assign(element("input", ""), { type: "range", max: `${values.length - 1}` });
  const shown = element("b", "");
  shown.ariaHidden = "true";
  input.oninput = () => action(values[input.valueAsNumber]);
  const node = element("label", "lab-slider", element("span", "", name), input, shown);
  const show = (/** @type {number} */ value, text = fr(value)) => {
    const gaps = values.map((other) => (other === value ? 0 : Math.abs(other - value)));
    input.value = String(gaps.indexOf(Math.min(...gaps)));
    input.ariaValueText = shown.textContent = text;
  };
  return { node, input, show };
}

/**
 * Des boutons dont un seul est enfoncé.
 * @param {string} name @param {Record<string, string>} texts @param {(key: string) => void} action
 */
export function choice(name, texts, action) {
  const keys = Object.keys(texts);
  const buttons = keys.map((key) => button(texts[key], () => action(key)));
  const group = element("span", "lab-segments", ...buttons);
  const node = element("div", "lab-choice", element("span", "", name), group);
  Object.assign(group, { role: "group", ariaLabel: name });
  const show = (/** @type {string} */ key) =>
    buttons.forEach((item, i) => (item.ariaPressed = String(keys[i] === key)));
  return { node, show };
}

/** @param {string} name @param {(checked: boolean) => void} action */
export function checkbox(name, action) {
  const input = Object.assign(element("input", ""), { type: "checkbox" });
  input.onchange = () => action(input.checked);
  return { node: element("label", "lab-check", input, name), input };
}

/** Des cadrans : chacun montre un nombre sous son nom. */
export function dials() {
  const node = element("dl", "lab-dials");
  const show = (/** @type {[string, string, string?][]} */ rows) =>
    node.replaceChildren(
      ...rows.map(([name, text, tone = ""]) =>
        element("div", tone, element("dt", "", name), element("dd", "", text)),
      ),
    );
  return { node, show };
}

/** La phrase qui commente l'état du laboratoire, et que lit un lecteur d'écran. */
export function sentence() {
  const node = Object.assign(element("p", "lab-sentence"), { role: "status" });
  const show = (/** @type {string} */ text, tone = "") => {
    node.textContent = unbroken(text);
    node.dataset.tone = tone;
  };
  return { node, show };
}
