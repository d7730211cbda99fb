"""Refuses a function that the host could not call, while its author is still looking."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any, NoReturn

from pi_extkit.host import Host


def refuse(function: Callable[..., Any], role: str, expected: str) -> NoReturn:
    inner = inspect.unwrap(getattr(function, "func", function))
    code = getattr(inner, "__code__", None)
    where = f"{code.co_filename}:{code.co_firstlineno}: " if code else ""
    name = getattr(inner, "__name__", repr(inner))
    raise TypeError(f"{where}{name} cannot be {role}: expected {expected}")


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature, in which a name that only a type checker imports stays unresolved."""
    try:
        return inspect.signature(function, eval_str=True)
    except NameError, AttributeError:
        return inspect.signature(function, annotation_format=Format.FORWARDREF)


def check(
    function: Callable[..., Any],
    role: str,
    *,
    plain: bool = False,
    yields: bool = False,
    **parameters: type,
) -> None:
    """Raise `TypeError` unless `function` takes these, in this order. `plain` forbids `async`."""
    listed = ", ".join(f"{name}: {kind.__name__}" for name, kind in parameters.items())
    if not callable(function):
        refuse(function, role, f"a function of ({listed})")
    try:
        signature = signature_of(function)
    except ValueError:  # Some built-in functions have none.
        return
    try:
        bound = signature.bind(*parameters.values())
    except TypeError:
        refuse(function, role, f"the parameters ({listed})")
    for name, given in bound.arguments.items():
        if not _accepts(signature.parameters[name].annotation, given):
            refuse(function, role, f"the parameters ({listed})")
    if plain and inspect.iscoroutinefunction(function):
        refuse(function, role, "def, not async def")
    if (inspect.isgeneratorfunction(function) and not yields) or inspect.isasyncgenfunction(
        function
    ):
        refuse(function, role, "a function that returns, not one that yields")


def _accepts(annotation: object, given: object) -> bool:
    """Only a plain class is judged. The rest is a type checker's job."""
    if annotation in (inspect.Parameter.empty, Any) or not isinstance(annotation, type):
        return True
    if not isinstance(given, type) or annotation in given.__mro__:
        return True
    return annotation is not Host and getattr(annotation, "_is_protocol", False)
