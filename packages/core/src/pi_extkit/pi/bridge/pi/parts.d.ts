// The parts of a session's bridge that every folder may use. Each folder above adds its own.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Roster } from "../rpc/roster.js";
import type { Branch } from "./branch.js";
import type { PromptEditor } from "./editor.js";
import type { Foreground } from "./foreground.js";
import type { Mode } from "./mode.js";
import type { Notices } from "./notices.js";
import type { Screen } from "./screen.js";
import type { Seam } from "./seams.js";
import type { Session } from "./session.js";
import type { Tools } from "./tools.js";

export interface Base {
  pi: ExtensionAPI;
  ctx: ExtensionContext;
  /** The user is typing in a terminal. */
  interactive: boolean;
  /** The session has begun to end. */
  ending: boolean;
  /** The seams that this pi lacks, and without which the bridge can still run. */
  missing: Seam[];
  /** What is added here is undone once the session has ended. */
  cleanup: DisposableStack;
  notices: Notices;
  safely: Notices["safely"];
  branch: Branch;
  screen: Screen;
  editor: PromptEditor;
  session: Session;
  /** It is absent outside the terminal, and if its seam is missing. */
  mode: Mode | undefined;
  tools: Tools;
  foreground: Foreground;
  roster: Roster;
  /** Call this when anything that is shown or guarded has changed. */
  refresh(): void;
}
