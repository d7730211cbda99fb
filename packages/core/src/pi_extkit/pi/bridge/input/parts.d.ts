import type { Base } from "../pi/parts.js";
import type { Channel } from "./channel.js";
import type { Dialogs } from "./dialogs.js";
import type { Draft, Drafts } from "./drafts.js";
import type { Keys } from "./keys.js";
import type { Painter } from "./painting.js";

export type Input = Base & {
  lasting: { draft: Draft; takeKeys: (() => string[]) | undefined };
  channel: Channel;
  dialogs: Dialogs;
  drafts: Drafts;
  keys: Keys;
  painter: Painter;
};
