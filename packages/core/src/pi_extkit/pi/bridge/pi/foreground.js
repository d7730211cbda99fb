// The shell commands, the model's and the user's, that run in the foreground.

/** @typedef {{id: number, by: "model" | "user", began: number, awaited: boolean}} Running */

export class Foreground {
  /** The oldest comes first. @type {Set<Running>} */
  commands = new Set();
  /** How the user's last command failed. It is empty if the command did not. */
  failure = "";

  /** How long the oldest command has run, if there is one. */
  get seconds() {
    const [oldest] = this.commands;
    return oldest && (performance.now() - oldest.began) / 1000;
  }

  /** Return the id of the user's running command, and have an idle event follow its end. */
  awaitUser() {
    const command = this.commands.values().find(({ by }) => by === "user");
    if (command) command.awaited = true;
    return command?.id ?? null;
  }
}
