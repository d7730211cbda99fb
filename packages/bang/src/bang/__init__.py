"""Have pi's model react to your `!command` as soon as it finishes."""

from bang.wiring import setup

__version__ = "0.4.0"

__all__ = ["setup"]
