import assert from "node:assert/strict";
import { test } from "node:test";
import { View } from "../../src/pi_extkit/pi/bridge/input/view.js";
import { provide } from "../../src/pi_extkit/pi/bridge/pi/modules.js";

const wrapTextWithAnsi = (text, width) => text.match(new RegExp(`.{1,${width}}`, "g")) ?? [""];
provide({ tui: { wrapTextWithAnsi } });
const theme = { fg: (_, text) => text };
const lines = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => from + n).join("\n");

test("a growing text sticks to its end, unless the user has scrolled up", () => {
  const view = new View([], null, theme);
  const shown = (text) => (view.follow(text), view.fit(20, 2), view.draw().map(Number));
  assert.deepEqual(shown(lines(1, 5)), [4, 5]);
  assert.deepEqual(shown(lines(1, 6)), [5, 6]);
  view.scroll(-2);
  assert.deepEqual(shown(lines(1, 9)), [3, 4]);
  assert.deepEqual(shown(lines(8, 20)), [3, 4]);
  view.jump(view.pages.end);
  assert.deepEqual(shown(lines(8, 21)), [20, 21]);
});

test("a text counts as seen only when every character has been drawn", () => {
  let [seed, finished] = [25, 0];
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  for (let round = 0; round < 300; round++) {
    let code = 0x4e00;
    const line = () => Array.from({ length: random(12) }, () => String.fromCharCode(code++));
    const text = Array.from({ length: 1 + random(12) }, () => line().join("")).join("\n");
    const view = new View([{ text }], random(2) ? { passage: 0, row: 0 } : null, theme);
    const unseen = new Set(text.replaceAll("\n", ""));
    const moves = [
      () => view.fit(2 + random(8), 1 + random(5)),
      () => view.line(random(2) ? 1 : -1),
      () => view.turn(random(4) ? 1 : -1),
      () => view.jump(random(2) ? view.pages.end : [0, 0]),
      () => view.showSkipped(),
    ];
    moves[0]();
    for (let step = 0; step < 60 && !view.seenAll; step++) {
      moves[random(moves.length)]();
      if (random(4)) for (const character of view.draw().join("")) unseen.delete(character);
    }
    if (view.seenAll) assert.equal(unseen.size, 0, `round ${round}`);
    finished += view.seenAll;
  }
  assert.ok(finished > 50);
});
