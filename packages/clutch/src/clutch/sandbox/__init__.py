"""Runs a shell command, unparsed, where it can change nothing.

`launch.py` and `supervise.py` run once per command, in a Python of their own.
"""
