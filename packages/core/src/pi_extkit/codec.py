"""JSON that carries any Python string, lone surrogates included, which pydantic's own cannot."""

import json

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True)
    if hasattr(value, "__dataclass_fields__"):
        return vars(value)
    return to_jsonable_python(value)


_ENCODER = json.JSONEncoder(default=_plain, separators=(",", ":"), allow_nan=False)


def encode(value: object) -> bytes:
    """Return `value` as one line of ASCII JSON."""
    return _ENCODER.encode(value).encode("ascii")
