"""The model in use."""

from typing import ClassVar, Literal

from pi_extkit.backend import Query
from pi_extkit.host import Model


class GetModel(Query):
    answer: ClassVar[object] = Model | None
    op: Literal["model"] = "model"


class SetModel(Query):
    answer: ClassVar[object] = str | None
    op: Literal["set_model"] = "set_model"
    model: Model
