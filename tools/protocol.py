"""Write the bridge's types, made from the pydantic models of the protocol."""

import dataclasses
import importlib
import pkgutil
from collections.abc import Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from pi_extkit import backend, events
from pi_extkit.hooks import Hooks
from pi_extkit.pi import protocol
from pi_extkit.pi.declaration import Declaration

FILE = Path("packages/core/src/pi_extkit/pi/bridge/rpc/protocol.d.ts")
SCALARS = {
    str: "string",
    Path: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    NoneType: "null",
}
SCALARS |= {None: "null", Any: "unknown", object: "unknown"}
FAMILIES = {
    backend.Effect: "Effect",
    backend.Query: "Query",
    backend.Dialog: "Dialog",
    events.Answer: "EventAnswer",
}
"""Base classes, each of which stands for the union of its subclasses."""


def members(family: type[BaseModel]) -> list[type[BaseModel]]:
    for package in backend, events:
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    return sorted(family.__subclasses__(), key=op_of)


def op_of(model: type[BaseModel]) -> str:
    (op,) = get_args(model.model_fields["op"].annotation)
    return op


class Types:
    def __init__(self) -> None:
        self.interfaces: dict[type, str] = {}

    def of(self, kind: Any, *, complete: bool) -> str:
        """Python writes every field. What it reads may leave out those that have a default."""
        if isinstance(kind, type) and kind in FAMILIES:
            return FAMILIES[kind]
        origin, arguments = get_origin(kind), get_args(kind)
        if origin is Annotated:
            return self.of(arguments[0], complete=complete)
        if origin is Literal:
            return " | ".join(f'"{value}"' for value in arguments)
        inner = [self.of(one, complete=complete) for one in arguments if one is not ...]
        if origin in (Union, UnionType):
            return " | ".join(inner)
        if origin is dict:
            return f"Record<string, {inner[1]}>"
        if origin is tuple and ... not in arguments:
            return f"[{', '.join(inner)}]"
        if origin in (list, tuple, frozenset):
            return f"Array<{inner[0]}>"
        return SCALARS.get(kind) or self.interface(kind, complete=complete)

    def interface(self, model: type, *, complete: bool) -> str:
        if model not in self.interfaces:
            if issubclass(model, BaseModel):
                fields = {n: (f.annotation, f.is_required()) for n, f in model.model_fields.items()}
            else:
                hints = get_type_hints(model)
                fields = {f.name: (hints[f.name], True) for f in dataclasses.fields(model)}
            lines = [
                f"{name}{'' if complete or required else '?'}: {self.of(kind, complete=complete)}"
                for name, (kind, required) in fields.items()
            ]
            self.interfaces[model] = _interface(model.__name__, lines)
        return model.__name__

    def by_op(self, name: str, models: Iterable[Any]) -> str:
        """Map the `op` of each model to the type of its answer."""
        return _interface(name, [f"{op_of(m)}: {self.of(m.answer, complete=True)}" for m in models])


def _interface(name: str, lines: list[str]) -> str:
    return "\n".join([f"export interface {name} {{", *(f"  {line};" for line in lines), "}"])


def generate() -> str:
    types = Types()
    written = {"ToBridge": protocol.ToBridge}
    read = {"Call": protocol.Call, "ToWorker": protocol.ToWorker}
    parts = [f"export type Protocol = {protocol.PROTOCOL};"]
    for family, name in FAMILIES.items():
        union = " | ".join(types.of(model, complete=True) for model in members(family))
        parts.append(f"export type {name} = {union};")
    for unions, complete in (written, True), (read, False):
        for name, union in unions.items():
            parts.append(f"export type {name} = {types.of(union, complete=complete)};")
    types.of(Declaration, complete=False)
    hooks = Hooks()
    heard = {name: getattr(hooks, name).event for name in dir(hooks) if not name.startswith("_")}
    lines = [f"{name}: {types.of(event, complete=False)}" for name, event in heard.items()]
    parts.append(_interface("Events", lines))
    parts.append(types.by_op("CallAnswers", get_args(protocol.Call)))
    parts.append(types.by_op("QueryAnswers", members(backend.Query)))
    parts.append(types.by_op("DialogAnswers", members(backend.Dialog)))
    heading = "// Generated from the Python models by `nox -s generate`. Do not edit."
    return "\n".join([heading, *parts, *types.interfaces.values()]) + "\n"


if __name__ == "__main__":
    FILE.write_text(generate(), encoding="utf-8")
