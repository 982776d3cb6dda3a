import assert from "node:assert/strict";
import { test } from "node:test";
import { firstFault, recognise, review } from "#site/rules.js";

const line = (role, ...links) => ({ role, links });

test("tout ordre compatible avec les prémisses est accepté, et lui seul", () => {
  const lines = [line("step"), line("step"), line("step", 0, 1), line("false")];
  assert.equal(firstFault(lines, [0, 1, 2]), null);
  assert.equal(firstFault(lines, [1, 0, 2]), null);
  assert.deepEqual(firstFault(lines, [0, 2, 1]), { fault: "early", place: 1 });
  assert.deepEqual(firstFault(lines, [0, 1, 2, 3]), { fault: "false", place: 3 });
  assert.deepEqual(firstFault(lines, [0, 1]), { fault: "unfinished", place: 2 });
});

test("une autre voie ne dispense que des étapes qu'elle remplace", () => {
  const lines = [line("step"), line("step"), line("route", 1), line("false")];
  assert.deepEqual(review(lines, [0, 2]), { missing: [], wrong: [] });
  assert.deepEqual(review(lines, [2, 3]), { missing: [0], wrong: [3] });
});

test("une valeur se reconnaît terme à terme, infini compris", () => {
  const targets = [{ values: ["1.0", "Infinity"], gaps: [0.01, 0] }];
  assert.equal(recognise(targets, [1.005, Infinity]), targets[0]);
  for (const given of [[1.02, Infinity], [1, 1e300], [1]]) assert.ok(!recognise(targets, given));
});
