"""Starts the module that is named first, without the imports that pydantic seldom uses.

Those bring in OpenSSL, e-mail and archives: a fifth of the worker's memory and of its start. This
runs as a script, because importing our package imports pydantic.
"""

import gc
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

SELDOM_USED = ("importlib.metadata", "secrets")


class _Later(ModuleType):
    """Each of its functions imports the real module when it is called."""

    def __getattr__(self, name: str) -> Callable[..., object]:
        if name.startswith("__"):
            raise AttributeError(name)

        def call(*arguments: object, **options: object) -> object:
            self.withdraw()
            return getattr(import_module(self.__name__), name)(*arguments, **options)

        return call

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


def main() -> None:
    stand_ins = [_Later(name) for name in SELDOM_USED]
    for module in stand_ins:
        sys.modules.setdefault(module.__name__, module)
    gc.disable()  # Imports leave next to no garbage.
    program = import_module(sys.argv.pop(1))
    gc.freeze()
    gc.enable()
    for module in stand_ins:  # Extensions get the real ones.
        module.withdraw()
    program.main()


main()
