// The capabilities that few extensions use. Each file is read when it is first needed.
import { createRequire } from "node:module";

/**
 * @typedef {object} Rare
 * @property {typeof import("./capabilities/amending.js")} amending
 * @property {typeof import("./capabilities/compaction.js")} compaction
 * @property {typeof import("./capabilities/consulting.js")} consulting
 * @property {typeof import("./capabilities/display.js")} display
 * @property {typeof import("./capabilities/facts.js")} facts
 * @property {typeof import("./capabilities/instructions.js")} instructions
 * @property {typeof import("./capabilities/leaving.js")} leaving
 * @property {typeof import("./capabilities/news.js")} news
 * @property {typeof import("./capabilities/programs.js")} programs
 */

const load = createRequire(import.meta.url);

/** @template {keyof Rare} Name @param {Name} name @returns {Rare[Name]} */
export const rare = (name) => load(`./capabilities/${name}.js`);
