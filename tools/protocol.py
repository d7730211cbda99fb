"""Write the bridge's types, made from the pydantic models of the protocol."""

import dataclasses
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from pi_extkit import backend
from pi_extkit.extension import Hooks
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


class Types:
    def __init__(self) -> None:
        self.interfaces: dict[type, str] = {}

    def of(self, kind: Any, *, complete: bool) -> str:
        """Python writes every field. What it reads may leave out those that have a default."""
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

    def by_op(self, name: str, union: Any) -> str:
        """Map the `op` of each member of `union` to the type of its answer."""
        lines = []
        for model in get_args(union):
            (op,) = get_args(model.model_fields["op"].annotation)
            lines.append(f"{op}: {self.of(model.answer, complete=True)}")
        return _interface(name, lines)


def _interface(name: str, lines: list[str]) -> str:
    return "\n".join([f"export interface {name} {{", *(f"  {line};" for line in lines), "}"])


def generate() -> str:
    types = Types()
    written = {"Effect": protocol.Effect, "Query": protocol.Query, "Dialog": backend.Dialog}
    written["ToBridge"] = protocol.ToBridge
    read = {"Call": protocol.Call, "ToWorker": protocol.ToWorker}
    parts = [f"export type Protocol = {protocol.PROTOCOL};"]
    for unions, complete in (written, True), (read, False):
        for name, union in unions.items():
            parts.append(f"export type {name} = {types.of(union, complete=complete)};")
    types.of(Declaration, complete=False)
    hooks = vars(Hooks()).items()
    events = [f"{name}: {types.of(hook.event, complete=False)}" for name, hook in hooks]
    parts.append(_interface("Events", events))
    parts.append(types.by_op("CallAnswers", protocol.Call))
    parts.append(types.by_op("QueryAnswers", protocol.Query))
    parts.append(types.by_op("DialogAnswers", backend.Dialog))
    heading = "// Generated from the Python models by `nox -s generate`. Do not edit."
    return "\n".join([heading, *parts, *types.interfaces.values()]) + "\n"


if __name__ == "__main__":
    FILE.write_text(generate(), encoding="utf-8")
