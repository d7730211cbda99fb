"""Keep the secrets in pi's environment variables out of what tools tell the model.

It finds a value only as it is, so it stops a stray `env` or `cat .env`, not a determined model.
"""

import os
import re

from pi_extkit import Amend, Api, Host, ToolFinished

SECRET = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)($|_)")


def setup(api: Api) -> None:
    names = {value: name for name, value in os.environ.items() if SECRET.search(name)}
    values = sorted((value for value in names if len(value) >= 8), key=len, reverse=True)

    @api.on.tool_finished.when(lambda: values)
    def redact(call: ToolFinished, host: Host) -> Amend | None:
        text, found = re.subn(
            "|".join(map(re.escape, values)),
            lambda secret: f"[the value of {names[secret[0]]}]",
            host.tool_output(call),
        )
        return Amend(text) if found else None
