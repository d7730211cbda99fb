// Draws the styled text that extensions push: statuses, widgets, the header and footer, and cards.
/** @import { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Component } from "@earendil-works/pi-tui" */
/** @import { Alert, Card, SetThinkingLabel, SetTheme, SetTitle, SetWorking, Show, Span } from "../rpc/protocol.js" */
import { tui } from "../pi/modules.js";
import { inert, inertLines } from "../pi/text.js";

export const CARD_ENTRY = "extkit-card";

/** @param {Span[]} spans @param {Theme} [theme] None outside the terminal. */
function paint(spans, theme, clean = inert) {
  const pieces = spans.map(({ text, color, bold }) => {
    const safe = bold && theme ? theme.bold(clean(text)) : clean(text);
    return color && theme ? theme.fg(color, safe) : safe;
  });
  return pieces.join("");
}

/** @param {Span[]} spans @param {Theme} theme @param {number} width */
function layOut(spans, theme, width) {
  const split = spans.findIndex(({ right }) => right);
  const left = paint(split < 0 ? spans : spans.slice(0, split), theme);
  const right = split < 0 ? "" : paint(spans.slice(split), theme);
  const gap = Math.max(left ? 1 : 0, width - tui.visibleWidth(left + right));
  return right ? left + " ".repeat(gap) + right : left;
}

/** Make a component that is clipped to the width, and drawn again only for another width or theme. @param {(width: number) => readonly string[]} draw @returns {Component} */
function clipped(draw) {
  /** @type {{width: number, lines: string[]} | undefined} */
  let drawn;
  return {
    render(width) {
      if (drawn?.width !== width)
        drawn = { width, lines: draw(width).map((line) => tui.truncateToWidth(line, width, "…")) };
      return drawn.lines;
    },
    invalidate: () => (drawn = undefined),
  };
}

/** A stored card that is malformed throws here, where pi catches it. @param {Card} card @param {boolean} expanded @param {Theme} theme */
export function drawCard({ lines, details }, expanded, theme) {
  const shown = [...lines, ...(expanded ? details : [])];
  const box = new tui.Box(1, 1, (text) => theme.bg("customMessageBg", text));
  box.addChild(new tui.Text(shown.map((line) => paint(line, theme, inertLines)).join("\n"), 0, 0));
  return clipped((width) => box.render(width));
}

export class Display {
  /** How to take back what each extension has set, by what it is. @type {Map<string, {owner: string, undo(): void}>} */
  #set = new Map();
  #ui;
  #interactive;

  /** @param {Pick<ExtensionContext, "ui" | "mode">} ctx */
  constructor({ ui, mode }) {
    this.#ui = ui;
    this.#interactive = mode === "tui";
  }

  /** @param {string} owner @param {Show} effect */
  show(owner, effect) {
    const { place, lines } = effect;
    const shared = place === "header" || place === "footer";
    const key = shared ? place : `${owner}:${place}`;
    if (lines.length) this.#own(key, owner, () => this.#draw(key, { ...effect, lines: [] }));
    // Only the extension that has the header or the footer can give it back.
    else if (this.#set.get(key)?.owner === owner) this.#set.delete(key);
    else return;
    this.#draw(key, effect);
  }

  /** @param {string} owner @param {Pick<SetWorking, "message" | "frames" | "interval">} effect */
  setWorking(owner, { message, frames, interval }) {
    const [ui, theme] = [this.#ui, this.#theme];
    ui.setWorkingMessage(message ? paint(message, theme) : undefined);
    const pictures = frames?.map((frame) => paint([frame], theme));
    ui.setWorkingIndicator(pictures && { frames: pictures, intervalMs: interval * 1000 });
    this.#own("working", owner, () => {
      ui.setWorkingMessage();
      ui.setWorkingIndicator();
    });
  }

  /** @param {SetThinkingLabel} effect */
  setThinkingLabel({ text }) {
    this.#ui.setHiddenThinkingLabel(text === null ? undefined : inert(text));
  }

  /** @param {SetTitle} effect */
  setTitle({ text }) {
    this.#ui.setTitle(inert(text));
  }

  /** pi gets the theme itself, because it would save a name as the user's setting. @param {SetTheme} query */
  setTheme({ name }) {
    if (!this.#interactive) return "there is no terminal";
    const theme = this.#ui.getTheme(name);
    return theme ? (this.#ui.setTheme(theme).error ?? null) : `there is no theme ${name}`;
  }

  /** @param {Alert} effect */
  alert(effect) {
    if (!this.#interactive) return;
    const [title, text] = [effect.title, effect.text].map((part) => inert(part.slice(0, 500)));
    process.stdout.write(
      process.env.KITTY_WINDOW_ID
        ? `\x1b]99;i=extkit:d=0;${title}\x1b\\\x1b]99;i=extkit:p=body;${text}\x1b\\`
        : `\x1b]777;notify;${title.replaceAll(";", ",")};${text}\x07`,
    );
  }

  /** Remove what an extension shows, which would go stale once it has stopped. @param {string} name */
  clear(name) {
    for (const [key, { owner, undo }] of this.#set)
      if (owner === name && this.#set.delete(key)) undo();
  }

  get #theme() {
    return this.#interactive ? this.#ui.theme : undefined;
  }

  /** @param {string} key @param {string} owner @param {() => void} undo */
  #own(key, owner, undo) {
    this.#set.set(key, { owner, undo });
  }

  /** @param {string} key @param {Show} effect */
  #draw(key, { place, lines }) {
    const ui = this.#ui;
    const shown = lines.length > 0;
    /** @param {number} margin */
    const component = (margin) =>
      clipped((width) =>
        lines.map((line) => " ".repeat(margin) + layOut(line, ui.theme, width - 2 * margin)),
      );
    if (place === "status") ui.setStatus(key, shown ? paint(lines[0], this.#theme) : undefined);
    else if (place === "header") ui.setHeader(shown ? () => component(1) : undefined);
    else if (place === "footer")
      ui.setFooter(
        shown
          ? (_ui, _theme, data) => withStatuses(component(0), data.getExtensionStatuses.bind(data))
          : undefined,
      );
    else {
      const options = /** @type {const} */ ({ placement: `${place}Editor` });
      if (shown && this.#interactive) ui.setWidget(key, () => component(1), options);
      else ui.setWidget(key, shown ? lines.map((line) => paint(line)) : undefined, options);
    }
  }
}

/** Keep the statuses below a footer, because one may be the only sign of a mode. @param {Component} footer @param {() => ReadonlyMap<string, string>} statuses @returns {Component} */
function withStatuses(footer, statuses) {
  return {
    render(width) {
      const line = [...statuses().values()].join(" ").replace(/[\r\n\t]/g, " ");
      return [...footer.render(width), ...(line ? [tui.truncateToWidth(line, width, "…")] : [])];
    },
    invalidate: () => footer.invalidate(),
  };
}
