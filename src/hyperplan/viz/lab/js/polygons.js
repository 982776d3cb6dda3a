// Les distances, et les polygones convexes que découpent des contraintes affines.
import { clamp, sum } from "./controls.js";

/** @import { Point, Score } from "./drawing.js" */

/** Le produit scalaire. @param {Point} p @param {Point} q */
export const inner = (p, q) => sum(p.map((value, k) => value * q[k]));

/** @param {Point} p @param {Point} q */
export const apart = (p, q) => Math.hypot(p[0] - q[0], p[1] - q[1]);

/** Le rang du point le plus proche de `target`, ou −1 s'il est hors de portée. @param {Point[]} points @param {Point} target */
export function nearest(points, target, reach = Infinity) {
  const distances = points.map((point) => apart(point, target));
  return distances.indexOf(Math.min(reach, ...distances));
}

/** @param {Point} p @param {Point} q @param {number} t */
const between = (p, q, t) => p.map((value, k) => value + t * (q[k] - value));

/** Un rectangle, dans le sens direct. @param {number[]} limits */
export const corners = ([left, right, bottom, top]) => [
  [left, bottom],
  [right, bottom],
  [right, top],
  [left, top],
];

/** Ce qui reste d'un polygone là où une fonction affine est positive. @param {Point[]} polygon @param {Score} affine */
export const clip = (polygon, affine) =>
  polygon.flatMap((p, k) => {
    const q = polygon[(k + 1) % polygon.length];
    const [here, there] = [affine(p), affine(q)];
    const kept = here >= 0 ? [p] : [];
    return here * there < 0 ? [...kept, between(p, q, here / (here - there))] : kept;
  });

/** Le point d'un polygone, donné dans le sens direct, le plus proche de (u, v). @param {Point[]} polygon @param {Point} point */
export function closest(polygon, [u, v]) {
  let inside = true;
  const feet = polygon.map((p, k) => {
    const q = polygon[(k + 1) % polygon.length];
    const [edge, way] = [
      [q[0] - p[0], q[1] - p[1]],
      [u - p[0], v - p[1]],
    ];
    inside &&= edge[0] * way[1] >= edge[1] * way[0];
    return between(p, q, clamp(inner(edge, way) / inner(edge, edge) || 0, 0, 1));
  });
  return inside ? [u, v] : feet[nearest(feet, [u, v])];
}
