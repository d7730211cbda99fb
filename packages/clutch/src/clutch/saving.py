"""`/clutch save`: write the plan to a file."""

import os

from pi_extkit import Host

DEFAULT = "PLAN.md"


def save_plan(plan: str, name: str, host: Host) -> None:
    if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1]
    path = host.session.cwd / os.path.expanduser(name)
    content = plan.rstrip("\n").encode(errors="replace") + b"\n"
    try:
        if name.endswith("/") or path.is_dir():
            path /= DEFAULT
        path.parent.mkdir(parents=True, exist_ok=True)
        replace = os.path.lexists(path)
        if replace and host.select(f"{path} exists.", ["Keep it", "Overwrite it"]) != 1:
            host.notify(f"The plan was not saved: {path} exists.", "warning")
            return
        with path.open("wb" if replace else "xb") as file:
            file.write(content)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        host.notify(f"The plan was not saved to {path}: {cause}.", "error")
    else:
        host.notify(f"Saved the plan to {path}.")
