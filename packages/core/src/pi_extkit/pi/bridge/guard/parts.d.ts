import type { Base } from "../pi/parts.js";
import type { Family, Inheritance } from "./inheritance.js";
import type { Guards } from "./verdicts.js";

export type Guard = Base & {
  lasting: { family: Family };
  guards: Guards;
  inheritance: Inheritance;
};
