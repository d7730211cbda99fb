import assert from "node:assert/strict";
import { test } from "node:test";
import { TypedMessages } from "../../src/pi_extkit/pi/bridge/messages/labels.js";
import { Parcels } from "../../src/pi_extkit/pi/bridge/messages/parcels.js";

test("a parcel is claimed once, and never by an older message with its text", () => {
  const parcels = new Parcels();
  const parcel = parcels.offer("mine", 100);
  assert.equal(parcels.claim("text", 200), undefined);
  Object.assign(parcel, { state: "queued", queuedText: "text" });
  assert.equal(parcels.claim("text", 99), undefined);
  assert.equal(parcels.claim("text\n\n[Image resized]", 200), parcel);
  assert.ok(!parcels.close(parcel));
});

test("a message keeps its own labels, and an unrecognised one gets all in doubt", () => {
  const typed = new TypedMessages();
  typed.add("/template", ["plan"], true);
  typed.add("plain", [], true);
  assert.deepEqual(typed.takeArrival("plain"), []);
  assert.deepEqual(typed.takeArrival("expanded"), ["plan"]);
  typed.expire();
  assert.deepEqual(typed.waiting, []);
  assert.deepEqual(typed.takeInput("/template"), ["plan"]);
  assert.equal(typed.takeInput("from elsewhere"), undefined);
});

test("a rewritten prompt does not leave its labels waiting", () => {
  const typed = new TypedMessages();
  typed.add("prompt", ["plan"], false);
  assert.deepEqual(typed.takeArrival("[prompt]"), ["plan"]);
  assert.deepEqual(typed.waiting, []);
});
