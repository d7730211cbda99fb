"""Ask before a risky shell command, and keep `edit` and `write` away from some files.

It catches slips, and is no sandbox: a command can be spelt in ways that no pattern knows.
Both lists can be replaced under `ask-first` in pi's settings.json.
"""

import re
from fnmatch import fnmatch
from pathlib import Path

from pi_extkit import Api, Block, Host, Settings, ToolCall


class Rules(Settings):
    risky: tuple[re.Pattern[str], ...] = (
        re.compile(r"\bsudo\b|\brm\s+(-\S+\s+)*(-\w*[rR]|--recursive)"),
        re.compile(r"\bgit\s+(push\b.*\s(-f|--force)|reset\s+--hard|clean\b)"),
    )
    protected: tuple[str, ...] = (".env", ".env.*", ".git", "node_modules")


def setup(api: Api) -> None:
    rules = api.settings(Rules)

    @api.on.tool_call
    def check(call: ToolCall, host: Host) -> Block | None:
        if call.name == "bash":
            command = str(host.tool_input(call)["command"])
            if any(pattern.search(command) for pattern in rules.risky) and not (
                host.session.can_ask and host.agrees(f"Run this command?\n{command}")
            ):
                return Block("The user has not allowed this command.")
        elif call.name in ("edit", "write"):
            given = str(host.tool_input(call)["path"]).removeprefix("@")  # As pi reads it.
            path = (host.session.cwd / Path(given).expanduser()).resolve()
            if any(fnmatch(part, name) for part in path.parts for name in rules.protected):
                return Block(f"{given} is protected. Ask the user to change it.")
        return None
