"""Runs a shell command, unparsed, where it can change nothing.

`launcher/` runs once per command, in a Python of its own. The rest prepares that, in the worker.
"""
