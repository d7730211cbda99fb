// Names the keys that extensions have described: all in `/keys`, and each one's first key once.
// pi's `/hotkeys` lists only shortcuts that take their key at all times, which ours must not.
/** @import { Base } from "../pi/parts.js" */
/** @import { Hint } from "../rpc/protocol.js" */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isTaken } from "../pi/commands.js";
import { nameKeys } from "../pi/editor.js";
import { inert } from "../pi/text.js";

const WIDGET = "pi-extkit.keys";

export class Legend {
  /** By the name of the extension. @type {Map<string, Hint[]>} */
  #hints = new Map();
  #parts;

  /** @param {Base & {folder: string}} parts */
  constructor(parts) {
    this.#parts = parts;
    const { pi, roster, interactive } = parts;
    pi.on("resources_discover", () => {
      const described = roster.peers.some(({ declaration }) => declaration.describes_keys);
      if (!interactive || !described || isTaken(pi, "keys")) return;
      pi.registerCommand("keys", {
        description: "List the keys of Python extensions",
        handler: () => roster.start().then(parts.safely(() => this.#list())),
      });
    });
  }

  /** @param {string} name @param {Hint[]} hints */
  describe(name, hints) {
    const bound = hints.filter(({ triggers }) => nameKeys(triggers));
    this.#hints.set(name, bound);
  }

  /**
   * Name the first key of each extension that has never been introduced, until the agent starts.
   * It is no notice, because pi lets one notice replace another.
   */
  introduce() {
    const { ctx, folder, pi } = this.#parts;
    const named = [];
    for (const [name, [first]] of this.#hints) {
      const marker = join(folder, "introduced", name);
      if (!first || existsSync(marker)) continue;
      named.push(`${nameKeys(first.triggers)}: ${first.label}`);
      try {
        mkdirSync(dirname(marker), { recursive: true });
        writeFileSync(marker, "");
      } catch {} // The next start then names the key again.
    }
    if (!named.length) return;
    const lines = [...named, "/keys lists the other keys."];
    ctx.ui.setWidget(
      WIDGET,
      lines.map((line) => ctx.ui.theme.fg("dim", inert(line))),
    );
    pi.on("agent_start", () => ctx.ui.setWidget(WIDGET, undefined));
  }

  #list() {
    const { notices, roster } = this.#parts;
    const hints = roster.peers.flatMap(({ name }) => this.#hints.get(name) ?? []);
    const keys = hints.map(({ triggers }) => nameKeys(triggers));
    const width = Math.max(...keys.map(({ length }) => length));
    const lines = hints.map(({ label }, index) => `${keys[index].padEnd(width)}  ${label}`);
    notices.notify(lines.join("\n") || "No extension that runs has keys.", "info");
  }
}
