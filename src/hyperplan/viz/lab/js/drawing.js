// Le dessin, en SVG et en pixels d'écran : un texte garde sa taille sur un téléphone.
import { clamp, element, fr } from "./controls.js";

/** @typedef {number[]} Point */
/** @typedef {(point: Point) => number} Score */

/** @param {Point} point */
const pair = ([u, v]) => `${u.toFixed(1)},${v.toFixed(1)}`;

/** @param {string} kind @param {Point[]} points */
export const line = (kind, ...points) =>
  `<path class="stroke ${kind}" d="M${points.map(pair).join(" ")}"/>`;

/** @param {string} kind @param {Point[]} points */
export const area = (kind, ...points) =>
  `<path class="${kind}" d="M${points.map(pair).join(" ")}z"/>`;

/** @param {string} kind @param {Point} corner @param {Point} opposite */
export const box = (kind, [a, b], [c, d]) => area(kind, [a, b], [c, b], [c, d], [a, d]);

/** @param {string} kind @param {Point} center @param {number} radius */
export const disc = (kind, [u, v], radius) =>
  `<circle class="${kind}" cx="${u}" cy="${v}" r="${radius}"/>`;

/** @param {string} kind @param {Point} place @param {string} content */
export const label = (kind, [u, v], content) =>
  `<text class="${kind}" x="${u}" y="${v}">${content}</text>`;

/** @param {string} kind @param {Point} tail @param {Point} tip */
export function arrow(kind, tail, [u, v]) {
  const angle = Math.atan2(v - tail[1], u - tail[0]);
  const barb = (/** @type {number} */ turn) => [
    u - 13 * Math.cos(angle + turn),
    v - 13 * Math.sin(angle + turn),
  ];
  return line(`${kind} thick`, tail, [u, v]) + area(kind, [u, v], barb(0.35), barb(-0.35));
}

/** Un rond bleu pour +1, un triangle orange pour −1. @param {number} y @param {Point} center */
export function marker(y, [u, v], r = 5.5) {
  if (y > 0) return disc("example blue", [u, v], r);
  const [side, foot] = [1.2 * r, v + 0.75 * r];
  return area("example orange", [u, v - 1.3 * r], [u + side, foot], [u - side, foot]);
}

/** Des graduations rondes. @param {number} low @param {number} high @param {number} count */
export function ticks(low, high, count) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = unit * ([1, 2, 5].find((k) => (high - low) / (k * unit) <= count) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, k) => (first + k) * step);
}

/** Une surface de dessin, et le passage des coordonnées du problème à celles de l'écran. */
export class Sheet {
  /** @param {string} description @param {number[]} margins en haut, à droite, en bas, à gauche */
  constructor(description, margins = [0, 0, 0, 0]) {
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.node = element("div", "lab-sheet", this.svg);
    Object.assign(this.node, { role: "img", ariaLabel: description });
    this.margins = margins;
    this.limits = [0, 1, 0, 1];
    this.width = this.height = 1;
  }

  /**
   * Fixe les limites (gauche, droite, bas, haut) ; sans `height`, les axes ont la même échelle.
   * @param {number[]} limits @param {number} [height]
   */
  fit(limits, height) {
    const [left, right, bottom, top] = (this.limits = limits);
    this.width = this.node.clientWidth || 400;
    this.height = height ?? (this.width * (top - bottom)) / (right - left);
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
  }

  /** @param {Point} point @returns {Point} */
  at([x, y]) {
    const [[left, right, bottom, top], [north, east, south, west]] = [this.limits, this.margins];
    return [
      west + ((x - left) / (right - left)) * (this.width - west - east),
      north + ((top - y) / (top - bottom)) * (this.height - north - south),
    ];
  }

  /** Le point du problème, ramené dans les limites, que montre un pixel. @param {Point} pixel */
  under([u, v]) {
    const [left, right, bottom, top] = this.limits;
    const [[u0, v0], [u1, v1]] = [this.at([left, bottom]), this.at([right, top])];
    return [
      left + clamp((u - u0) / (u1 - u0), 0, 1) * (right - left),
      bottom + clamp((v - v0) / (v1 - v0), 0, 1) * (top - bottom),
    ];
  }

  /** @param {string} xName @param {number[]} xs @param {string} yName @param {number[]} ys */
  axes(xName, xs, yName, ys) {
    const [left, right, bottom] = this.limits;
    const [[u0, v0], [u1]] = [this.at([left, bottom]), this.at([right, bottom])];
    const levels = ys.map((y) => {
      const v = this.at([left, y])[1];
      return line("grid", [u0, v], [u1, v]) + label("muted end", [u0 - 6, v + 4], fr(y));
    });
    return [
      ...levels,
      line("axis", [u0, v0], [u1, v0]),
      ...xs.map((x) => label("muted", [this.at([x, bottom])[0], v0 + 17], fr(x))),
      label("muted", [(u0 + u1) / 2, this.height - 4], xName),
      label("muted start", [0, 12], yName),
    ].join("");
  }

  /** @param {(string | string[])[]} shapes */
  draw(...shapes) {
    this.svg.innerHTML = shapes.flat().join("");
  }

  /**
   * Suit la souris, le doigt et le clavier. Là où `find` ne trouve rien, la page défile.
   * @param {object} hand
   * @param {(pixel: Point, reach: number) => number} hand.find l'objet visé, ou −1
   * @param {(index: number) => void} hand.grab
   * @param {(pixel: Point) => void} hand.move
   * @param {(pixel: Point) => void} [hand.tap] un clic dans le vide
   * @param {Record<string, () => void>} hand.keys
   */
  handle({ find, grab, move, tap, keys }) {
    const { node } = this;
    Object.assign(node, { role: "application", tabIndex: 0 });
    const pixel = (/** @type {MouseEvent} */ event) => {
      const { left, top, width } = this.svg.getBoundingClientRect();
      const scale = this.width / width; // un diaporama agrandit tout, sans changer le dessin
      return [(event.clientX - left) * scale, (event.clientY - top) * scale];
    };
    let [held, moved, start] = [-1, false, [0, 0]];
    node.onpointerdown = (event) => {
      if (!event.isPrimary || event.button) return;
      [start, moved] = [pixel(event), false];
      held = find(start, event.pointerType === "touch" ? 22 : 12);
      if (held < 0) return;
      node.setPointerCapture(event.pointerId);
      grab(held);
    };
    node.onpointermove = (event) => {
      if (!event.isPrimary) return;
      const here = pixel(event);
      node.style.cursor = find(here, 12) < 0 ? "" : "grab";
      moved ||= Math.hypot(here[0] - start[0], here[1] - start[1]) > 3;
      if (moved && node.hasPointerCapture(event.pointerId)) move(here);
    };
    node.onclick = (event) => held < 0 && !moved && tap?.(pixel(event));
    node.addEventListener("touchstart", (e) => held >= 0 && e.preventDefault(), { passive: false });
    node.onkeydown = (event) => {
      const action = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation(); // ni le thème du site ni Jupyter ne doivent changer de page
      action();
    };
  }
}
