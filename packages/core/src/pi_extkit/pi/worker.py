"""The process that runs every extension of one Python environment for the bridge."""

import ctypes
import os
import signal
import sys
import threading

from pi_extkit.pi import protocol
from pi_extkit.pi.adapter import OpenCall
from pi_extkit.pi.log import record
from pi_extkit.pi.serving import Served
from pi_extkit.pi.wire import Wire


def serve(wire: Wire, log: str) -> None:
    """Hand each message to its extension, for one session after another."""
    extensions: dict[str, Served] = {}
    for message in wire.listen():
        if isinstance(message, protocol.Cancel):
            for extension in extensions.values():
                extension.cancel(message.id)
            continue
        if isinstance(message.call, protocol.Start):
            if earlier := extensions.get(message.to):
                earlier.close()
            extensions[message.to] = Served(message.to, message.call, wire, log)
        extensions[message.to].accept(OpenCall(message, wire))


def _end_with_parent() -> None:
    """A closed pipe ends an idle worker. This also ends one that is stuck in a handler."""
    if sys.platform == "linux":
        pr_set_pdeathsig = 1
        ctypes.CDLL(None).prctl(pr_set_pdeathsig, signal.SIGKILL, 0, 0, 0)
    elif sys.platform != "win32":
        import select

        def watch(parent: int) -> None:
            exited = select.kevent(parent, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
            select.kqueue().control([exited], 1)
            os._exit(0)

        threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def main() -> None:
    if sys.argv[3:] != [str(protocol.PROTOCOL)]:
        sys.exit("pi-extkit was replaced while pi was running; restart pi")
    log, prints = sys.argv[1], sys.argv[2] or os.devnull
    # Extensions and their children get other standard streams, so none can reach the protocol.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(prints, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), 1)
    os.dup2(1, 2)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _end_with_parent()

    try:
        serve(Wire(reader, writer), log)
    except Exception as error:
        record(log, "pi-extkit", "the worker", error)
        os._exit(1)
    os._exit(0)  # pi has gone. No thread of an extension's may keep us.
