"""A Python function as a tool for the model."""

import inspect
import re
from annotationlib import Format, ForwardRef
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, get_type_hints

from pydantic import ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import Doc

from pi_extkit.api.signatures import refuse, signature_of
from pi_extkit.codec import encode
from pi_extkit.host import Host
from pi_extkit.host.base import Value

RESULT_LIMIT = 200_000
"""Characters of a result that the model gets."""


class ToolResult(Value):
    """What the model gets of a tool. Return one to fail without raising, or to end the run."""

    text: str
    is_error: bool = False
    final: bool = False
    """The model is not asked again, if every other call of its reply says so too."""

    @classmethod
    def of(cls, value: object, *, is_error: bool = False) -> ToolResult:
        """Text stays text, and anything else becomes JSON."""
        final = False
        if isinstance(value, ToolResult):
            is_error, final, value = value.is_error, value.final, value.text
        text = value if isinstance(value, str) else "" if value is None else encode(value).decode()
        if (more := len(text) - RESULT_LIMIT) > 0:
            text = f"{text[:RESULT_LIMIT]}\n[Cut here: {more:,} more characters]"
        return cls(text=text, is_error=is_error, final=final)


class _Untitled(GenerateJsonSchema):
    """Titles only repeat the names, at the model's expense."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _is_host(hint: object) -> bool:
    """`Host` counts also where only a type checker imports it."""
    return hint is Host or (isinstance(hint, ForwardRef) and hint.__forward_arg__ == "Host")


def _field(name: str, hint: object) -> object:
    """Return what pydantic needs to know of a parameter. A `Doc` in its type describes it."""
    docs = [one.documentation for one in getattr(hint, "__metadata__", ()) if isinstance(one, Doc)]
    return Field(alias=name, description=inspect.cleandoc(docs[-1])) if docs else Field(alias=name)


class Tool:
    def __init__(
        self, function: Callable[..., Any], *, read_only: bool, setting: str | None = None
    ) -> None:
        self.name: str = getattr(function, "__name__", "")
        self.description = inspect.getdoc(function) or self.name.replace("_", " ")
        self.read_only = read_only
        self.setting = setting
        self._function = function
        if not re.fullmatch(r"\w{1,64}", self.name, re.ASCII):
            refuse(function, "a tool", "a name of at most 64 ASCII letters, digits and _")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            refuse(function, "a tool", "a function that returns; host.progress reports progress")
        hints = get_type_hints(function, include_extras=True, format=Format.FORWARDREF)
        hints.pop("return", None)
        self._hosts = [name for name, hint in hints.items() if _is_host(hint)]
        fields: dict[str, Any] = {}
        for name, parameter in signature_of(function).parameters.items():
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                refuse(function, "a tool", f"parameters that are passed by name, unlike {name}")
            if name not in hints:
                refuse(function, "a tool", f"a type annotation on {name}")
            if name not in self._hosts:
                default = ... if parameter.default is parameter.empty else parameter.default
                # The prefix keeps a parameter such as `json` clear of pydantic's own names.
                fields[f"p_{name}"] = (Annotated[hints[name], _field(name, hints[name])], default)
        try:
            self._arguments = create_model(
                self.name, __config__=ConfigDict(extra="forbid"), **fields
            )
            self.schema = self._arguments.model_json_schema(schema_generator=_Untitled)
        except PydanticUserError as error:
            cause = error.message.splitlines()[0].partition(". ")[0]
            refuse(function, "a tool", f"parameters that JSON can express ({cause})")
        del self.schema["title"]

    def bind(self, arguments: Mapping[str, object], host: Host) -> Callable[[], Any] | ToolResult:
        """Return the call to make, or what to tell the model about its arguments."""
        try:
            given = self._arguments.model_validate(arguments)
        except ValidationError as error:
            causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return ToolResult.of(f"Invalid arguments. {'; '.join(causes)}", is_error=True)
        values = {name.removeprefix("p_"): value for name, value in given}
        return partial(self._function, **values, **dict.fromkeys(self._hosts, host))
