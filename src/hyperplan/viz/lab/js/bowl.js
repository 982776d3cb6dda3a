// Le bol du chapitre 7 : le point x du sol y monte à la hauteur ‖x‖², vue en perspective cavalière.
import { area, label, line } from "./drawing.js";
import { corners, inner } from "./polygons.js";

/** @import { Point, Sheet } from "./drawing.js" */

/** @param {Point} x @param {number} share la part du chemin déjà faite */
export const lifted = (x, share = 1) => [...x, share * inner(x, x)];

/** @param {Point} center @param {number} radius */
export const circle = ([u, v], radius) =>
  Array.from({ length: 91 }, (_, k) => (k * Math.PI) / 45).map((angle) => [
    u + radius * Math.cos(angle),
    v + radius * Math.sin(angle),
  ]);

/** Dans un carré de demi-côté `half`. @param {number} half */
export const square = (half) => corners([-half, half, -half, half]);

/**
 * Cadre l'espace, et renvoie la projection d'un de ses points sur l'écran.
 * @param {Sheet} sheet @param {number} half le demi-côté du sol @param {number} top la plus grande hauteur
 * @param {number} depth 1 en perspective, 0 de profil
 */
export function camera(sheet, half, top, depth = 1) {
  const width = sheet.node.clientWidth || 400;
  sheet.fit([-1.3 * half, 1.3 * half, -0.21 * top, 1.17 * top], 0.62 * width);
  return (/** @type {Point} */ [x1, x2, z = 0]) =>
    sheet.at([x1 + 0.17 * depth * x2, z + (0.16 * depth * top * x2) / half]);
}

/** Le sol, et le bol en fil de fer. @param {(point: Point) => Point} see @param {number} half @param {number} rim @param {number} share */
export function scenery(see, half, rim, share) {
  const wire = (/** @type {Point[]} */ path) =>
    line("wire", ...path.map((x) => see(lifted(x, share))));
  const parallels = [0.4, 0.6, 0.8, 1].map((part) => wire(circle([0, 0], part * rim)));
  const meridians = [0, 1, 2, 3].map((k) => {
    const [u, v] = [Math.cos((k * Math.PI) / 4), Math.sin((k * Math.PI) / 4)];
    return wire(
      Array.from({ length: 31 }, (_, n) => (rim * (n - 15)) / 15).map((r) => [r * u, r * v]),
    );
  });
  return [area("floor", ...square(half).map(see)), ...parallels, ...meridians].join("");
}

/** Le nom d'une vue, dans son coin. @param {string} name */
export const heading = (name) => label("halo start", [8, 17], name);
