"""JSON that carries any Python string."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python


def encode(value: object) -> bytes:
    """Return `value` as one line of UTF-8 JSON."""
    try:
        return to_json(value, by_alias=True, inf_nan_mode="null")
    except PydanticSerializationError:
        # pydantic's writer is ten times as fast, but refuses the lone surrogates of JavaScript.
        plain = TypeAdapter(object).dump_python(value, by_alias=True)
        return json.dumps(plain, default=to_jsonable_python, separators=(",", ":")).encode()


def plain(value: object) -> Any:
    """Return `value` as it is once it has been stored and read again."""
    return json.loads(encode(value))
