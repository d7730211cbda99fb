"""A plan mode for pi in which neither the model's tools nor its shell can write."""

from clutch.wiring import setup

__version__ = "0.4.1"

__all__ = ["setup"]
