"""Starts the worker with lazy imports, so that it loads only the modules that it uses.

Those that it does not use include OpenSSL, e-mail and asyncio, and would be a quarter of its
memory. This runs as a script, because importing our package already imports pydantic.
"""

import gc
import sys
from importlib import import_module


def is_lazy(importer: str | None, name: str, names: object) -> bool:
    """A fault in our own modules or in pydantic's must show at the start, not in a handler."""
    return name.endswith(".coroutines") or not name.startswith(("pi_extkit", "pydantic"))


def main() -> None:
    sys.set_lazy_imports_filter(is_lazy)
    sys.set_lazy_imports("all")
    gc.disable()  # Imports leave next to no garbage.
    worker = import_module(sys.argv.pop(1))
    gc.freeze()
    gc.enable()
    sys.set_lazy_imports("normal")  # Extensions import as they would anywhere.
    sys.set_lazy_imports_filter(None)
    worker.main()


main()
