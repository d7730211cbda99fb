"""The extension packages in this Python environment, as their entry points announce them."""

from importlib.metadata import EntryPoint, entry_points


def extensions() -> dict[str, str]:
    """Map each extension's name in pi to its import name."""
    return dict(sorted((one.name, one.value) for one in entry_points(group="pi_extkit.extensions")))


def checks(name: str) -> list[EntryPoint]:
    """Return what the extension called `name` adds to `doctor`."""
    return list(entry_points(group="pi_extkit.checks", name=name))
