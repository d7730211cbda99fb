"""An extension's section of the agent's settings."""

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel


class Settings(BaseModel):
    """Base of a settings section. Every field needs a default; users write names in camelCase."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", frozen=True)


class Configured[SettingsT: Settings]:
    """Validated settings. A bad key falls back to its default and leaves the others in force."""

    def __init__(self, model: type[SettingsT], section: object) -> None:
        self.problems: list[str] = []
        if not isinstance(section, dict):
            if section is not None:
                self.problems.append("its settings must be an object")
            section = {}
        try:
            self.value = model.model_validate(section)
        except ValidationError as error:
            known = ", ".join(field.alias or name for name, field in model.model_fields.items())
            causes = {
                problem["loc"][0]: (
                    f"unknown; the settings are {known}"
                    if problem["type"] == "extra_forbidden"
                    else problem["msg"].removeprefix("Value error, ")
                )
                for problem in error.errors()
                if problem["loc"]
            }
            self.problems += [f'setting "{key}" is ignored ({why})' for key, why in causes.items()]
            self.value = model.model_validate({k: v for k, v in section.items() if k not in causes})
