"""Take orders from pi, one JSON list per line, and clear up as soon as that pipe closes.

`["watch", key, pid]` names a job's shell, and `["ended", key]` says that the shell has exited.
`["stop", key]` is answered with the key once the job has gone. `["remove", path]` is for the end.
The argument is the folder of the jobs' output files.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pi_extkit.pi.sweeper.family import TICK, Family, end, processes
else:
    from family import TICK, Family, end, processes

KEPT_SECONDS = 7 * 86_400


def remove(path: str) -> None:
    import shutil

    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        os.unlink(path)  # `rmtree` leaves a file or a link.


def remove_old_output(folder: str) -> None:
    """A job's file may be a link to the one beside it in which pi has kept the output."""
    for entry in os.scandir(folder):
        if not (entry.name.startswith("pi-job-") and entry.name.endswith(".log")):
            continue
        with suppress(OSError):
            own, target = entry.stat(follow_symlinks=False), os.path.realpath(entry)
            written = entry.stat() if os.path.exists(target) else own
            if written.st_mtime < time.time() - KEPT_SECONDS and own.st_uid == written.st_uid:
                os.unlink(entry)
                if target.startswith(os.path.join(os.path.realpath(folder), "pi-bash-")):
                    os.unlink(target)


def listen(orders: SimpleQueue[Any]) -> None:
    with suppress(OSError, ValueError):  # pi may be killed in the middle of a line.
        for line in sys.stdin.buffer:
            orders.put(json.loads(line))
    orders.put(None)


def serve(families: dict[int, Family], paths: set[str]) -> None:
    orders: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=listen, args=[orders], daemon=True).start()
    stopping: set[int] = set()
    while True:
        batch = []
        with suppress(Empty):
            batch.append(orders.get(timeout=TICK if stopping else None))
            while True:
                batch.append(orders.get_nowait())
        needed = stopping or any(order and order[0] != "remove" for order in batch)
        table = processes() if needed else {}
        for order in batch:
            match order:
                case ["watch", key, pid]:
                    families[key] = Family(pid, table)
                case ["ended", key] if key in families:
                    families[key].leader_ended(table)
                    if not families[key].members(table):
                        del families[key]
                case ["stop", key]:
                    stopping.add(key)
                    if key in families:
                        families[key].stop(table)
                case ["remove", path]:
                    paths.add(path)
                case None:
                    return
        for key in list(stopping):
            if key not in families or families[key].has_stopped(table):
                stopping.remove(key)
                with suppress(OSError):
                    os.write(1, b"%d\n" % key)


def main() -> None:
    families: dict[int, Family] = {}
    paths: set[str] = set()
    threading.Thread(target=remove_old_output, args=[sys.argv[1]]).start()
    serve(families, paths)
    end(list(families.values()))
    for path in paths:
        remove(path)


main()
