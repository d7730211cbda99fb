"""The worker's log: where an extension failed, and never what the user wrote."""

import os
import time

LIMIT = 1_000_000


def record(path: str, name: str, where: str, error: BaseException) -> None:
    """The error's own text stays out: it may quote a message."""
    import traceback

    frames = "".join(traceback.format_tb(error.__traceback__))
    entry = f"{time.strftime('%F %T')} {name}: {type(error).__name__} in {where}\n{frames}"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as log:
            if log.tell() > LIMIT:
                log.truncate(0)
            log.write(entry)
    except OSError:
        pass  # The notice on screen names the cause as well.
