"""Runs the code of one extension, for any host: its order, its calls and its coroutines."""
