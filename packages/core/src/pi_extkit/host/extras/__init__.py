"""The general kit: the calls and events for other authors. It is complete, and grows no further."""
