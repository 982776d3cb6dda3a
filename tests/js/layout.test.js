import assert from "node:assert/strict";
import { test } from "node:test";
import { scaleFor } from "#site/formulas.js";
import { frameAt } from "#site/sliders.js";

test("une formule réduite tient, tant qu'elle reste lisible", () => {
  assert.ok(scaleFor(0.9) < 0.9 && scaleFor(0.9) > 0.85);
  assert.deepEqual([scaleFor(1), scaleFor(0.3)], [1, 0.7]);
});

test("les images d'un curseur suivent l'ordre d'itertools.product", () => {
  const positions = [0, 1].flatMap((i) => [0, 1, 2].map((j) => [i, j]));
  assert.deepEqual(
    positions.map((position) => frameAt(position, [2, 3])),
    [0, 1, 2, 3, 4, 5],
  );
});
