"""Write the bridge's types, made from the pydantic models of the protocol."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from pi_extkit.api.hooks import Hooks
from pi_extkit.host.base import Answer, Change, Dialog, Effect, Query, answer_type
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
    Effect: "Effect",
    Query: "Query",
    Change: "Change",
    Dialog: "Dialog",
    Answer: "EventAnswer",
}
"""Base classes, each of which stands for the union of its subclasses."""


def members(family: type[BaseModel]) -> list[type[BaseModel]]:
    """Return its subclasses, which follow a class such as `Query[bool]` if it is generic."""
    found = [one for near in family.__subclasses__() for one in [near, *near.__subclasses__()]]
    return sorted((model for model in found if "op" in model.model_fields), key=op_of)


def op_of(model: type[BaseModel]) -> str:
    (op,) = get_args(model.model_fields["op"].annotation)
    return op


class Types:
    def __init__(self) -> None:
        self.interfaces: dict[type, str] = {}

    def of(self, kind: Any, *, complete: bool) -> str:
        """Python writes every field. What it reads may leave out those that have a default."""
        generic = getattr(kind, "__pydantic_generic_metadata__", {}).get("origin")
        if isinstance(kind, type) and (generic or kind) in FAMILIES:
            return FAMILIES[generic or kind]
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
        answers = {op_of(m): m.answer if hasattr(m, "answer") else answer_type(m) for m in models}
        return _interface(name, [f"{op}: {self.of(a, complete=True)}" for op, a in answers.items()])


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
    parts.append(types.by_op("QueryAnswers", members(Query)))
    parts.append(types.by_op("ChangeAnswers", members(Change)))
    parts.append(types.by_op("DialogAnswers", members(Dialog)))
    heading = "// Generated from the Python models by `nox -s generate`. Do not edit."
    return "\n".join([heading, *parts, *types.interfaces.values()]) + "\n"


if __name__ == "__main__":
    FILE.write_text(generate(), encoding="utf-8")
