"""Gives the user's shell command a terminal. It runs as a script, on the standard library alone."""
