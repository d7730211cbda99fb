"""Decides which tool calls run in plan mode, and how."""
