import type { Input } from "../input/parts.js";
import type { Session } from "../pi/session.js";
import type { Activity } from "./activity.js";
import type { Delivery } from "./delivery.js";
import type { Intake } from "./intake.js";
import type { Interruption } from "./interruption.js";
import type { Lines } from "./lines.js";
import type { Stamps } from "./stamps.js";

export type Messages = Input & {
  lasting: { bridges: { get(manager: object): { session?: Session } | undefined } };
  activity: Activity;
  delivery: Delivery;
  intake: Intake;
  interruption: Interruption;
  lines: Lines;
  stamps: Stamps;
};
