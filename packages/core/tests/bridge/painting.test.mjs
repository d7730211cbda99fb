import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { Painter } from "../../src/pi_extkit/pi/bridge/capabilities/painting.js";

/** Make `answered` calls, each as the last is answered, and then one that gets no answer. */
async function ask(t, answered) {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const log = [];
  const skipFrames = () => (log.push("pause"), () => log.push("resume"));
  const screen = { interactive: true, mount() {}, skipFrames };
  const painter = new Painter({ editor: {}, screen, safely: (callback) => callback });
  for (let count = 0; count < answered; count++) {
    const answer = Promise.resolve();
    painter.pauseFor(answer);
    await answer;
  }
  painter.pauseFor(new Promise(() => {}));
  await turn();
  return log;
}

test("frames wait for the call that an answer leads to, but not for long", async (t) => {
  const log = await ask(t, 2);
  assert.deepEqual(log, ["pause"]);
  t.mock.timers.tick(100);
  assert.deepEqual(log, ["pause", "resume"]);
});

test("a long run of calls does not keep frames away", async (t) => {
  assert.deepEqual(await ask(t, 20), ["pause", "resume"]);
});
