// Les deux bornes de la première partie, calculées comme aux chapitres 5 et 6.
import { sum } from "./controls.js";

/** a ln b, avec 0 ln 0 = 0. @param {number} a @param {number} b */
const xlogy = (a, b) => (a > 0 ? a * Math.log(b) : 0);

/** La loi binomiale, de 0 à `last` succès. @param {number} n @param {number} r */
export function binomial(n, r, last = n) {
  let logChoose = 0;
  return Array.from({ length: last + 1 }, (_, k) => {
    if (k > 0) logChoose += Math.log((n - k + 1) / k);
    return Math.exp(logChoose + xlogy(k, r) + xlogy(n - k, 1 - r));
  });
}

/** Le plus grand risque de [low, 1] encore compatible. @param {(r: number) => boolean} compatible */
function largest(compatible, low = 0) {
  let high = 1;
  for (let halving = 0; halving < 36; halving++) {
    const r = (low + high) / 2;
    if (compatible(r)) low = r;
    else high = r;
  }
  return high;
}

/** La borne sur l'ensemble test. @param {number} k @param {number} n @param {number} delta */
export const tailBound = (k, n, delta) => largest((r) => sum(binomial(n, r, k)) >= delta);

/** @param {number[]} Q @param {number[]} P */
export const divergence = (Q, P) => Math.max(0, sum(Q.map((q, j) => xlogy(q, q / P[j]))));

/** La forme kl du théorème PAC-Bayes, pour m et δ fixés. @param {number} m @param {number} delta */
export function seeger(m, delta) {
  const xi = sum(Array.from({ length: m + 1 }, (_, k) => binomial(m, k / m, k)[k]));
  return (/** @type {number} */ q, /** @type {number} */ kl) =>
    largest((p) => divergence([q, 1 - q], [p, 1 - p]) <= (kl + Math.log(xi / delta)) / m, q);
}

/** La forme de McAllester, celle des diapositives. @param {number} m @param {number} delta */
export function mcallester(m, delta) {
  return (/** @type {number} */ q, /** @type {number} */ kl) =>
    Math.min(1, q + Math.sqrt((kl + Math.log((m + 1) / delta)) / (2 * m)));
}

/** Pr(Z > t), à 10⁻¹⁴ près, par la série t + t³/3 + t⁵/(3·5) + … @param {number} t */
export function normalTail(t) {
  if (Math.abs(t) > 8) return Number(t < 0);
  let total = 0;
  for (let k = 3, term = t; Math.abs(term) > 1e-17; k += 2) {
    total += term;
    term *= (t * t) / k;
  }
  return 0.5 - (total * Math.exp((-t * t) / 2)) / Math.sqrt(2 * Math.PI);
}
