import assert from "node:assert/strict";
import { test } from "node:test";
import { readNumbers, Unreadable } from "#site/numbers.js";

const READABLE = [
  ["0,25", 0.25],
  [" .5 ", 0.5],
  ["1/3", 1 / 3],
  ["ln 4", Math.log(4)],
  ["LN(4)/2", Math.log(2)],
  ["2 ln 2 + 1", Math.log(4) + 1],
  ["√2", Math.SQRT2],
  ["1/√2", Math.SQRT1_2],
  ["√2/2", Math.SQRT1_2],
  ["2√2", 2 * Math.SQRT2],
  ["1/(2sqrt(2))", Math.SQRT2 / 4],
  ["−2^2", -4],
  ["2**3**2", 512],
  ["3 × 10⁻³", 0.003],
  ["1,5e-3", 0.0015],
  ["2e", 2 * Math.E],
  ["e^-1", 1 / Math.E],
  ["2 995", 2995],
  ["2\u202f995,5", 2995.5],
  ["12,5 %", 0.125],
  ["½", 0.5],
  ["1 - 0,05^(1/10)", 1 - 0.05 ** 0.1],
  ["(1+1)(2+1)", 6],
  ["π/2", Math.PI / 2],
];
for (const [text, value] of READABLE) {
  test(`lit ${text}`, () => assert.ok(Math.abs(readNumbers(text)[0] - value) < 1e-12));
}

test("lit un vecteur, quel que soit son séparateur", () => {
  const forms = [
    "(1 ; 0,5 ; −1)",
    "1;1/2;-1",
    "[1, 0.5, -1]",
    "(1, 0,5, -1)",
    "1,0.5,-1",
    "1 0,5 -1",
  ];
  for (const text of [...forms, "((1 ; 0,5) ; -1)", "(1 ; (1/2) ; -(1))"]) {
    assert.deepEqual(readNumbers(text, 3), [1, 0.5, -1], text);
  }
  assert.deepEqual(readNumbers("ln 4 ; +∞", 2), [Math.log(4), Infinity]);
});

test("refuse ce qui est illisible ou ambigu", () => {
  const texts = ["", "1 +", "x", "1 2", "ln(-1)", "1/2π", "alert(1)", "constructor", "1,2,3"];
  for (const text of [...texts, "(".repeat(5000)]) {
    assert.throws(() => readNumbers(text), Unreadable, text);
  }
  assert.throws(() => readNumbers("1,5,2", 2), /points-virgules/);
});
