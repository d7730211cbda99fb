import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { EditorComponent } from "@earendil-works/pi-tui";

export interface Registration {
  python: string;
  bridge: string;
  declaration: string;
  folder: string;
  userBase?: string | null;
  logPrints?: boolean;
}

export interface Binding {
  trigger: string;
  text: string[] | null;
  busy: boolean | null;
  in_autocomplete: boolean;
}

export interface Row {
  text: string;
  hints: { triggers: string[]; label: string }[];
  dim: boolean;
}

export interface View {
  listen: string[];
  bindings: Binding[];
  rows: Row[];
  badges: { cells: string; fallback: string }[];
}

export interface Guard {
  kind: string;
  version: number;
  field: string;
  armed_when: boolean;
  flag: string | null;
  read_only: string[];
}

export interface Declaration {
  protocol: number;
  name: string;
  target: string;
  on_demand: boolean;
  commands: Record<string, { description: string; choices: string[] }>;
  flags: Record<string, string>;
  entries: string[];
  lines: Record<string, string>;
  nudges: string[];
  tags?: string[];
  guards: Guard[];
  view: View;
}

/** One Python extension in one session, with all that it has pushed to the bridge. */
export interface Extension {
  name: string;
  declaration: Declaration;
  worker: import("./worker.js").Worker;
  /** Its registration. */
  folder: string;
  /** Flags that it has not been told of yet. */
  flags: string[];
  view: View;
  pins: { kind: string; text: string; quote: string | null; with_notes: boolean }[];
  note: { text: string | null; closing: string | null };
  memory?: { state: unknown; unsent: string; file: string | null };
  /** Why it cannot run. */
  down?: string;
}

/** A line on the wire. `wire.py` and `adapter.py` define the fields. */
export type Message = Record<string, any>;

/** What a call's handlers may reach while the call is open. */
export interface Scope {
  input?: Record<string, unknown>;
  draft?: string;
  signal?: AbortSignal;
  command?: ExtensionCommandContext;
  /** To run once the call is over. */
  after?: () => Promise<unknown>;
}

export type LiveEditor = EditorComponent & {
  onEscape?: () => void;
  actionHandlers?: Map<string, () => unknown>;
  getCursor?(): { line: number; col: number };
  isShowingAutocomplete?(): boolean;
};
