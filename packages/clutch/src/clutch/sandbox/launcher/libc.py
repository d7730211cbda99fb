"""Calls into the C library, with the few parts of `ctypes` that this takes."""

import _ctypes
import posix


class Word(_ctypes._SimpleCData):  # type: ignore[type-arg]
    _type_ = "l"


class Pointer(_ctypes._SimpleCData):  # type: ignore[type-arg]
    """As `bytes`, the address of the bytes that it was given."""

    _type_ = "z"


class Byte(_ctypes._SimpleCData):  # type: ignore[type-arg]
    _type_ = "c"


class Function(_ctypes.CFuncPtr):
    _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_USE_ERRNO


_library = _ctypes.dlopen(None)  # type: ignore[arg-type]
_functions: dict[str, Function] = {}


def attempt(name: str, *arguments: object) -> int:
    """Return the function's `int`, which is negative if it has failed."""
    if name not in _functions:
        _functions[name] = Function(_ctypes.dlsym(_library, name))
    result: int = _functions[name](*[Word(one) if type(one) is int else one for one in arguments])
    return result


def call(name: str, *arguments: object) -> int:
    if (result := attempt(name, *arguments)) < 0:
        number = _ctypes.get_errno()
        raise OSError(number, f"{name} {arguments[0]!r}: {posix.strerror(number)}")
    return result
