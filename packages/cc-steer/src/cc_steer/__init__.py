"""Keep typing while pi works: messages wait in view and arrive at the next tool boundary."""

from cc_steer.wiring import setup

__version__ = "0.4.1"

__all__ = ["setup"]
